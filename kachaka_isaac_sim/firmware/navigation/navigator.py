"""The seam between commands and whatever finds the way."""

from collections.abc import Generator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.drive import Velocity
from kachaka_isaac_sim.geometry import Floats, Pose

T = TypeVar("T")

# A coroutine that is advanced once in each control period and yields the velocity for that
# period. It fails by raising RobotError, and is cancelled by closing it.
Task = Generator[Velocity, None, T]


class Goal(NamedTuple):
    pose: Pose  # in the map frame
    under_shelf: bool = False  # whether it may lie under a parked one


class Navigator(Protocol):
    """Goals come with the best first. A `shelf` is the id of the one that is towed, or empty."""

    route: Feed[Floats]  # the way that it means to go, as points (n, 2) of the map; may be empty

    def go_to(self, goals: Sequence[Goal]) -> Task[Goal]:
        """Ends at rest at the goal that it returns, or fails with UNREACHABLE."""

    def arrive(self, goals: Sequence[Goal]) -> Task[Goal]:
        """The same for the end of a trip, which it may miss by the error of its pose."""

    def check_way(self, start: Pose, goals: Sequence[Goal], shelf: str) -> Task[None]:
        """Stands, and fails with UNREACHABLE if the map already rules out every goal."""

    def straight_on(self, distance: float, move: Task[None]) -> Task[None]:
        """Runs a short move of that length, when other robots have left room for it."""

    def obstacles(self) -> Floats:
        """Points (n, 2) of the map at which it knows of something that the map does not show."""

    def preview(self, start: Pose, goals: Sequence[Goal], shelf: str) -> tuple[Goal, Floats] | None:
        """The goal that it would choose now, and the poses (n, 3) of its route.

        It changes nothing.
        """

    def reset(self) -> None:
        """Forget the obstacles seen so far."""
