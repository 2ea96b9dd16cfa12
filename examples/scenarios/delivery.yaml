# Run: kachaka-sim scenario examples/scenarios/delivery.yaml --seeds 10
version: 1
name: A delivery past a spill and a box
world: home

steps:
  - move_shelf: [S01, L01]
  - return_shelf
  - return_home

faults:
  - {fault: blocked_path, on: docked, delay: 1, width: 0.3}
  - {fault: wheel_slip, on: docked, delay: 6, seconds: 3}

expect:
  happens: [{delivered: S01, to: L01}]
  shelves: {S01: S01_home}
  charging: true
  max_time: 180
