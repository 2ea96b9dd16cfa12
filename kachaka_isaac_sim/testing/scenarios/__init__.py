"""Runs that a YAML file describes and judges."""
