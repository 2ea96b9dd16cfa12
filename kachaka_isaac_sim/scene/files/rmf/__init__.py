"""Open-RMF's building files."""
