"""The shape and the look of each kind of body."""
