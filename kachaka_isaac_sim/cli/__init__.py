"""The `kachaka-sim` command, which puts the parts together."""
