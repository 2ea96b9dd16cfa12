"""The cheapest way over the floor for the axle's midpoint, with headings left aside."""

import math

import numpy as np
import scipy
from numpy.typing import NDArray

from kachaka_isaac_sim.firmware.navigation.footprint import STEP, Fit
from kachaka_isaac_sim.geometry import Floats, Pose

FINE, COARSE = 0.05, 0.1  # m a cell, roughly: a whole number of the map's cells
_CROWDING_COST = 5.0  # extra metres for each metre driven at the least clearance
_OFF_GRID = 0.01  # m of clearance forgiven, as a cell's centre misses the middle of a gap
_NEAR_END = 0.35  # m around the start and the goal, where the robot may stand across its way
_CORRIDOR = 1.5  # m either side of an earlier route
_NEIGHBOURS = [(rows, columns) for rows in (-1, 0, 1) for columns in (-1, 0, 1) if rows or columns]


class GridSearch:
    def __init__(
        self,
        fit: Fit,
        preferred_clearance: float,
        start: Pose,
        goal: Pose,
        along: Floats,
        cell: float = FINE,
    ) -> None:
        """If `along` has points (n, 2), it looks only near them."""
        self._fit, self._start, self._goal = fit, start, goal
        self._narrowest = fit.footprint.half_width + fit.margin - _OFF_GRID
        self._comfortable = max(fit.footprint.radius + preferred_clearance, self._narrowest + STEP)
        stride = max(1, round(cell / fit.field.resolution))
        self._cell = stride * fit.field.resolution
        clearance = fit.field.values[::stride, ::stride].astype(np.float64)
        self._rows, self._columns = len(clearance), len(clearance[0])

        passable = clearance >= self._narrowest
        if len(along):
            passable &= self._corridor(along)
        for end in (start, goal):
            near = self._around(end.x, end.y, _NEAR_END)
            passable[near] |= clearance[near] >= fit.footprint.inner_radius - self._cell
        self._cost = np.where(passable, self._cost_of(clearance), np.inf)
        self._cost[[0, -1], :] = self._cost[:, [0, -1]] = np.inf  # so that no edge wraps around
        self._to_go = np.empty(0)

    def path(self) -> Floats | None:
        """Points (n, 2) from the start to the goal."""
        cost = self._cost.ravel()
        cells = np.flatnonzero(np.isfinite(cost)).astype(np.int32)
        nodes = np.full(len(cost), -1, np.int32)
        nodes[cells] = np.arange(len(cells), dtype=np.int32)
        start, goal = (nodes[self._index(end.x, end.y)] for end in (self._start, self._goal))
        if min(start, goal) < 0:
            return None
        steps = np.array(
            [rows * self._columns + columns for rows, columns in _NEIGHBOURS], np.int32
        )
        lengths = np.array([math.hypot(*step) * self._cell for step in _NEIGHBOURS])
        neighbours = cells[:, np.newaxis] + steps
        weights = cost[neighbours]
        weights *= lengths
        # A step into a closed cell costs infinity, so it may as well point at any node.
        targets = np.maximum(nodes, 0)[neighbours]
        firsts = np.arange(0, neighbours.size + 1, len(steps), dtype=np.int32)
        graph = scipy.sparse.csr_array(
            (weights.ravel(), targets.ravel(), firsts), (len(cells),) * 2
        )
        to_go, onward = scipy.sparse.csgraph.dijkstra(graph, indices=goal, return_predecessors=True)
        self._to_go = np.full(len(cost), np.inf)
        self._to_go[cells] = to_go
        if math.isinf(to_go[start]):
            return None
        way = [start]
        while onward[way[-1]] >= 0:
            way.append(onward[way[-1]])
        rows, columns = np.divmod(cells[way[1:-1]], self._columns)
        between = np.stack((columns, rows), axis=1) * self._cell + self._fit.field.first_centre
        return np.concatenate(([self._start[:2]], between, [self._goal[:2]]))

    def reachable(self) -> tuple[Floats, Floats]:
        """The places (n, 2) from which there is a way to the goal, and the cost of each."""
        self.path()
        cells = np.flatnonzero(np.isfinite(self._to_go))
        rows, columns = np.divmod(cells, self._columns)
        places = np.stack((columns, rows), axis=1) * self._cell + self._fit.field.first_centre
        return places, self._to_go[cells]

    def cost_to_go(self, x: float, y: float) -> float:
        """As of the last `path`."""
        return float(self._to_go[self._index(x, y)])

    def line_cost(self, start: Floats, end: Floats) -> tuple[float, float]:
        """The cost of driving a straight line, and the least clearance along it."""
        length = math.dist(start, end)
        share = np.linspace(0.0, 1.0, math.ceil(length / STEP) + 2)[:, np.newaxis]
        clearance = self._fit.field.at(start + share * (end - start))
        return length * float(self._cost_of(clearance).mean()), float(clearance.min())

    def costs_along(self, path: Floats) -> Floats:
        """From the first point to each."""
        rates = self._cost_of(self._fit.field.at(path))
        steps = np.hypot(*np.diff(path, axis=0).T) * (rates[1:] + rates[:-1]) / 2
        return np.concatenate(([0.0], np.cumsum(steps)))

    def close_gap(self, x: float, y: float) -> None:
        """Keep later paths out of a gap that the footprint turned out not to pass."""
        self._cost[self._around(x, y, 2 * self._cell)] = np.inf

    def _corridor(self, along: Floats) -> NDArray[np.bool_]:
        inside = np.zeros((self._rows, self._columns), dtype=bool)
        for x, y in (*along[:: round(_CORRIDOR / STEP / 2)].tolist(), along[-1]):
            inside[self._around(x, y, _CORRIDOR)] = True
        return inside

    def _cost_of(self, clearance: Floats) -> Floats:
        crowding = (self._comfortable - clearance) / (self._comfortable - self._narrowest)
        return np.asarray(1 + _CROWDING_COST * np.maximum(crowding, 0.0) ** 2)

    def _row_and_column(self, x: float, y: float) -> tuple[int, int]:
        first_x, first_y = self._fit.field.first_centre
        row, column = round((y - first_y) / self._cell), round((x - first_x) / self._cell)
        return min(max(row, 0), self._rows - 1), min(max(column, 0), self._columns - 1)

    def _index(self, x: float, y: float) -> int:
        row, column = self._row_and_column(x, y)
        return row * self._columns + column

    def _around(self, x: float, y: float, reach: float) -> tuple[slice, slice]:
        first_row, first_column = self._row_and_column(x - reach, y - reach)
        last_row, last_column = self._row_and_column(x + reach, y + reach)
        return slice(first_row, last_row + 1), slice(first_column, last_column + 1)
