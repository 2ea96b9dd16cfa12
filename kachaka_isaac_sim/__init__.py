"""An unofficial simulator of the Kachaka mobile robot.

The names in `__all__` are the public Python API. Every submodule is internal and may change.
"""

from typing import TYPE_CHECKING

from kachaka_isaac_sim.errors import InputError, KachakaSimError

if TYPE_CHECKING:
    from kachaka_isaac_sim.testing.simulator import SimulatedRobot, Simulator

__all__ = ["InputError", "KachakaSimError", "SimulatedRobot", "Simulator"]


def __getattr__(name: str) -> object:
    """The simulator takes a second to import, which `kachaka-sim ctl` and pytest should not pay."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from kachaka_isaac_sim.testing import simulator

    return getattr(simulator, name)
