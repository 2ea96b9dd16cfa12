"""What the world does, one system for each kind of thing. Systems see the ground truth."""
