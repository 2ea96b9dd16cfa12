"""The sweep gate: judges by ground truth what a move would hit, and can refuse it."""
