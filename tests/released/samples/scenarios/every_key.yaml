# Frozen: a scenario of format version 1, which every later release must read. Do not edit.
# A file holds steps or a program, so `program` and `exit_status` are in version_1_program.yaml.
version: 1
name: 配達 with every key
world: home
robots: 2
spawn: [3.6, 3.5, 0.5]
profile: measured
settings:
  front_stop.margin: 0.05
  cameras: {enabled: false}
seed: 7
sweep_gate: true
time_limit: 600

steps:
  - move_shelf: [S01, L01]
  - undock_shelf
  - dock_shelf
  - return_shelf: S01
  - move_to_location: {target_location_id: L02}
  - {move_to_location: nowhere, expect: 10253}
  - {dock_any_shelf_with_registration: [L04, true], expect: any}
  - {move_to_pose: [3.6, 3.5, 0], expect: success}
  - move_forward: {distance_meter: 0.2, speed: 0.1, mute_sensors: false}
  - rotate_in_place: 1.57
  - move_by_velocity_with_muted_sensors: [0.1, 1]
  - localize
  - lock: 1
  - close_door: bedroom_door
  - open_door: bedroom_door
  - teleport: [3.6, 3.5, 0]
  - {fault: pause}
  - power_button
  - restart
  - clear_faults
  - return_home
  - depart_from_charger
  - {wait: 1.5, robot: 2}
  - {speak: こんにちは, robot: 2}

faults:
  - {fault: low_battery, at: 5, level: 50, robot: 2}
  - {fault: wheel_slip, on: docked, delay: 2, seconds: 1}

expect:
  collisions: 1
  max_time: 500
  min_clearance: 0.01
  min_battery: 20
  errors: [21051]
  charging: false
  robots: {1: home, 2: [1.0, 2.0]}
  shelves: {S01: S01_home, S02: [4.0, 5.9]}
  tolerance: 0.5
