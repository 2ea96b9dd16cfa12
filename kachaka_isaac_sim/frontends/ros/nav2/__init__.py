"""What the node adds under `--navigator nav2`."""
