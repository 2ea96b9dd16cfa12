"""Where to stand to see a whole site."""

import math
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.geometry import Floats, Rect
from kachaka_isaac_sim.world.occupancy import Cell, OccupancyMap

FIELD_OF_VIEW = math.radians(35)  # vertical
_PITCH = math.radians(54)
_SLANT = math.radians(-10)  # off square, which shows two faces of everything
_MARGIN = 1.1
_WORTH_TURNING = 1.25  # times larger


class View(NamedTuple):
    position: Floats
    target: Floats


def known_area(plan: OccupancyMap) -> Rect:
    """A real map has wide margins of nothing."""
    known = plan.cells != Cell.UNKNOWN
    if not known.any():
        return plan.extent
    columns, rows = (np.flatnonzero(known.any(axis)) for axis in (0, 1))
    corners = np.array([(columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1)])
    return Rect(*(plan.origin + corners * plan.resolution).ravel().tolist())


def overview(area: Rect, aspect: float) -> View:
    """The nearest view that holds all of `area`, with y up as on a map unless that wastes room."""
    upright, turned = (_view_along(area, aspect, yaw + _SLANT) for yaw in (math.pi / 2, 0.0))
    return turned if _WORTH_TURNING * turned.position[2] < upright.position[2] else upright


def _view_along(area: Rect, aspect: float, heading: float) -> View:
    right = np.array([math.sin(heading), -math.cos(heading), 0.0])
    ahead = np.array([math.cos(heading), math.sin(heading), -math.tan(_PITCH)]) * math.cos(_PITCH)
    corners, slope = area.corners() - area.centre, math.tan(FIELD_OF_VIEW / 2) / _MARGIN
    across, up = np.abs(corners @ right[:2]), np.abs(corners @ np.cross(right, ahead)[:2])
    distance = np.max(np.maximum(across / aspect, up) / slope - corners @ ahead[:2])
    target = np.array([*area.centre, 0.0])
    return View(target - distance * ahead, target)
