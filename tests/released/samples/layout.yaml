# Frozen: every key of layout version 1 but `map`, which layout_on_map.yaml has. Do not edit.
version: 1
name: 工房
walls:
  - [[0, 0], [9, 0], [9, 6], [0, 6], [0, 0]]
  - [[5, 0], [5, 6]]
wall_thickness: 0.12
wall_height: 2.2
doors:
  - {id: hatch, between: [[5, 1], [5, 2]], type: manual, open: true}
  - {id: slider, between: [[5, 3.6], [5, 4.6]], type: automatic}
  - {between: [[5, 2.7], [5, 2.9]], type: doorway}
furniture:
  - {id: bench, type: table, at: [2.5, 5.4, 1.5708], size: [0.6, 1.2, 0.7], on_map: true}
  - {id: carton, at: [4.3, 0.5], on_map: false}
drops:
  - {at: [0.7, 5.3], size: [0.6, 0.6]}
locations:
  - {id: L01, name: 旋盤, at: [3.5, 3, 0]}
  - {id: L02, at: [6.5, 1.5]}
shelves:
  - {id: S01, name: Tools, at: [2.5, 1.2, 0], home: [2.5, 1, 0]}
chargers:
  - {at: [0.3, 3, 0]}
  - {id: far, name: Far dock, at: [8.7, 2.5, 3.1416]}
robots:
  - {at: [1.5, 3, 0]}
people:
  - {id: Mei, at: [0.7, 0.7, 1]}
  - {id: Ken, path: [[6, 5.4], [8.4, 5.4]], speed: 0.6, pause: 2}
boxes:
  - {id: trolley, size: [0.3, 0.3, 0.5], path: [[7.5, 0.5], [8.5, 0.5]], speed: 0.2, pause: 0.5}
