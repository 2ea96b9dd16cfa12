# Frozen: every step of scenario version 1. results.json is what it gave. Do not edit.
version: 1
name: Every step
world: ../layout.yaml
seed: 5
steps:
  - move_shelf: [S01, L01]
  - undock_shelf
  - {dock_shelf: null, expect: 11103}
  - dock_any_shelf_with_registration: [L01, true]
  - return_shelf: S01
  - move_to_location: {target_location_id: L01}
  - {move_to_location: nowhere, expect: 10253}
  - {move_to_pose: [3, 3, 0], expect: success}
  - move_forward: {distance_meter: 0.2, speed: 0.2, mute_sensors: false}
  - rotate_in_place: 0.5
  - move_by_velocity_with_muted_sensors: [0.1, 1]
  - localize
  - lock: 1
  - speak: できました
  - close_door: hatch
  - open_door: hatch
  - teleport: [1.5, 3]
  - {fault: pause}
  - {speak: no one hears this, expect: 21051}
  - power_button
  - {fault: lidar_fault}
  - restart
  - {fault: stuck_command}
  - clear_faults
  - return_home
  - {depart_from_charger: null, expect: any}
  - {wait: 0.5, robot: 1}
faults:
  - {fault: low_battery, level: 60, on: docked, delay: 1}
expect:
  shelves: {S01: S01_home}
  charging: false
  errors: []
