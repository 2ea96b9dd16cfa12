"""The robot's simulated hardware, which turns ground truth into readings."""
