# yaml-language-server: $schema=layout.schema.json
# A kitchen below, two guest rooms above, and a lift between them.
version: 1
levels:
  - id: 1F
    elevation: 0
    walls:
      - [[0, 0], [10, 0], [10, 6], [0, 6], [0, 0]]
      - [[4, 0], [4, 6]]
    doors:
      - {id: kitchen_door, between: [[4, 2.4], [4, 3.5]]}
    furniture:
      - {type: counter, at: [2, 5.6, -1.5708], size: [0.6, 3.4, 0.88]}
      - {type: sofa, at: [6, 0.5, 1.5708]}
      - {type: plant, at: [4.5, 5.5]}
    signs:
      - {at: [8.38, 3.72, 3.1416], width: 0.16, qr: 1F}
    locations:
      - {id: kitchen, name: Kitchen, at: [2, 4.4, 0]}
      - {id: lobby, name: Lift lobby, at: [7.2, 3, 0]}
      - {id: car, name: In the lift, at: [9.2, 3, 3.1416]}
    shelves:
      - {id: S01, name: Trolley, at: [1.5, 1, 0]}
    chargers:
      - {at: [0.3, 3, 0]}
    robots:
      - {at: [2, 3, 0]}
  - id: 2F
    elevation: 3
    walls:
      - [[0, 0], [10, 0], [10, 6], [0, 6], [0, 0]]
      - [[5, 0], [5, 6]]
      - [[0, 3], [5, 3]]
    doors:
      - {id: door_201, between: [[5, 0.6], [5, 1.7]], type: hinged, automatic: true}
      - {id: door_202, between: [[5, 5.4], [5, 4.3]], type: hinged, automatic: true}
    furniture:
      - {type: bed, at: [1.1, 1.5, 0]}
      - {type: bed, at: [1.1, 4.5, 0]}
      - {type: bookcase, at: [7.5, 5.8, -1.5708]}
    signs:
      - {at: [8.38, 3.72, 3.1416], width: 0.16, qr: 2F}
    zones:
      - {type: no_entry, outline: [[8.2, 0], [10, 0], [10, 1.6], [8.2, 1.6]]}
    drops:  # the stairs, which the zone keeps the robot away from
      - {at: [9.2, 0.7], size: [1.4, 1.2]}
    locations:
      - {id: room_201, name: Room 201, at: [3, 1.5, 3.1416]}
      - {id: room_202, name: Room 202, at: [3, 4.5, 3.1416]}
      - {id: lobby, name: Lift lobby, at: [7.2, 3, 0]}
      - {id: car, name: In the lift, at: [9.2, 3, 3.1416]}
    chargers:
      - {at: [6.5, 0.3, 1.5708]}
lifts:
  - {id: A, at: [9.2, 3, 3.1416], size: [1.4, 1.4], levels: [1F, 2F]}
