"""The files that a world is read from, and those in which maps are kept."""
