"""The one loop, its clock, and the way in for front ends."""
