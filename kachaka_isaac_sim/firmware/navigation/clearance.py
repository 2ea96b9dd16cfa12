"""How far each place on the map is from the nearest obstacle."""

import functools
from collections.abc import Iterable

import numpy as np
import scipy

from kachaka_isaac_sim.firmware.navigation import kernels
from kachaka_isaac_sim.geometry import Floats, Rect
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap, Outline

_POINT_RADIUS = 0.006  # m: what interpolation would otherwise lose of a point between cell centres
_DRAWN = 0.71  # cells from an outline within which the map may show it


class ClearanceField:
    """Signed distances at the centres of the map's cells; negative inside an obstacle."""

    def __init__(self, values: kernels.Cells, first_centre: Floats, resolution: float) -> None:
        self.values = np.ascontiguousarray(values)
        self.first_centre, self.resolution = first_centre, resolution
        self.packed = (self.values, float(first_centre[0]), float(first_centre[1]), 1 / resolution)

    @classmethod
    def of_map(
        cls, occupancy: OccupancyMap, outlines: tuple[Outline, ...] = (), reach: float = 1.0
    ) -> "ClearanceField":
        """Unknown space is an obstacle, and so is all beyond the map.

        Each of `outlines` takes the place of the cells that show it, out to `reach` from it.
        """
        return _field_of_map(occupancy, outlines, reach)

    def cropped(self, area: Rect) -> "ClearanceField":
        """Beyond it, the values at its edge go on."""
        size = self.values.shape[::-1]
        low, high = (
            np.subtract(corner, self.first_centre) / self.resolution
            for corner in (area[:2], area[2:])
        )
        low = np.clip(low, 0, np.subtract(size, 2)).astype(int)
        high = np.clip(high, low + 2, size).astype(int)
        values = self.values[low[1] : high[1], low[0] : high[0]]
        return ClearanceField(values, self.first_centre + low * self.resolution, self.resolution)

    def filled(self, value: float) -> "ClearanceField":
        """An empty one with the same cells."""
        return ClearanceField(np.full_like(self.values, value), self.first_centre, self.resolution)

    def at(self, points: Floats) -> Floats:
        """Interpolated at points of shape (..., 2)."""
        values = np.empty(points.shape[:-1])
        kernels.sample(self.packed, np.array(points, float).reshape(-1, 2), values.reshape(-1))
        return values

    def with_obstacles(
        self, outlines: Iterable[Outline], points: Floats, reach: float
    ) -> "ClearanceField":
        """One with more obstacles, which is exact out to `reach` from them."""
        rows = np.array([(*pose, *rect) for pose, rect in outlines], float).reshape(-1, 7)
        if not (len(rows) or len(points)):
            return self
        field = ClearanceField(self.values.copy(), self.first_centre, self.resolution)
        (x, y, yaw), low, high = rows[:, :3].T, rows[:, 3:5], rows[:, 5:]
        (ahead, left), cos, sin = ((low + high) / 2).T, np.cos(yaw), np.sin(yaw)
        middles = x + cos * ahead - sin * left, y + sin * ahead + cos * left
        boxes = np.column_stack((*middles, yaw, (high - low) / 2))
        kernels.stamp(field.packed, np.ascontiguousarray(boxes), 0.0, reach)
        specks = np.zeros((len(points), 5))
        specks[:, :2] = points
        kernels.stamp(field.packed, specks, _POINT_RADIUS, reach)
        return field


@functools.lru_cache(maxsize=4)  # robots share a map, and return to it with each reset
def _field_of_map(
    occupancy: OccupancyMap, outlines: tuple[Outline, ...], reach: float
) -> ClearanceField:
    free, resolution = np.pad(occupancy.cells == Cell.FREE, 2), occupancy.resolution
    first_centre, no_points = np.array(occupancy.origin) - 1.5 * resolution, np.empty((0, 2))
    if outlines:
        empty = ClearanceField(np.ones(free.shape, np.float32), first_centre, resolution)
        free |= empty.with_obstacles(outlines, no_points, resolution).values < _DRAWN * resolution
        free[[0, -1], :] = free[:, [0, -1]] = False
    outside, inside = (scipy.ndimage.distance_transform_edt(side) for side in (free, ~free))
    cells = np.where(free, outside - 0.5, 0.5 - inside)
    field = ClearanceField((cells * resolution).astype(np.float32), first_centre, resolution)
    return field.with_obstacles(outlines, no_points, reach)
