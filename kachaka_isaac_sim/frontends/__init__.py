"""The ways in: gRPC, ROS 2 and the browser. They do not know each other."""
