# yaml-language-server: $schema=layout.schema.json
# A sorting cell whose lanes run east, and a robot that takes their shelves to be packed.
version: 1
name: Sorting cell
wall_height: 3.5
walls:
  - [[-45, -4], [8, -4], [8, 6], [-45, 6], [-45, -4]]
sorting_cell: {at: [-43.7, 0, 0]}  # its lanes end at x = 0
furniture:
  - {id: packing_table, type: table, at: [7.4, -1.5, 0], size: [0.8, 2.4, 0.75]}
  - {id: oversize_table, type: table, at: [7.4, 1.5, 0], size: [0.8, 2.4, 0.75]}
  - {type: rack, at: [4, 5.4, -1.5708]}
locations:
  - {id: lane_b, name: End of lane B, at: [0.5, -1.1, -1.5708]}
  - {id: lane_c, name: End of lane C, at: [0.5, 1.1, 1.5708]}
  - {id: packing, name: Packing, at: [6.2, -1.5, 1.5708]}
  - {id: oversize, name: Oversize, at: [6.2, 1.5, 1.5708]}
shelves:
  - {id: S01, at: [3, -2.6, 1.5708]}
  - {id: S02, at: [3, 2.6, -1.5708]}
  - {id: S03, at: [4.4, -2.6, 1.5708]}
chargers:
  - {at: [1.5, 5.7, -1.5708]}
robots:
  - {at: [3, 0, 3.1416]}
