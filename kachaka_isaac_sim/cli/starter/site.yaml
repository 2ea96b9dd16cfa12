# Two rooms with a door between them. Lengths are in metres, and angles in radians.
version: 1
walls:
  - [[0, 0], [7, 0], [7, 4], [0, 4], [0, 0]]
  - [[3.5, 0], [3.5, 4]]
doors:
  - {id: door, between: [[3.5, 1.5], [3.5, 2.5]], type: doorway}
locations:
  - {id: L01, name: Desk, at: [5.5, 2, 0]}
shelves:
  - {id: S01, name: Shelf, at: [2, 3, 0]}
chargers:
  - {at: [0.3, 1, 0]}
robots:
  - {at: [1.2, 1, 0]}
furniture:
  - {type: table, at: [6.5, 2, 0]}
