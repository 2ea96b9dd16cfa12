"""What a run is expected to do, and whether it did."""
