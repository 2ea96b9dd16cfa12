"""The search for faults that break an application."""
