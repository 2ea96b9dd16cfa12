"""What the sorting cell's computer runs. It has pictures, gates and encoders, and no more."""
