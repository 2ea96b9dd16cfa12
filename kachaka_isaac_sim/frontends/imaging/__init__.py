"""Work on finished frames that front ends do off the simulation thread."""
