"""A map whose rows do not run along the world's x."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.world.occupancy import Cell, OccupancyMap

_SAMPLES = [(x, y) for x in (0.2, 0.8) for y in (0.2, 0.8)]  # within a cell


class TurnedMap(NamedTuple):
    map: OccupancyMap
    frame: Pose  # in which the map is upright

    def upright(self) -> OccupancyMap:
        """Resampled along the world's axes. A wall may grow, but never opens."""
        source, frame, resolution = self.map, self.frame, self.map.resolution
        corners = frame.points_to_parent(source.extent.corners())
        low = corners.min(axis=0)
        columns, rows = np.ceil(np.ptp(corners, axis=0) / resolution - 1e-6).astype(int).tolist()
        cos, sin = math.cos(frame.yaw), math.sin(frame.yaw)

        def sampled(within: tuple[float, float]) -> np.ndarray:
            first = frame.points_from_parent(low + np.multiply(within, resolution))
            offset = ((first - source.origin) / resolution - 0.5)[::-1]
            turn, size = [[cos, -sin], [sin, cos]], (rows, columns)
            return np.asarray(
                ndimage.affine_transform(
                    source.cells,
                    turn,
                    offset,
                    size,
                    order=0,
                    mode="grid-constant",
                    cval=Cell.UNKNOWN,
                )
            )

        cells = sampled((0.5, 0.5))
        for within in _SAMPLES:
            cells[sampled(within) == Cell.WALL] = Cell.WALL
        return OccupancyMap(source.name, cells, resolution, (float(low[0]), float(low[1])))


class DrawnMap(NamedTuple):
    """A map as a file gives it."""

    upright: OccupancyMap
    turned: TurnedMap | None

    @classmethod
    def at(cls, name: str, cells: np.ndarray, resolution: float, corner: Pose) -> "DrawnMap":
        if not corner.yaw:
            return cls(OccupancyMap(name, cells, resolution, corner[:2]), None)
        turned = TurnedMap(OccupancyMap(name, cells, resolution, (0.0, 0.0)), corner)
        return cls(turned.upright(), turned)
