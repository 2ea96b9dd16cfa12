"""What the robot's computer runs. It knows the world only through the Hardware protocol."""
