# yaml-language-server: $schema=layout.schema.json
# A warehouse of 30 × 20 m: aisles of racks, a packing area and an open loading dock.
version: 1
name: Warehouse
wall_height: 4.0
wall_thickness: 0.2

walls:
  - [[0, 0], [30, 0], [30, 20], [0, 20], [0, 0]]

furniture:
  - {type: rack, at: [4.5, 13, 0], size: [1.0, 7.8, 2.8]}
  - {type: rack, at: [9.0, 13, 0], size: [1.0, 7.8, 2.8]}
  - {type: rack, at: [13.5, 13, 0], size: [1.0, 7.8, 2.8]}
  - {type: rack, at: [18.0, 13, 0], size: [1.0, 7.8, 2.8]}
  - {type: rack, at: [22.5, 13, 0], size: [1.0, 7.8, 2.8]}
  - {id: packing_1, type: counter, at: [14, 0.6, 1.5708], size: [0.9, 3.0, 0.9]}
  - {id: packing_2, type: counter, at: [19, 0.6, 1.5708], size: [0.9, 3.0, 0.9]}
  - {type: pillar, at: [10, 5], size: [0.5, 0.5, 4.0]}
  - {type: pillar, at: [20, 5], size: [0.5, 0.5, 4.0]}
  - {id: pallet, at: [27.5, 17.5, 0.3], size: [1.2, 1.0, 1.1], on_map: false}

drops:
  - {at: [29.2, 3], size: [1.4, 5]}  # the loading dock

locations:
  - {id: L01, name: Packing 1, at: [14, 2.2, 0]}
  - {id: L02, name: Packing 2, at: [19, 2.2, 0]}
  - {id: L03, name: Aisle 1, at: [6.75, 14, 1.5708]}
  - {id: L04, name: Aisle 3, at: [15.75, 14, 1.5708]}
  - {id: L05, name: Aisle 4, at: [20.25, 11, -1.5708]}
  - {id: L06, name: Shipping, at: [26, 3, 1.5708]}

shelves:
  - {id: S01, name: Cart 1, at: [4, 1.5, 1.5708]}
  - {id: S02, name: Cart 2, at: [5.5, 1.5, 1.5708]}
  - {id: S03, name: Cart 3, at: [7, 1.5, 1.5708]}

chargers:
  - {at: [0.32, 3, 0]}

robots:
  - {at: [2, 3, 0]}

people:
  - {id: picker, path: [[11.25, 9], [11.25, 18]], pause: 5}
  - {id: packer, at: [16.4, 0.7, 1.5708]}

boxes:
  - {id: tugger, size: [1.0, 0.7, 0.9], path: [[25.5, 8], [25.5, 15]], speed: 0.6, pause: 4}
