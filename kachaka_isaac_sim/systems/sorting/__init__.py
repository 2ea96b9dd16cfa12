"""The sorting cell in motion: its feeder, its line with the portal, its lanes, and the tally."""
