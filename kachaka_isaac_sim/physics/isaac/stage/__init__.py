"""Writes a world as a USD stage. Inside Isaac Sim, import this only once Kit has started."""
