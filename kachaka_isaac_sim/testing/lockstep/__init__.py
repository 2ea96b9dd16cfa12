"""Lockstep: an unchanged Python application runs on the simulator's clock."""
