# Frozen: every key of the layout format's first version but `map`.
version: 1
name: 倉庫
walls:
  - [[0, 0], [10, 0], [10, 6], [0, 6], [0, 0]]
  - [[5, 0], [5, 6]]
wall_thickness: 0.2
wall_height: 2.5
doors:
  - {id: 扉, between: [[5, 1], [5, 2]], type: manual, open: true}
  - {between: [[5, 4], [5, 5]], type: automatic}
  - {between: [[5, 2.8], [5, 3.2]], type: doorway}
furniture:
  - {id: 机, type: table, at: [8, 5, 0.5], size: [0.6, 1.0, 0.7], on_map: false}
  - {at: [9.5, 0.5]}
drops:
  - {at: [1, 5.4], size: [1, 0.8]}
locations:
  - {id: L01, name: 台所, at: [7, 1.5, 1.5]}
shelves:
  - {id: 棚, name: たな, at: [3, 1, 0], home: [3, 2, 0]}
chargers:
  - {at: [0.32, 1, 0]}
  - {id: dock, name: Far dock, at: [9.68, 3, 3.1416]}
robots:
  - {at: [1.5, 1]}
people:
  - {id: 花子, at: [1, 3, 0]}
  - {path: [[2, 3.5], [4, 3.5]], speed: 0.8, pause: 2}
boxes:
  - {id: cart, size: [0.4, 0.4, 0.6], path: [[6, 3], [6, 3.5], [7, 3.5], [6, 3]], speed: 0.3, pause: 0}
