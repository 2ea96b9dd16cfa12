"""One USD stage, stepped by bare PhysX or by Isaac Sim."""
