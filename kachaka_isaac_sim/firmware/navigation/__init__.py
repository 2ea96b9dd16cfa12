"""Getting from here to there: simple moves, and the built-in navigator."""
