"""An occupancy map: what a LiDAR would have drawn of the fixed things."""

import dataclasses
import enum
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy
import shapely
from numpy.typing import NDArray

from kachaka_isaac_sim.config.encoding import Cells
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import TooLargeError
from kachaka_isaac_sim.geometry import Floats, Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Part, Span
from kachaka_isaac_sim.scene.outlines import part_outline

_BORDER = 0.25  # m of unknown space around the floor

_MOST_TURNED_CELLS = 32_100_000  # the largest square map, at 45°
_SAMPLES = [(x, y) for x in (0.2, 0.8) for y in (0.2, 0.8)]  # within a cell


Outline = tuple[Pose, Rect]  # a rectangle, and the frame that it is given in


class Cell(enum.IntEnum):
    FREE = 0
    WALL = 1
    UNKNOWN = 2


@dataclass(frozen=True, eq=False)
class OccupancyMap:
    name: str
    cells: Cells  # of Cell, indexed [y, x]; row 0 is the lowest y
    resolution: float  # m a cell
    origin: tuple[float, float]  # the outer corner of cell [0, 0]

    @property
    def extent(self) -> Rect:
        (x, y), (rows, columns) = self.origin, self.cells.shape
        return Rect(x, y, x + columns * self.resolution, y + rows * self.resolution)

    def centres(self) -> tuple[Floats, Floats]:
        """The x of each column's middle, and the y of each row's."""
        xs, ys = (
            start + (np.arange(count) + 0.5) * self.resolution
            for start, count in zip(self.origin, self.cells.shape[::-1], strict=True)
        )
        return xs, ys

    def cropped(self, window: Rect) -> "OccupancyMap":
        """The cells in `window`; the map itself if that is all of them."""
        size = self.cells.shape[::-1]
        low, high = (
            np.clip((np.array(corner) - self.origin) / self.resolution, 0, size).astype(int)
            for corner in (window[:2], window[2:])
        )
        cells = self.cells[low[1] : high[1], low[0] : high[0]]
        if cells.shape == self.cells.shape:
            return self
        x, y = (self.origin + low * self.resolution).tolist()
        return OccupancyMap(self.name, cells, self.resolution, (x, y))

    def is_free(self, points: Floats) -> NDArray[np.bool_]:
        """At points of shape (..., 2). Nothing beyond the map is."""
        cells = np.floor((points - self.origin) / self.resolution).astype(int)
        inside = cells.clip(0, np.array(self.cells.shape[::-1]) - 1)
        free = self.cells[inside[..., 1], inside[..., 0]] == Cell.FREE
        return np.asarray(free & (cells == inside).all(axis=-1))


def draw_map(
    name: str, floor: Rect, bodies: Iterable[Body], scan_height: float, resolution: float
) -> OccupancyMap:
    """All beyond the floor stays unknown."""
    area = floor.grown(_BORDER)
    columns, rows = (math.ceil(extent / resolution - 1e-6) for extent in area.size)
    xs = area.x_min + (np.arange(columns) + 0.5) * resolution
    ys = area.y_min + (np.arange(rows) + 0.5) * resolution

    on_floor = np.outer(
        (ys > floor.y_min) & (ys < floor.y_max), (xs > floor.x_min) & (xs < floor.x_max)
    )
    cells = np.where(on_floor, Cell.FREE, Cell.UNKNOWN).astype(np.uint8)
    empty = OccupancyMap(name, cells, resolution, (area.x_min, area.y_min))
    return with_bodies(empty, bodies, (scan_height, scan_height))


def above_sills(config: Config) -> float:
    """The least height at which something is an obstacle, for `with_bodies`."""
    return config.body.max_sill_height + 1e-9


def with_bodies(occupancy: OccupancyMap, bodies: Iterable[Body], heights: Span) -> OccupancyMap:
    """The surfaces of what reaches into `heights` become walls, and their insides unknown."""
    resolution, (xs, ys) = occupancy.resolution, occupancy.centres()
    solid = np.zeros(occupancy.cells.shape, dtype=bool)
    for pose, part in _parts_within(bodies, heights):
        # Grown by just under half a cell, the outline covers the centre of every cell that it
        # cuts, so no thin leg falls between two centres.
        outline = part_outline(part, pose).buffer(0.499 * resolution, join_style="mitre")
        x_min, y_min, x_max, y_max = outline.bounds
        across = slice(*np.searchsorted(xs, (x_min, x_max)))
        up = slice(*np.searchsorted(ys, (y_min, y_max)))
        solid[up, across] |= shapely.contains_xy(outline, xs[across], ys[up, np.newaxis])

    cells = occupancy.cells.copy()
    cells[solid] = Cell.UNKNOWN
    cells[solid & scipy.ndimage.maximum_filter(cells == Cell.FREE, size=5)] = Cell.WALL
    cells.flags.writeable = False
    return dataclasses.replace(occupancy, cells=cells)


def box_outlines(bodies: Iterable[Body], heights: Span) -> tuple[Outline, ...]:
    """The exact shape of each box that `with_bodies` draws."""
    outlines = (
        (pose.compose(Pose(*part.centre[:2], part.rpy[2])), Rect.centred(0, 0, *part.size[:2]))
        for pose, part in _parts_within(bodies, heights)
        if part.shape == "box"
    )
    return tuple(dict.fromkeys(outlines))


def _parts_within(bodies: Iterable[Body], heights: Span) -> Iterator[tuple[Pose, Part]]:
    low, high = heights
    for body in bodies:
        for part in body.parts:
            if part.collides and body.z + part.bottom <= high and low <= body.z + part.top:
                yield body.pose, part


class TurnedMap(NamedTuple):
    map: OccupancyMap
    frame: Pose  # in which the map is upright

    def upright(self) -> OccupancyMap:
        """Resampled along the world's axes. A wall may grow, but never opens."""
        source, frame, resolution = self.map, self.frame, self.map.resolution
        corners = frame.points_to_parent(source.extent.corners())
        low = corners.min(axis=0)
        columns, rows = np.ceil(np.ptp(corners, axis=0) / resolution - 1e-6).astype(int).tolist()
        if rows * columns > _MOST_TURNED_CELLS:
            raise TooLargeError(
                f"the yaw of its origin spreads the map over {columns} × {rows} cells, and the"
                f" limit is {_MOST_TURNED_CELLS}; save it with a yaw of 0"
            )
        cos, sin = math.cos(frame.yaw), math.sin(frame.yaw)

        def sampled(within: tuple[float, float]) -> np.ndarray:
            first = frame.points_from_parent(low + np.multiply(within, resolution))
            offset = ((first - source.origin) / resolution - 0.5)[::-1]
            turn, size = [[cos, -sin], [sin, cos]], (rows, columns)
            return np.asarray(
                scipy.ndimage.affine_transform(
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
