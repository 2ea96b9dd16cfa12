"""Layouts: the sites that users write in YAML."""
