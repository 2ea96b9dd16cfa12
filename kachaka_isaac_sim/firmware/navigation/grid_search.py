"""The cheapest way over the floor for the axle's midpoint, with headings left aside."""

import math
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from kachaka_isaac_sim.firmware.navigation import kernels
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.effort import Effort, Search
from kachaka_isaac_sim.firmware.navigation.fit import Fit
from kachaka_isaac_sim.firmware.navigation.kernels import STEP
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose

FINE, COARSE = 0.05, 0.1  # m a cell, roughly: a whole number of the map's cells
_CROWDING_COST = 5.0  # extra metres for each metre driven at the least clearance
_TRAFFIC_COST = 2.0  # the same, in the middle of another robot's way
_TRAFFIC_WIDTH = 0.7  # m either side of that way
_OFF_GRID = 0.01  # m of clearance forgiven, as a cell's centre misses the middle of a gap
_NEAR_END = 0.35  # m around the start and the goal, where the robot may stand across its way
_CORRIDOR = 1.5  # m either side of an earlier route
_UNREACHED = 1.0  # m of cost beyond the last reached cell that stands for the rest
_CELLS_PER_WORK = 10  # that NumPy passes over in the time in which the search visits one


class Leanings(NamedTuple):
    """What chooses among the ways that fit."""

    clearance: float = 0.0  # m that it keeps around the footprint where there is room
    along: Floats = NO_POINTS  # an earlier route, from which it seeks only small detours
    traffic: Floats = NO_POINTS  # where other robots will drive or stand


class GridSearch:
    def __init__(
        self, fit: Fit, leanings: Leanings, ends: tuple[Pose, ...], cell: float, effort: Effort
    ) -> None:
        self._fit, self._effort = fit, effort
        self._narrowest = fit.footprint.half_width + fit.margin - _OFF_GRID
        self._comfortable = max(fit.footprint.radius + leanings.clearance, self._narrowest + STEP)
        stride = max(1, round(cell / fit.field.resolution))
        self._cell = stride * fit.field.resolution
        self._grid = ClearanceField(
            fit.field.values[::stride, ::stride], fit.field.first_centre, self._cell
        )
        self.clearance = clearance = self._grid.values
        self._rows, self._columns = clearance.shape
        self._traffic: ClearanceField | None = None
        if len(leanings.traffic):
            self._traffic = self.distances_to(leanings.traffic, _TRAFFIC_WIDTH)

        self._passable = passable = clearance >= self._narrowest
        if len(leanings.along):
            passable &= self._corridor(leanings.along)
        for end in ends:
            near = self._around(end.x, end.y, _NEAR_END)
            passable[near] |= clearance[near] >= fit.footprint.inner_radius - self._cell
        passable[[0, -1], :] = passable[:, [0, -1]] = False  # so that no edge wraps around
        self.guide = self._grid  # after `path`: the cost from each cell to the goal

    def distances_to(self, points: Floats, reach: float) -> ClearanceField:
        """On this grid, up to `reach`."""
        return self._grid.filled(reach).with_obstacles((), points, reach)

    def path(self, start: Pose, goal: Pose) -> Search[Floats | None]:
        """Points (n, 2) from the start to the goal."""
        wanted = np.zeros(self._passable.shape, bool)
        wanted[self._row_and_column(start.x, start.y)] = True
        way = yield from self.path_to_nearest(wanted, goal)
        return None if way is None else np.concatenate(([start[:2]], way[1:-1], [goal[:2]]))

    def path_to_nearest(self, wanted: NDArray[np.bool_], origin: Pose) -> Search[Floats | None]:
        """The centres of the cells from the nearest wanted one to `origin`."""
        effort, first = self._effort, self._row_and_column(origin.x, origin.y)
        # Most hopeless searches end here, for a tenth of the work.
        regions = scipy.ndimage.label(self._passable, np.ones((3, 3)))[0]
        yield from effort.spend(regions.size // _CELLS_PER_WORK)
        if not regions[first] or regions[first] not in regions[wanted]:
            return None

        traffic = self._traffic.values if self._traffic else None
        rates = np.where(self._passable, self._rates(self.clearance, traffic), np.float32(np.inf))
        costs, onward = np.full(rates.size, np.inf, np.float32), np.empty(rates.size, np.int32)
        heap = np.empty(rates.size + 2), np.empty(rates.size + 2, np.int64)
        source = first[0] * self._columns + first[1]
        costs[source], onward[source], heap[0][1], heap[1][:2] = 0.0, -1, 0.0, (1, source)
        state, found = (rates.ravel(), self._columns, self._cell, costs, onward, heap), -1
        while found < 0:
            if effort.is_spent or not heap[1][0]:
                return None
            found, work = kernels.spread(*state, wanted.ravel(), effort.quota)
            yield from effort.spend(work)

        to_go = np.minimum(costs, costs[found] + _UNREACHED).reshape(rates.shape)
        # A closed cell takes after its neighbours, or it would tilt what is read beside it.
        to_go = np.where(self._passable, to_go, _least_nearby(to_go) + 6 * self._cell)
        self.guide = ClearanceField(to_go, self._grid.first_centre, self._cell)
        way = [found]
        while (cell := onward[way[-1]]) >= 0:
            way.append(cell)
        rows, columns = np.divmod(way, self._columns)
        return np.asarray(np.stack((columns, rows), axis=1) * self._cell + self._grid.first_centre)

    def line_cost(self, start: Floats, end: Floats) -> tuple[float, float]:
        """The cost of driving a straight line, and the least clearance along it."""
        length = math.dist(start, end)
        count = math.ceil(length / STEP) + 1
        points = start + np.arange(count + 1)[:, np.newaxis] * ((end - start) / count)
        clearance = self._fit.field.at(points)
        rates = self._rates(clearance, self._to_traffic(points))
        return length * float(rates.sum()) / len(rates), float(clearance.min())

    def costs_along(self, path: Floats) -> Floats:
        """From the first point to each."""
        rates = self._rates(self._fit.field.at(path), self._to_traffic(path))
        steps = np.hypot(*np.diff(path, axis=0).T) * (rates[1:] + rates[:-1]) / 2
        return np.concatenate(([0.0], np.cumsum(steps)))

    def close_gap(self, x: float, y: float) -> None:
        """Keep later paths out of a gap that the footprint turned out not to pass."""
        self._passable[self._around(x, y, 2 * self._cell)] = False

    def _corridor(self, along: Floats) -> NDArray[np.bool_]:
        inside = np.zeros((self._rows, self._columns), dtype=bool)
        for x, y in (*along[:: round(_CORRIDOR / STEP / 2)].tolist(), along[-1]):
            inside[self._around(x, y, _CORRIDOR)] = True
        return inside

    def _to_traffic(self, points: Floats) -> Floats | None:
        return self._traffic.at(points) if self._traffic else None

    def _rates(self, clearance: np.ndarray, to_traffic: np.ndarray | None) -> np.ndarray:
        """The cost of a metre."""
        crowding = (self._comfortable - clearance) / (self._comfortable - self._narrowest)
        rates: np.ndarray = 1 + _CROWDING_COST * np.maximum(crowding, 0.0) ** 2
        if to_traffic is not None:
            rates += _TRAFFIC_COST * (1 - (to_traffic / _TRAFFIC_WIDTH) ** 4)
        return rates

    def _row_and_column(self, x: float, y: float) -> tuple[int, int]:
        first_x, first_y = self._grid.first_centre
        row, column = round((y - first_y) / self._cell), round((x - first_x) / self._cell)
        return min(max(row, 0), self._rows - 1), min(max(column, 0), self._columns - 1)

    def _around(self, x: float, y: float, reach: float) -> tuple[slice, slice]:
        first_row, first_column = self._row_and_column(x - reach, y - reach)
        last_row, last_column = self._row_and_column(x + reach, y + reach)
        return slice(first_row, last_row + 1), slice(first_column, last_column + 1)


def _least_nearby(values: kernels.Cells) -> kernels.Cells:
    """Of each cell and the eight around it."""
    least = values.copy()
    for view in (least, least.T):
        view[1:] = np.minimum(view[1:], view[:-1])
        view[:-1] = np.minimum(view[:-1], view[1:])
    return least
