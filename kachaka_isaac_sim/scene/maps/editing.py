"""Finds the cells of a map around a shape, and paints them."""

import numpy as np
import scipy
from numpy.typing import NDArray

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap

_MIDDLE = 0.1  # m around a shelf's centre, where its own legs never are
_LONG_WALL = 0.6  # m from a shelf's centre


def is_in_a_wall(occupancy: OccupancyMap, shelf: Pose) -> bool:
    """Whether a long wall runs through its middle, which cannot be its legs."""
    point = Rect(0, 0, 0, 0)
    around = occupancy.cropped(Rect(*shelf[:2], *shelf[:2]).grown(2 * _LONG_WALL))
    walls = scipy.ndimage.label(around.cells == Cell.WALL, np.ones((3, 3)))[0]
    window, middle = cells_near(around, shelf, point, max(_MIDDLE, around.resolution))
    crossing = walls[window][middle]
    window, near = cells_near(around, shelf, point, _LONG_WALL)
    walls[window][near] = 0
    return bool(np.isin(crossing[crossing > 0], walls).any())


def cells_near(
    occupancy: OccupancyMap, pose: Pose, rect: Rect, reach: float
) -> tuple[tuple[slice, slice], NDArray[np.bool_]]:
    """A window of the map, and which of its cells' centres lie within `reach` of `rect`."""
    corners = pose.points_to_parent(rect.grown(reach).corners())
    low, high = (
        np.clip((edge - occupancy.origin) / occupancy.resolution, 0, occupancy.cells.shape[::-1])
        for edge in (corners.min(axis=0), corners.max(axis=0))
    )
    columns, rows = (slice(int(a), int(np.ceil(b))) for a, b in zip(low, high, strict=True))
    grid = np.stack(np.meshgrid(np.r_[columns], np.r_[rows]), axis=-1)
    centres = (grid + 0.5) * occupancy.resolution + occupancy.origin
    return (rows, columns), rect.signed_distance(pose.points_from_parent(centres)) <= reach


def paint(occupancy: OccupancyMap, pose: Pose, rect: Rect, reach: float, value: Cell) -> None:
    """Changes the map's cells in place."""
    window, near = cells_near(occupancy, pose, rect, reach)
    occupancy.cells[window][near] = value
