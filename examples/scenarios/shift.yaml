# How many robots does the office need? Run it with --robots 1,2.
version: 1
name: Post and drinks
world: office
workload:
  hours: 1
  target_wait: 180
  orders:
    - {shelves: [S01], to: [L01, L05, L06], per_hour: 8, dwell: 30}
    - {shelves: [S02], to: [L02, L03], per_hour: 6, dwell: 60}
