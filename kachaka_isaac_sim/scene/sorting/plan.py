"""Where each part of a sorting cell is, and how fast it runs.

Lengths are metres in the cell's frame: x along the main belt from its start, and y to the left.
The sorter's timing is worked out for these numbers, so they are no settings.
"""

import functools
import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.geometry import Pose, Pose3, Rect, Vector3
from kachaka_isaac_sim.scene.conveyors import STEP, LaserGate

Grey = NDArray[np.uint8]  # a picture, from the top left
Lane = Literal["lane_b", "lane_c"]
Exit = Literal["lane_b", "lane_c", "bin"]
SIDES: dict[Lane, int] = {"lane_b": -1, "lane_c": 1}  # the sign of each lane's y
EXITS: tuple[Exit, ...] = (*SIDES, "bin")

# The infeed carries through the portal. The main belt is faster, which opens the gaps that the
# pusher and the plow need.
HALF_WIDTH = 0.45
INFEED = Rect(0.0, -HALF_WIDTH, 2.9, HALF_WIDTH)
INFEED_SPEED, MAIN_SPEED, BRANCH_SPEED, LANE_SPEED = 1.0, 1.6, 1.2, 1.3  # m/s
FEED_X, ENTRY_GATE_X, PORTAL_X, CHECK_GATE_X = 0.5, 1.3, 1.85, 4.15
JAM_X = 4.05  # where the fault of that name blocks the belt
GATE_HEIGHT, HIGHEST_PARCEL = 0.0015, 0.6  # over the belt

# The branch is cut into the main belt's left side, which shortens the pusher's stroke.
BRANCH = Rect(4.8, 0.15, 6.1, 2.0)
PUSHER_FACE = 4.85, 5.35  # from x to x
PUSHER_STROKE = 0.57  # from the belt's right edge
BIN = Rect(4.7, BRANCH.y_max - 0.1, 6.2, BRANCH.y_max + 3.2)
BIN_FLOOR, BIN_CAPACITY, BIN_SPEED = 0.12, 40, 0.4  # m; parcels; m/s of its moving floor

# The plow points upstream from the nose of the wall between the lanes.
LANE_Y = 1.1  # from the cell's middle line to each lane's
TABLE = Rect(BRANCH.x_max, -LANE_Y - HALF_WIDTH, 7.9, LANE_Y + HALF_WIDTH)
PLOW_X, PLOW_LENGTH = 7.4, 0.65
PLOW_ANGLE, PLOW_LIMIT = math.radians(32), math.radians(35)

# Skewed decks bring each parcel into its lane. There each zone holds one parcel.
LANES_X, ZONE_LENGTH, SPARE_ZONES = 10.9, 0.8, 1
BAY_X = 0.5  # from a lane's end to the middle of a shelf that is parked there
BOOM_LENGTH, BOOM_THICKNESS, BOOM_CLEARANCE = 1.0, 0.008, 0.005

_BASELINE = 0.24
_PICTURE, _FOCAL = (560, 400), 440.0  # px
_PORTAL_SIDE, _PORTAL_SHOULDER, PORTAL_TOP = 0.7, 1.15, 1.35
_AIM = 0.2  # over the belt


class StereoPair(NamedTuple):
    """Rectified: both cameras have one orientation, and lie side by side in their own frame."""

    name: str
    left: CameraConfig
    right: CameraConfig


class StereoView(NamedTuple):
    pair: StereoPair
    left: Grey
    right: Grey
    empty: Grey  # the left camera's, with no parcel


def _pair(name: str, y: float, z: float) -> StereoPair:
    """In the portal's frame: the cell's, moved to the belt's surface under the portal's middle."""
    heading, tilt = math.copysign(math.pi / 2, -y), -math.atan2(z - _AIM, abs(y))
    centre = (_PICTURE[0] - 1) / 2, (_PICTURE[1] - 1) / 2
    left, right = (
        CameraConfig(
            position=(side * math.sin(heading) * _BASELINE / 2, y, z),
            heading=heading,
            tilt=tilt,
            size=_PICTURE,
            focal=(_FOCAL, _FOCAL),
            centre=centre,
        )
        for side in (-1, 1)
    )
    return StereoPair(name, left, right)


def stereo_pairs() -> tuple[StereoPair, ...]:
    return (
        _pair("left", _PORTAL_SIDE, _PORTAL_SHOULDER),
        _pair("top", -0.0, PORTAL_TOP),
        _pair("right", -_PORTAL_SIDE, _PORTAL_SHOULDER),
    )


@dataclass(frozen=True)
class SortingCell:
    id: str
    pose: Pose
    lane_capacity: int
    shelf_height: float  # the lanes end just above it
    z: float = 0.0  # of the floor that it stands on; the heights below count from there

    def name(self, part: str) -> str:
        """Of one of its bodies."""
        return f"{self.id}/{part}"

    def to_world(self, x: float, y: float, z: float) -> Vector3:
        return *self.pose.compose(Pose(x, y))[:2], self.z + z

    def from_world(self, placed: Pose3) -> Pose3:
        (x, y, z), turn = self._inverse.compose_3d(placed)
        return Pose3((x, y, z - self.z), turn)

    @functools.cached_property
    def _inverse(self) -> Pose:
        return self.pose.inverse()

    @property
    def zones(self) -> int:
        return self.lane_capacity + SPARE_ZONES

    @property
    def lanes_end(self) -> float:
        return LANES_X + self.zones * ZONE_LENGTH

    @property
    def boom_top(self) -> float:
        return self.shelf_height + BOOM_CLEARANCE + BOOM_THICKNESS

    def zone_top(self, zone: int) -> float:
        """The decks before the first zone count as -1."""
        return self.boom_top + (self.zones - zone) * STEP

    @property
    def table_top(self) -> float:
        return self.zone_top(-2)

    @property
    def main_top(self) -> float:
        return self.table_top + 2 * STEP

    @property
    def infeed_top(self) -> float:
        return self.main_top + STEP

    def gates(self) -> tuple[LaserGate, LaserGate]:
        """The one before the portal, and the one before the pusher."""
        places = ("entry", ENTRY_GATE_X, self.infeed_top), ("check", CHECK_GATE_X, self.main_top)
        reach = HALF_WIDTH - 0.001  # clear of the rails
        entry, check = (
            LaserGate(
                self.name(f"{name}_gate"),
                self.to_world(x, -reach, 0.0)[:2],
                self.to_world(x, reach, 0.0)[:2],
                top + GATE_HEIGHT,
            )
            for name, x, top in places
        )
        return entry, check

    def mounted(self, eye: CameraConfig) -> CameraConfig:
        """One of the portal's cameras, in the cell's frame."""
        x, y, z = eye.position
        return eye.model_copy(update={"position": (x + PORTAL_X, y, z + self.infeed_top)})

    def cameras(self) -> dict[str, CameraConfig]:
        return {
            f"{pair.name}_pair_{side}": self.mounted(getattr(pair, side))
            for pair in stereo_pairs()
            for side in ("left", "right")
        }

    def machine_area(self) -> Rect:
        """In the world frame: the floor around all but the lanes."""
        corners = self.pose.points_to_parent(Rect(0.0, TABLE.y_min, LANES_X, BIN.y_max).corners())
        return Rect(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    def bay(self, lane: Lane) -> Pose:
        """Where a shelf is to be parked, with its long side along the lane."""
        return self.pose.compose(Pose(self.lanes_end + BAY_X, SIDES[lane] * LANE_Y, math.pi / 2))
