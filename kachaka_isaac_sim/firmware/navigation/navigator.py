"""The seam between commands and whatever finds the way."""

from collections.abc import Generator
from typing import Protocol, TypeVar

from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.drive import Velocity
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint
from kachaka_isaac_sim.geometry import Floats, Pose

T = TypeVar("T")

# A coroutine that is advanced once in each control period and yields the velocity for that
# period. It fails by raising RobotError, and is cancelled by closing it.
Task = Generator[Velocity, None, T]


class Navigator(Protocol):
    route: Feed[Floats]  # the way that it means to go, as points (n, 2) of the map; may be empty

    def go_to(self, goal: Pose, footprint: Footprint, speed_limit: float) -> Task[None]:
        """Ends at rest at `goal` (map frame), or fails with UNREACHABLE."""

    def preview(self, start: Pose, goal: Pose, shelf: str) -> Floats:
        """The poses (n, 3) of the route that it would plan now, towing `shelf`. May be empty.

        It changes nothing.
        """

    def reset(self) -> None:
        """Forget the obstacles seen so far."""
