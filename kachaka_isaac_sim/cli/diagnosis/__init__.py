"""What `kachaka-sim doctor` finds out."""
