"""A run as a thing to keep: how it starts, its log, its figures and its picture."""
