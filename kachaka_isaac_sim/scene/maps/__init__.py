"""Occupancy maps: drawing, editing and reading them."""
