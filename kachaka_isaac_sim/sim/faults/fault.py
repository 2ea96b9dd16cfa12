"""What all faults have in common."""

from collections.abc import Callable
from typing import ClassVar

from kachaka_isaac_sim.config.values import Positive, Section
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.simulation import Robot, Simulation

Undo = Callable[[], None]  # it raises RobotError if it has to wait for room


class Fault(Section):
    """A subclass's name in snake case is what users call it, and its fields are their keys."""

    needs_client: ClassVar[bool] = False  # it shows only through the gRPC API
    needs_device: ClassVar[bool] = False  # such as a lift, which not every world has

    @classmethod
    def devices_in(cls, world: World) -> list[dict[str, str]]:
        """If it needs a device: the settings that name each one that it can strike."""
        return []

    def start(self, simulation: Simulation, robot: Robot, /) -> Undo | None:
        """Returns what ends it, if it lasts. If it cannot happen, it raises RobotError."""
        raise NotImplementedError


class Lasting(Fault):
    seconds: Positive | None = None  # simulated; None: until it is cleared

    holds_clock: ClassVar[bool] = False  # a client must have the time to notice it
    stacks: ClassVar[bool] = False  # a second one does not replace the first

    def is_spent(self, robot: Robot) -> bool:
        """Whether it has done its one deed, and so ended by itself."""
        return False
