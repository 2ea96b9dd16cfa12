"""The small steps that commands are written in.

A command is written once, as a generator over `Actions`. The `Driver` carries the steps out and
yields velocities. The `Preview` only predicts them, and yields the legs that the sweep gate judges.
"""

from collections.abc import Generator
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.legs import Hold, Spin, Straight
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.site import Location

Y = TypeVar("Y")
Y_co = TypeVar("Y_co", covariant=True)
Steps = Generator[Y, None, None]


class Actions(Protocol[Y_co]):
    """Each step may raise RobotError. Poses are in the map frame."""

    @property
    def base(self) -> MobileBase:
        """For its config and its memory. What changes on the way is in the next three."""

    @property
    def pose(self) -> Pose: ...

    @property
    def carried(self) -> str: ...

    @property
    def charging(self) -> bool: ...

    def stop(self) -> Steps[Y_co]: ...

    def await_scan(self) -> Steps[Y_co]: ...

    def drive(self, leg: Straight | Spin | Hold) -> Steps[Y_co]:
        """With no look for a way around things."""

    def navigate(self, goal: Pose) -> Steps[Y_co]: ...

    def square_up(self) -> Steps[Y_co]:
        """Under a shelf that has come off, turn along its axis: the only way in or out."""

    def shelf_ahead(self) -> str: ...

    def shelf_at(self, location: Location) -> str: ...

    def dock_shelf(self, shelf_id: str) -> Steps[Y_co]:
        """From somewhere close before it."""

    def undock_shelf(self) -> Steps[Y_co]: ...

    def dock_charger(self, docked: Pose) -> Steps[Y_co]:
        """From the approach pose before it."""

    def relocalize(self) -> None: ...

    def front_stop_muted(self, muted: bool) -> AbstractContextManager[None]: ...

    def shelf_claimed(self, shelf_id: str) -> AbstractContextManager[None]:
        """The first robot of a fleet to want a shelf gets it."""
