"""Poses and rectangles. Metres and radians; yaw is counter-clockwise from +x."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Vector3 = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w

NO_POINTS: Floats = np.empty((0, 2))


def as_complex(points: Floats) -> NDArray[np.complex128]:
    """From shape (..., 2) to (...). NumPy is several times faster on these than on pairs."""
    return np.ascontiguousarray(points, np.float64).view(np.complex128)[..., 0]


def as_points(numbers: NDArray[np.complex128]) -> Floats:
    return np.asarray(numbers)[..., np.newaxis].view(np.float64)


def wrap_angle(angle: float) -> float:
    """The same direction in [-π, π]."""
    return math.remainder(angle, math.tau)


def clamp(value: float, limit: float) -> float:
    """The nearest number in [-limit, limit]."""
    return limit if value > limit else -limit if value < -limit else value


def quaternion_from_rpy(roll: float, pitch: float, yaw: float) -> Quaternion:
    """Rotations about the fixed x, y and z axes, in that order, as in URDF."""
    cr, sr = math.cos(roll / 2), math.sin(roll / 2)
    cp, sp = math.cos(pitch / 2), math.sin(pitch / 2)
    cy, sy = math.cos(yaw / 2), math.sin(yaw / 2)
    return (
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    )


def rotation_matrix(quaternion: Sequence[float]) -> Floats:
    x, y, z, w = quaternion
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )


def yaw_of(x: float, y: float, z: float, w: float) -> float:
    """Of a quaternion."""
    return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


class Pose(NamedTuple):
    """Where a frame stands in its parent frame."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @property
    def planar(self) -> "Pose":
        return self

    @property
    def position(self) -> Vector3:
        return self.x, self.y, 0.0

    @property
    def orientation(self) -> Quaternion:
        return 0.0, 0.0, math.sin(self.yaw / 2), math.cos(self.yaw / 2)

    def raised(self, z: float) -> "Pose3":
        """Upright, at that height."""
        return Pose3((self.x, self.y, z), self.orientation)

    def compose(self, local: "Pose") -> "Pose":
        """`local`, which is given in this frame, in the parent frame."""
        x, y, yaw = self
        cos, sin = math.cos(yaw), math.sin(yaw)
        return Pose(
            x + cos * local.x - sin * local.y,
            y + sin * local.x + cos * local.y,
            math.remainder(yaw + local.yaw, math.tau),
        )

    def compose_3d(self, local: "Pose3") -> "Pose3":
        """`compose` for a full pose."""
        (x, y, z), (i, j, k, w) = local
        sin, cos = self.orientation[2:]
        x, y, _ = self.compose(Pose(x, y))
        turned = (cos * i - sin * j, cos * j + sin * i, cos * k + sin * w, cos * w - sin * k)
        return Pose3((x, y, z), turned)

    def relative_to(self, frame: "Pose") -> "Pose":
        """This pose as seen from `frame`; both share one parent."""
        cos, sin = math.cos(frame.yaw), math.sin(frame.yaw)
        dx, dy = self.x - frame.x, self.y - frame.y
        return Pose(cos * dx + sin * dy, cos * dy - sin * dx, wrap_angle(self.yaw - frame.yaw))

    def inverse(self) -> "Pose":
        return Pose().relative_to(self)

    def ahead(self, distance: float) -> "Pose":
        x, y, yaw = self
        return Pose(x + distance * math.cos(yaw), y + distance * math.sin(yaw), yaw)

    def flipped(self) -> "Pose":
        return Pose(self.x, self.y, wrap_angle(self.yaw + math.pi))

    def facing_like(self, yaw: float) -> "Pose":
        """This pose or its flipped twin, whichever heads nearer to `yaw`."""
        return self if abs(wrap_angle(self.yaw - yaw)) <= math.pi / 2 else self.flipped()

    def distance_to(self, other: "Pose") -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def bearing_to(self, other: "Pose") -> float:
        """The direction of `other` in the parent frame."""
        return math.atan2(other.y - self.y, other.x - self.x)

    def points_to_parent(self, points: Floats) -> Floats:
        """Points of shape (..., 2), from this frame to the parent frame."""
        return as_points(as_complex(points) * cmath.rect(1, self.yaw) + complex(self.x, self.y))

    def points_from_parent(self, points: Floats) -> Floats:
        """Points of shape (..., 2), from the parent frame to this frame."""
        return as_points((as_complex(points) - complex(self.x, self.y)) * cmath.rect(1, -self.yaw))


class Pose3(NamedTuple):
    """A full pose: a body may be lifted, tilted or toppled."""

    position: Vector3
    orientation: Quaternion

    @property
    def planar(self) -> Pose:
        """Seen from above."""
        return Pose(self.position[0], self.position[1], yaw_of(*self.orientation))


Placed = Pose | Pose3  # a Pose stands upright at z = 0


class Rect(NamedTuple):
    """A rectangle along the axes of its frame."""

    x_min: float
    y_min: float
    x_max: float
    y_max: float

    @classmethod
    def centred(cls, x: float, y: float, size_x: float, size_y: float) -> "Rect":
        return cls(x - size_x / 2, y - size_y / 2, x + size_x / 2, y + size_y / 2)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x_min + self.x_max) / 2, (self.y_min + self.y_max) / 2

    @property
    def size(self) -> tuple[float, float]:
        return self.x_max - self.x_min, self.y_max - self.y_min

    def grown(self, margin: float) -> "Rect":
        x_min, y_min, x_max, y_max = self
        return Rect(x_min - margin, y_min - margin, x_max + margin, y_max + margin)

    def contains(self, x: float, y: float) -> bool:
        return self.x_min <= x <= self.x_max and self.y_min <= y <= self.y_max

    def corners(self) -> Floats:
        """Shape (4, 2), counter-clockwise."""
        x_min, y_min, x_max, y_max = self
        return np.array([(x_min, y_min), (x_max, y_min), (x_max, y_max), (x_min, y_max)])

    def signed_distance(self, points: Floats) -> Floats:
        """From points of shape (..., 2) to the outline; negative inside."""
        (centre_x, centre_y), (size_x, size_y) = self.centre, self.size
        dx = np.abs(points[..., 0] - centre_x) - size_x / 2
        dy = np.abs(points[..., 1] - centre_y) - size_y / 2
        outside = np.hypot(np.maximum(dx, 0.0), np.maximum(dy, 0.0))
        return np.asarray(outside + np.minimum(np.maximum(dx, dy), 0.0))

    def without(self, hole: "Rect") -> list["Rect"]:
        """What is left around `hole`, as at most four rectangles that do not overlap."""
        x_min, x_max = max(self.x_min, hole.x_min), min(self.x_max, hole.x_max)
        y_min, y_max = max(self.y_min, hole.y_min), min(self.y_max, hole.y_max)
        if x_min >= x_max or y_min >= y_max:
            return [self]
        pieces = (
            Rect(self.x_min, self.y_min, x_min, self.y_max),
            Rect(x_max, self.y_min, self.x_max, self.y_max),
            Rect(x_min, self.y_min, x_max, y_min),
            Rect(x_min, y_max, x_max, self.y_max),
        )
        return [piece for piece in pieces if min(piece.size) > 1e-9]


def covariance(deviations: Sequence[float]) -> list[float]:
    """A diagonal matrix, row by row."""
    size = len(deviations)
    matrix = [0.0] * size**2
    matrix[:: size + 1] = [deviation**2 for deviation in deviations]
    return matrix


def place_points(poses: Floats, points: Floats) -> Floats:
    """Points (m, 2) of the robot's frame, at each of the poses (n, 3): shape (n, m, 2)."""
    turned = np.exp(1j * poses[:, 2:]) * (points[:, 0] + 1j * points[:, 1])
    placed = np.asarray(turned + (poses[:, :1] + 1j * poses[:, 1:2]))
    return placed.view(np.float64).reshape(len(poses), -1, 2)


def placed_points(placed: Placed, points: Floats) -> Floats:
    """Points (n, 3) of a body's frame, in the world's."""
    return np.asarray(points @ rotation_matrix(placed.orientation).T + placed.position)
