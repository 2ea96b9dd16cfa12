# Frozen: a layout of version 1 on a ROS map whose origin is turned. Do not edit.
version: 1
map: ros_map/map.yaml
locations: [{id: L01, at: [1.6, 2.2, 0.3]}]
chargers: [{at: [0.02, 1.05, 0.3]}]
robots: [{at: [1, 1.4, 0.3]}]
