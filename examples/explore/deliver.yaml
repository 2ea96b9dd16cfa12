version: 1
program: python deliver.py {address}
clock: lockstep
time_limit: 60
expect:
  happens: [{delivered: S01, to: L01}]
