"""How far each place on the map is from the nearest obstacle."""

import functools
import math
from collections.abc import Iterable

import numpy as np
import scipy
from numpy.typing import NDArray

from kachaka_isaac_sim.geometry import Floats, Pose, Rect, as_complex
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap

_POINT_RADIUS = 0.01  # m: what interpolation would otherwise lose of a point between cell centres


class ClearanceField:
    """Signed distances at the centres of the map's cells; negative inside an obstacle."""

    def __init__(self, values: NDArray[np.float32], first_centre: Floats, resolution: float):
        self.values, self.first_centre, self.resolution = values, first_centre, resolution
        self._first = complex(*first_centre.tolist())

    @classmethod
    @functools.lru_cache(maxsize=4)  # robots share a map, and return to it with each reset
    def of_map(cls, occupancy: OccupancyMap) -> "ClearanceField":
        """Unknown space is an obstacle, and so is all beyond the map."""
        free = np.pad(occupancy.cells == Cell.FREE, 2)
        outside, inside = (scipy.ndimage.distance_transform_edt(side) for side in (free, ~free))
        cells = np.where(free, outside - 0.5, 0.5 - inside)
        resolution = occupancy.resolution
        first_centre = np.array(occupancy.origin) - 1.5 * resolution
        return cls((cells * resolution).astype(np.float32), first_centre, resolution)

    def cropped(self, area: Rect) -> "ClearanceField":
        """A view. Beyond it, the values at its edge go on."""
        size = self.values.shape[::-1]
        low, high = (
            np.subtract(corner, self.first_centre) / self.resolution
            for corner in (area[:2], area[2:])
        )
        low = np.clip(low, 0, np.subtract(size, 2)).astype(int)
        high = np.clip(high, low + 2, size).astype(int)
        values = self.values[low[1] : high[1], low[0] : high[0]]
        return ClearanceField(values, self.first_centre + low * self.resolution, self.resolution)

    def at(self, points: Floats) -> Floats:
        """Interpolated at points of shape (..., 2)."""
        return self.at_complex(as_complex(points).ravel()).reshape(points.shape[:-1])

    def at_complex(self, points: NDArray[np.complex128]) -> Floats:
        """The same for a row of points."""
        cells = ((points - self._first) * (1 / self.resolution)).view(np.float64).reshape(-1, 2)
        values = np.empty(len(points))
        scipy.ndimage.map_coordinates(self.values, cells.T[::-1], values, order=1, mode="nearest")
        return values

    def with_obstacles(
        self, rects: Iterable[tuple[Pose, Rect]], points: Floats, reach: float
    ) -> "ClearanceField":
        """A copy with more obstacles, which is exact out to `reach` from them."""
        field = ClearanceField(self.values.copy(), self.first_centre, self.resolution)
        for pose, rect in rects:
            extent = float(np.hypot(*rect.corners().T).max())
            window, xs, ys = field._window(pose.x, pose.y, reach + extent)
            centres = np.stack(np.meshgrid(xs, ys), axis=-1)
            np.minimum(window, rect.signed_distance(pose.points_from_parent(centres)), out=window)
        for x, y in points.tolist():
            field.add_disc(x, y, _POINT_RADIUS, reach)
        return field

    def add_disc(self, x: float, y: float, radius: float, reach: float) -> None:
        window, xs, ys = self._window(x, y, reach + radius - _POINT_RADIUS)
        distances = np.sqrt((xs - x) ** 2 + (ys[:, np.newaxis] - y) ** 2)
        np.minimum(window, distances - radius, out=window)

    def _window(
        self, x: float, y: float, reach: float
    ) -> tuple[NDArray[np.float32], Floats, Floats]:
        """A view of the cells around a point, with their centres' coordinates."""
        spans = []
        for middle, first, count in zip(
            (x, y), self.first_centre, self.values.shape[::-1], strict=True
        ):
            low = min(max(math.floor((middle - reach - first) / self.resolution), 0), count)
            high = min(max(math.ceil((middle + reach - first) / self.resolution) + 1, 0), count)
            spans.append((slice(low, high), first + np.arange(low, high) * self.resolution))
        (columns, xs), (rows, ys) = spans
        return self.values[rows, columns], xs, ys
