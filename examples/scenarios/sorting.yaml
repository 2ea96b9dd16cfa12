version: 1
world: sorting_cell
settings: {sorting.true_sizes: true}
steps:
  - start_feeder: 20
  - wait: 30
faults:
  - {fault: stopped_belt, at: 5, seconds: 3}
expect:
  min_sorted: 95
