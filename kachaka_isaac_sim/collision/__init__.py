"""Convex pieces with heights, swept along motions on a floor. It knows no robot."""
