"""The small steps that commands are written in.

A command is written once, as a generator over `Actions`. The `Driver` carries the steps out and
yields velocities. The `Preview` only predicts them, and yields the legs that the sweep gate judges.
"""

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.legs import Hold, Spin, Straight
from kachaka_isaac_sim.firmware.navigation.navigator import Goal
from kachaka_isaac_sim.geometry import Floats, Pose
from kachaka_isaac_sim.scene.site import Location

Y = TypeVar("Y")
Y_co = TypeVar("Y_co", covariant=True)
Steps = Generator[Y, None, None]


class Actions(Protocol[Y_co]):
    """Each step may raise RobotError. Poses are in the map frame."""

    @property
    def base(self) -> MobileBase:
        """For its config and its memory. What changes on the way is in the next four."""

    @property
    def pose(self) -> Pose: ...

    @property
    def carried(self) -> str: ...

    @property
    def charging(self) -> bool: ...

    @property
    def obstacles(self) -> Floats:
        """Points (n, 2) at which it has seen something that the map does not show."""

    def stop(self) -> Steps[Y_co]: ...

    def await_scan(self) -> Steps[Y_co]: ...

    def drive(self, leg: Straight | Spin | Hold) -> Steps[Y_co]:
        """With no look for a way around things."""

    def drive_as_told(self, leg: Straight | Spin) -> Steps[Y_co]:
        """The same for a client's own line or turn, which may be slow and inexact."""

    def pull_out(self, leg: Straight) -> Steps[Y_co]:
        """The same, but only when the other robots of its fleet have left room."""

    def check_way(self, start: Pose, goals: Sequence[Goal], shelf_id: str) -> Steps[Y_co]:
        """Fails, without moving, if the map rules out every goal when it tows that shelf."""

    def navigate(self, goals: Sequence[Goal]) -> Generator[Y_co, None, Goal]:
        """To the first to which there is a way."""

    def arrive(self, goals: Sequence[Goal]) -> Generator[Y_co, None, Goal]:
        """The same for the end of a trip, where no sighting makes up for an inexact pose."""

    def square_up(self) -> Steps[Y_co]:
        """Under a shelf that has come off, turn along its axis: the only way in or out."""

    def shelf_ahead(self) -> str: ...

    def shelf_at(self, location: Location) -> str: ...

    def look_at(self, shelf_id: str) -> Generator[Y_co, None, Pose]:
        """Where a shelf close by stands."""

    def dock_shelf(self, shelf_id: str) -> Steps[Y_co]:
        """Straight in, forward or back, right after a look at it."""

    def register_shelf(self) -> None:
        """The carried one, unless it is known."""

    def undock_shelf(self) -> Steps[Y_co]: ...

    def dock_charger(self, docked: Pose) -> Steps[Y_co]:
        """From the approach pose before it."""

    def relocalize(self) -> None: ...

    def front_stop_muted(self, muted: bool) -> AbstractContextManager[None]: ...

    def shelf_claimed(self, shelf_id: str) -> AbstractContextManager[None]:
        """The first robot of a fleet to want a shelf gets it."""
