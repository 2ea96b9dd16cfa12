"""Generated hard sites, and a check for a way that shares no code with the planner."""
