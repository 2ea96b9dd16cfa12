"""The firmware below commands: drive, safety, sensors and what the robot knows."""
