"""The typed form of `config/robot.yaml`, and the reading of users' changes to it."""
