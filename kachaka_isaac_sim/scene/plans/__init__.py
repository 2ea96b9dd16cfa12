"""Finds the walls and the doors in a picture of a floor plan."""
