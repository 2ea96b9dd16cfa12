"""Where one robot's way comes too near to another's."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.compiled import compiled
from kachaka_isaac_sim.geometry import Floats

_FARTHEST_STEP = 0.031  # m between two poses of a way
_LEEWAY = 0.002  # m by which a robot that is too near already may get nearer


class Sweep(NamedTuple):
    """A robot's rectangles (k, 4), at each of some poses (n, 3) that follow each other."""

    poses: Floats
    rects: Floats


def first_conflict(own: Sweep, other: Sweep, gap: float, least: float | None = None) -> int:
    """The first of the own poses that is within `gap` of the other; their count if none is.

    With `least`, a sweep that starts nearer than `gap` may stay as near, down to that.
    """
    return _mark(*own, *other, gap, gap if least is None else least, _NO_MARKS)


def meets(own: Sweep, other: Sweep, gap: float, least: float | None = None) -> bool:
    return first_conflict(own, other, gap, least) < len(own.poses)


def conflicts(own: Sweep, other: Sweep, gap: float) -> NDArray[np.bool_]:
    """Whether each of the own poses is within `gap` of the other."""
    marks = np.zeros(len(own.poses), bool)
    _mark(*own, *other, gap, gap, marks)
    return marks


_NO_MARKS = np.zeros(0, bool)


@compiled("(f8[:, ::1], i8, f8[:, ::1], f8[:, ::1], i8, f8[:, ::1])")
def separation(
    poses: Floats, at: int, rects: Floats, others: Floats, other: int, other_rects: Floats
) -> float:
    """Between two robots, along the side that parts them best. It is no more than the distance."""
    x, y, yaw = poses[at, 0], poses[at, 1], poses[at, 2]
    dx, dy, turn = others[other, 0] - x, others[other, 1] - y, others[other, 2] - yaw
    ahead, left = math.cos(yaw) * dx + math.sin(yaw) * dy, math.cos(yaw) * dy - math.sin(yaw) * dx
    cos, sin, least = math.cos(turn), math.sin(turn), math.inf
    for one in rects:
        long, wide = (one[2] - one[0]) / 2, (one[3] - one[1]) / 2
        for two in other_rects:
            its_long, its_wide = (two[2] - two[0]) / 2, (two[3] - two[1]) / 2
            its_x, its_y = two[0] + its_long, two[1] + its_wide
            x = ahead + cos * its_x - sin * its_y - one[0] - long
            y = left + sin * its_x + cos * its_y - one[1] - wide
            apart = max(
                abs(x) - long - abs(cos) * its_long - abs(sin) * its_wide,
                abs(y) - wide - abs(sin) * its_long - abs(cos) * its_wide,
                abs(cos * x + sin * y) - its_long - abs(cos) * long - abs(sin) * wide,
                abs(cos * y - sin * x) - its_wide - abs(sin) * long - abs(cos) * wide,
            )
            least = min(least, apart)
    return least


@compiled("(f8[:, ::1],)")
def distances_driven(poses: Floats) -> Floats:
    """From the first pose to each, along the way."""
    driven = np.zeros(len(poses))
    for at in range(1, len(poses)):
        step = math.hypot(poses[at, 0] - poses[at - 1, 0], poses[at, 1] - poses[at - 1, 1])
        driven[at] = driven[at - 1] + step
    return driven


@compiled()
def _radius(rects: Floats) -> float:
    radius = 0.0
    for rect in rects:
        radius = max(radius, math.hypot(max(-rect[0], rect[2]), max(-rect[1], rect[3])))
    return radius


@compiled("(f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], f8, f8, b1[::1])")
def _mark(
    poses: Floats,
    rects: Floats,
    others: Floats,
    other_rects: Floats,
    gap: float,
    least: float,
    marks: NDArray[np.bool_],
) -> int:
    """Marks every conflict or, with no room for marks, returns the first."""
    reach, at = _radius(rects) + _radius(other_rects) + gap, 0
    while at < len(poses):
        nearest, spare, other = math.inf, math.inf, 0
        while other < len(others) and nearest >= min(gap, least):
            dx, dy = others[other, 0] - poses[at, 0], others[other, 1] - poses[at, 1]
            beyond = math.sqrt(dx * dx + dy * dy) - reach
            if beyond < 0:
                nearest = min(nearest, separation(poses, at, rects, others, other, other_rects))
            # Half of the room to spare lets the other's poses be skipped, and half the own.
            spare = min(spare, beyond / 2)
            other += 1 + int(max(beyond / 2, 0.0) / _FARTHEST_STEP)
        if at == 0:
            gap = min(gap, max(nearest - _LEEWAY, least))
            least = gap
        if nearest < gap:
            if not len(marks):
                return at
            marks[at] = True
        at += 1 + int(min(max(spare, 0.0), 1000.0) / _FARTHEST_STEP)
    return len(poses)
