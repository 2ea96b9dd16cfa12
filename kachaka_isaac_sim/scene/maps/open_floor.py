"""Chooses places for the robot and its charger on a map that names none."""

import math
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import scipy

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Floats, Pose, Rect
from kachaka_isaac_sim.scene.body import Body
from kachaka_isaac_sim.scene.maps.editing import paint
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap, above_sills, with_bodies

_CELL = 0.05  # m, roughly
_MOST_CELLS = 4_200_000  # a larger site gets larger ones
_OPEN = 0.9  # m around a spawn, where the map has that much
_CHARGER_AWAY = 1.0  # m from whatever else is placed
_CHARGER_TRIES = 3000
_WALL_GAP = 0.03  # m behind the charger


class OpenFloor:
    def __init__(self, occupancy: OccupancyMap, config: Config) -> None:
        self._map, self._config = occupancy, config
        least = math.ceil(math.sqrt(occupancy.cells.size / _MOST_CELLS))
        stride = max(least, round(_CELL / occupancy.resolution))
        self._cell = stride * occupancy.resolution
        rows, columns = (count // stride for count in occupancy.cells.shape)
        free = occupancy.cells[: rows * stride, : columns * stride] == Cell.FREE
        free = np.pad(free.reshape(rows, stride, columns, stride).all(axis=(1, 3)), 1)
        self._room = (scipy.ndimage.distance_transform_edt(free)[1:-1, 1:-1] - 0.5) * self._cell
        passable = self._room > config.body.width / 2 + config.navigation.margin
        self._regions = scipy.ndimage.label(passable)[0]
        self._spin = math.hypot(config.body.front, config.body.width / 2) + config.navigation.margin

    @classmethod
    def among(
        cls, ground: OccupancyMap, bodies: Iterable[Body], drops: Iterable[Rect], config: Config
    ) -> Self:
        """With things that the map does not show."""
        crowded = with_bodies(ground, bodies, (above_sills(config), config.people.height))
        crowded.cells.flags.writeable = True
        for drop in drops:
            paint(crowded, Pose(), drop, 0.0, Cell.UNKNOWN)
        return cls(crowded, config)

    def spawn(self, anchors: Iterable[Pose] = ()) -> Pose:
        """The open place that is nearest to the map's origin, on the floor that matters most.

        That is the floor of the first of `anchors` that has some.
        """
        room = np.where(self._regions == self._main_region(anchors), self._room, 0.0)
        wanted = min(_OPEN, room.max())
        if self._at(room, 0.0, 0.0) >= wanted:
            return Pose()
        places = self._centres(room >= wanted)
        return Pose(*places[np.hypot(*places.T).argmin()].round(3).tolist())

    def charger(self, taken: Sequence[Pose]) -> Pose:
        """The docked pose: in reach of the first of `taken`, and against a wall if one suits."""
        config, start = self._config, taken[0]
        region = self._at(self._regions, start.x, start.y)
        reachable = self._regions == region if region else self._regions > 0
        behind = config.charger.gap + config.charger.size[0] - config.body.rear + _WALL_GAP
        ahead = config.docking.charger_approach + self._spin
        needed = Rect(-behind, -self._spin, ahead, self._spin)
        grid = np.linspace(needed[:2], needed[2:], math.ceil(ahead / self._map.resolution) * 2)
        lane = np.stack(np.meshgrid(*grid.T), axis=-1)

        by_wall = (self._room >= behind) & (self._room < behind + 1.5 * self._cell)
        for suitable in (by_wall, self._room >= behind):
            places = self._centres(reachable & suitable)
            away = np.hypot(*(places[:, np.newaxis] - np.array(taken)[:, :2]).T).T
            apart = away.min(axis=1) >= _CHARGER_AWAY
            for x, y in places[apart][away[apart, 0].argsort()[:_CHARGER_TRIES]].round(3).tolist():
                pose = Pose(x, y, self._away_from_wall(x, y))
                if self._map.is_free(pose.points_to_parent(lane)).all():
                    return pose
        size = " × ".join(f"{side:.2f}" for side in needed.size)
        raise InputError(f"no free floor of {size} m is left for the charger")

    def _main_region(self, anchors: Iterable[Pose]) -> int:
        """The origin's, where mapping usually began. Else the largest, indoors if there is one."""
        roomy = np.unique(self._regions[self._room >= self._spin]).tolist()
        if not roomy:
            raise InputError(f"no free floor is {2 * self._spin:.2f} m across, for the robot")
        for x, y, _ in (*anchors, Pose()):
            if (region := int(self._at(self._regions, x, y))) in roomy:
                return region
        areas = np.bincount(self._regions.ravel()) * self._cell**2
        rim = math.ceil(self._spin / self._cell)
        outskirts = self._regions.copy()
        outskirts[rim:-rim, rim:-rim] = 0
        outdoors = set(np.unique(outskirts).tolist())
        indoors = [
            each for each in roomy if each not in outdoors and areas[each] > areas[1:].max() / 4
        ]
        return int(max(indoors or roomy, key=lambda each: areas[each]))

    def _centres(self, chosen: np.ndarray) -> Floats:
        return np.asarray((np.argwhere(chosen)[:, ::-1] + 0.5) * self._cell + self._map.origin)

    def _at(self, values: np.ndarray, x: float, y: float) -> float:
        column, row = np.floor((np.array((x, y)) - self._map.origin) / self._cell).astype(int)
        inside = 0 <= row < values.shape[0] and 0 <= column < values.shape[1]
        return float(values[row, column]) if inside else 0.0

    def _away_from_wall(self, x: float, y: float) -> float:
        step, room = 2 * self._cell, self._room
        along_x = self._at(room, x + step, y) - self._at(room, x - step, y)
        return math.atan2(self._at(room, x, y + step) - self._at(room, x, y - step), along_x)
