# yaml-language-server: $schema=layout.schema.json
# A flat of 9 × 7 m: a living room with a kitchen, a hall, a bedroom and a study.
version: 1
name: Home

walls:
  - [[0, 0], [9, 0], [9, 7], [0, 7], [0, 0]]
  - [[5, 0], [5, 7]]
  - [[5, 2.8], [9, 2.8]]
  - [[5, 4.2], [9, 4.2]]

doors:
  - {between: [[5, 2.95], [5, 4.05]], type: doorway}
  - {id: bedroom_door, between: [[5.6, 4.2], [6.5, 4.2]], type: manual, open: true}
  - {id: study_door, between: [[5.6, 2.8], [6.5, 2.8]], type: automatic}

furniture:
  - {id: kitchen_counter, type: counter, at: [1.6, 6.65, -1.5708], size: [0.6, 3.1, 0.88]}
  - {id: dining_table, type: table, at: [1.2, 4.3, 0]}
  - {id: sofa, type: sofa, at: [1.6, 0.45, 1.5708]}
  - {id: coffee_table, type: table, at: [1.6, 1.6, 1.5708], size: [0.5, 1.0, 0.4]}
  - {type: plant, at: [0.3, 0.3]}
  - {type: bookcase, at: [4.8, 5.6, 3.1416], size: [0.3, 1.4, 1.6]}
  - {id: bed, type: bed, at: [7.95, 6.0, 3.1416]}
  - {id: desk, type: table, at: [8.55, 1.0, 0], size: [0.7, 1.4, 0.72]}
  - {type: bookcase, at: [6.8, 0.2, 1.5708], size: [0.3, 1.6, 1.6]}

drops:
  - {at: [8.55, 3.5], size: [0.8, 1.3]}  # the step down to the front door

locations:
  - {id: L01, name: Kitchen, at: [2.0, 5.6, 0]}
  - {id: L02, name: Sofa, at: [3.1, 1.6, 1.5708]}
  - {id: L03, name: Bedroom, at: [6.0, 5.7, 1.5708]}
  - {id: L04, name: Study, at: [7.0, 1.5, 0]}
  - {id: L05, name: Entrance, at: [7.0, 3.5, 3.1416]}

shelves:
  - {id: S01, name: Shelf, at: [4.5, 1.2, 1.5708]}
  - {id: S02, name: Laundry, at: [4.0, 5.9, -1.5708]}

chargers:
  - {at: [0.27, 2.8, 0]}

robots:
  - {at: [1.5, 2.8, 0]}

people:
  - {id: resident, path: [[2.9, 5.9], [2.9, 3.5], [2.5, 2.2], [0.6, 2.1]], pause: 6}
