# yaml-language-server: $schema=layout.schema.json
# An office of 16 × 11 m: an open floor, two meeting rooms and a store, with five people about.
version: 1
name: Office

walls:
  - [[0, 0], [16, 0], [16, 11], [0, 11], [0, 0]]
  - [[0, 7.5], [16, 7.5]]
  - [[5.5, 7.5], [5.5, 11]]
  - [[11, 7.5], [11, 11]]

doors:
  - {id: meeting_a, between: [[3.6, 7.5], [2.6, 7.5]], type: automatic}
  - {id: meeting_b, between: [[6.2, 7.5], [7.2, 7.5]], type: automatic}
  - {id: store, between: [[12, 7.5], [13, 7.5]], type: manual, open: true}

furniture:
  - {type: table, at: [4.0, 3.6, 0], size: [1.4, 2.8, 0.72]}
  - {type: table, at: [8.0, 3.6, 0], size: [1.4, 2.8, 0.72]}
  - {type: table, at: [12.0, 3.6, 0], size: [1.4, 2.8, 0.72]}
  - {type: table, at: [2.6, 10.0, 1.5708], size: [1.0, 2.6, 0.72]}
  - {type: table, at: [9.0, 9.8, 1.5708], size: [1.0, 2.2, 0.72]}
  - {id: coffee_bar, type: counter, at: [15.65, 4.5, 3.1416], size: [0.6, 2.4, 0.9]}
  - {type: sofa, at: [0.45, 5.6, 0]}
  - {type: bookcase, at: [9.5, 7.3, -1.5708], size: [0.3, 2.4, 1.2]}
  - {type: rack, at: [13.5, 10.65, -1.5708], size: [0.6, 3.9, 2.0]}
  - {type: plant, at: [0.35, 7.1]}
  - {type: plant, at: [15.65, 0.35]}
  - {type: plant, at: [5.1, 10.6]}

locations:
  - {id: L01, name: Reception, at: [1.6, 4.0, 1.5708]}
  - {id: L02, name: Meeting room A, at: [1.6, 8.5, 3.1416]}
  - {id: L03, name: Meeting room B, at: [9.0, 8.4, 0]}
  - {id: L04, name: Coffee bar, at: [14.7, 4.5, 1.5708]}
  - {id: L05, name: West desks, at: [5.3, 3.6, 1.5708]}
  - {id: L06, name: East desks, at: [10.7, 3.6, -1.5708]}

shelves:
  - {id: S01, name: Post, at: [14.6, 9.0, 0]}
  - {id: S02, name: Drinks, at: [14.6, 0.7, 0]}

chargers:
  - {at: [0.27, 1.0, 0]}

robots:
  - {at: [1.5, 1.0, 0]}

people:
  - {path: [[1.6, 6.4], [14.8, 6.4]]}
  - {path: [[13.2, 1.3], [2.6, 1.3]], speed: 1.1}
  - {path: [[6.5, 1.8], [6.5, 5.6], [9.4, 5.6], [9.4, 1.8], [6.5, 1.8]], speed: 0.7}
  - {path: [[3.1, 8.8], [3.1, 5.8], [2.6, 5.4], [2.6, 2.2]], pause: 4}
  - {path: [[13.6, 2.0], [13.6, 5.6], [12.5, 6.9], [12.5, 9.4]], pause: 3}
