# `kachaka-sim scenario` runs this once. `kachaka-sim explore` searches for faults that break it.
version: 1
world: site.yaml
program: python app.py {address}
clock: lockstep
time_limit: 120
expect:
  happens: [{delivered: S01, to: L01}]
explore:
  faults: [shelf_moved, shelf_dropped, app_command] # remove this line to try every kind
  give_up: [3]
