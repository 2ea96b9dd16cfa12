"""The world as plain data. Engines build their scenes from it, and the map is drawn from it."""
