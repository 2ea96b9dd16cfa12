"""The gRPC front end: the real robot's service, and the simulator's controls beside it."""
