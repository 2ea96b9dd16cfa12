"""The seam between the firmware and the world: all that a robot's computer reads and sets."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import Floats, Pose, Vector3

GRAVITY = 9.81  # m/s²


class Scan(NamedTuple):
    time: float
    ranges: Floats  # m, evenly from -π to π of the laser's frame; 0.0 is invalid
    points: Floats  # the valid returns in the robot's frame, shape (n, 2)
    masked: NDArray[np.bool_]  # the rays that the blind sector or a towed shelf keeps from seeing


class MotionReading(NamedTuple):
    """What the encoders, the IMU and the scan matcher made of the last control period."""

    left: float  # m that this wheel rolled
    right: float
    turn: float  # rad, by the gyroscope
    wheels_still: bool
    angular_velocity: Vector3  # rad/s
    acceleration: Vector3  # m/s², +g upward at rest
    pose: Pose  # on the map, with a small error


class Relocation(NamedTuple):
    """What a robot is told when it is put down somewhere, in place of having driven there."""

    pose: Pose
    move: Pose  # from where it stood before
    all_around: Floats  # the points (n, 2) of a scan with no blind sector, in the robot's frame


class Hardware(Protocol):
    """The firmware listens to the feeds and events as it would to interrupts."""

    @property
    def motion(self) -> MotionReading: ...

    @property
    def charging(self) -> bool: ...

    @property
    def cliff(self) -> Feed[tuple[bool, bool]]:
        """Whether the left and the right step sensor find no floor."""

    @property
    def bumped(self) -> Event[None]: ...

    @property
    def lidar_failed(self) -> Feed[bool]: ...

    @property
    def shelf(self) -> Feed[str]:
        """The id of the shelf on the pin, or nothing."""

    @property
    def shelf_lost(self) -> Event[str]:
        """That shelf has come off although the pin was up."""

    def take_scan(self, at_once: bool = False) -> Scan | None:
        """None until the next is due. The LiDAR turns only while this is called each period."""

    def missed_scan(self, after: float) -> Scan | None:
        """The last that the LiDAR took while the robot rested, if it is later than `after`."""

    def see_shelf(self, shelf_id: str) -> Pose | None:
        """In the robot's frame, with noise. None if it is out of range, aside or hidden."""

    def see_shelves(self) -> dict[str, Pose]:
        """All that `see_shelf` would find, by id."""

    def see_charger(self) -> Pose | None:
        """Likewise, the pose of a robot that has docked at the nearest one."""

    def set_wheel_speeds(self, left: float, right: float) -> None:
        """Targets in rad/s, which hold until the next call."""

    def raise_pin(self) -> str:
        """The id of the shelf that it caught. If it caught none, it drops back."""

    def lower_pin(self) -> None: ...
