"""Zones, as an owner draws them on a map in the phone app. The robot's API does not show them."""

import dataclasses
import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely

from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap

ZoneType = Literal["no_entry", "speed", "slope", "enterable"]
ZONE_COLOURS = {
    "no_entry": "#d64545",
    "speed": "#e09a1b",
    "slope": "#7a63c9",
    "enterable": "#2f9e6b",
}


@dataclass(frozen=True)
class Zone:
    type: ZoneType
    outline: tuple[tuple[float, float], ...]  # it may cross itself
    speed: float = 0.0  # m/s, of a speed zone

    @functools.cached_property
    def shape(self) -> shapely.Geometry:
        shape = shapely.make_valid(shapely.Polygon(self.outline)).buffer(0)
        shapely.prepare(shape)
        return shape


class Zones:
    """Those of one map."""

    def __init__(self, zones: Iterable[Zone] = ()) -> None:
        zones = list(zones)
        self.no_entry, self.slow, self.slopes = (
            [zone for zone in zones if zone.type == kind] for kind in ("no_entry", "speed", "slope")
        )

    def speed_at(self, x: float, y: float) -> float:
        speeds = (zone.speed for zone in self.slow if shapely.contains_xy(zone.shape, x, y))
        return min(speeds, default=math.inf)

    def speeds_at(self, points: Floats) -> Floats:
        speeds = np.full(len(points), math.inf)
        for zone in self.slow:
            speeds[inside([zone], points) & (speeds > zone.speed)] = zone.speed
        return speeds


def inside(zones: Iterable[Zone], points: Floats) -> np.ndarray:
    """Which of the points, of shape (..., 2), lie in any of the zones."""
    found = np.zeros(points.shape[:-1], bool)
    for zone in zones:
        found |= shapely.contains_xy(zone.shape, points[..., 0], points[..., 1])
    return found


def with_zones(occupancy: OccupancyMap, zones: Iterable[Zone], kind: ZoneType) -> OccupancyMap:
    """An enterable zone frees the cells that it covers. A no-entry zone closes all that it cuts."""
    if not (chosen := [zone for zone in zones if zone.type == kind]):
        return occupancy
    cells, (xs, ys) = occupancy.cells.copy(), occupancy.centres()
    is_closed = kind == "no_entry"
    for zone in chosen:
        shape = zone.shape.buffer(is_closed * occupancy.resolution / math.sqrt(2))
        x_min, y_min, x_max, y_max = shape.bounds
        across = slice(*np.searchsorted(xs, (x_min, x_max)))
        up = slice(*np.searchsorted(ys, (y_min, y_max)))
        covered = shapely.contains_xy(shape, xs[across], ys[up, np.newaxis])
        cells[up, across][covered] = Cell.WALL if is_closed else Cell.FREE
    return dataclasses.replace(occupancy, cells=cells)
