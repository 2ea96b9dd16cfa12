"""An unofficial simulator of the Kachaka mobile robot.

The names in `__all__` are the public Python API. Every submodule is internal and may change.
"""

from kachaka_isaac_sim.errors import InputError, KachakaSimError

__all__ = ["InputError", "KachakaSimError"]
