version: 1
world: two_floors
program: python ../ride_lift.py {address}
clock: lockstep
expect:
  in_order:
    - {delivered: S01, to: room_201}
    - {delivered: S01, to: S01_home}
  charging: true
explore:
  faults: [lift_out_of_service, lift_door_shuts_early, lift_wrong_level]
  give_up: [3]
