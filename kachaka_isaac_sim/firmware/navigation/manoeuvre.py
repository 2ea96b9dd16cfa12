"""Finds a way through a tight spot, where the footprint cannot turn freely."""

import math
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.firmware.navigation import kernels
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.effort import Effort, Search
from kachaka_isaac_sim.firmware.navigation.fit import Fit, Move
from kachaka_isaac_sim.geometry import Pose

_EXPANSIONS = 20_000  # of one search
_EXPANSION_WORK = 20  # each takes as long as this many cells of a grid search
_CHILDREN = 4


class End(NamedTuple):
    """An end of a manoeuvre. In the open any heading will do, and `yaw` is NaN."""

    x: float
    y: float
    yaw: float = math.nan


class Manoeuvres:
    def __init__(self, fit: Fit, longest_shot: float, effort: Effort) -> None:
        """A search ends with a straight line of at most `longest_shot`."""
        self._fit, self._longest_shot, self._effort = fit, longest_shot, effort
        self.farthest = 0.0  # m from its origin that the last search to fail had come

    def direct(self, start: Pose, goal: Pose) -> Search[list[Move] | None]:
        """The cheapest of a few obvious ways that fits, if any does."""
        found = yield from self._search(start, (*goal, math.inf), self._fit.field, 1, expansions=1)
        return found and found[0]

    def between(self, start: End, goal: End, guide: ClearanceField) -> Search[list[Move] | None]:
        """`guide` falls along the way from `start` to `goal`."""
        # A search rarely hits a pose, but easily leaves one: so it may run from the goal.
        time = -1 if math.isnan(start.yaw) and not math.isnan(goal.yaw) else 1
        origin, target = (start, goal)[::time]
        if math.isnan(origin.yaw):
            origin = origin._replace(yaw=math.atan2(goal.y - start.y, goal.x - start.x))
        found = yield from self._search(Pose(*origin), (*target, self._longest_shot), guide, time)
        return found and found[0]

    def with_open_floor(
        self, pose: Pose, clearance: float, time: int
    ) -> Search[tuple[list[Move], Pose] | None]:
        """Out to a place whose axle has that clearance; with a `time` of -1, in from there."""
        anywhere = (math.nan, math.nan, math.nan, clearance)
        return self._search(pose, anywhere, self._fit.field, time, 3 * _EXPANSIONS)

    def _search(
        self,
        origin: Pose,
        target: tuple[float, ...],
        guide: ClearanceField,
        time: int,
        expansions: int = _EXPANSIONS,
    ) -> Search[tuple[list[Move], Pose] | None]:
        """The moves in the order of driving, and the place at the search's far end."""
        effort, size = self._effort, _CHILDREN * expansions + 4
        nodes, heap = np.empty((size, 8)), (np.empty(size), np.empty(size, np.int64))
        nodes[0] = (*origin, 0.0, 0.0, -1, self._fit.clearance_at(origin), 1)
        heap[0][1], heap[1][:2] = 0.0, (1, 0)
        visited, tally = np.zeros(2 * expansions + 1, np.int64), np.array([1, 0, 0, -1])
        problem = (self._fit.packed, guide.packed, np.array(target, float), float(time))
        while tally[kernels.FOUND] < 0:
            done = int(tally[kernels.EXPANDED])
            if done >= expansions or effort.is_spent or not heap[1][0]:
                offsets = nodes[: tally[kernels.USED], :2] - origin[:2]
                self.farthest = float(np.hypot(*offsets.T).max())
                return None
            quota = min(math.ceil(effort.quota / _EXPANSION_WORK), expansions - done)
            kernels.manoeuvre(*problem, nodes, heap, visited, tally, quota)
            yield from effort.spend(_EXPANSION_WORK * (int(tally[kernels.EXPANDED]) - done))

        moves: list[Move] = []
        node = far_end = nodes[tally[kernels.FOUND]].tolist()
        while node[kernels.PARENT] >= 0:
            parent, way = nodes[int(node[kernels.PARENT])].tolist(), node[kernels.WAY]
            # Strides with no turn between them are one move.
            while way and parent[kernels.WAY] == way and _is_straight_on(nodes, parent, node):
                parent = nodes[int(parent[kernels.PARENT])].tolist()
            if way:
                x, y = (node if time > 0 else parent)[:2]
                moves.append(Move(x, y, reverse=way * time < 0))
            node = parent
        return moves[::-time], Pose(*far_end[:2])


def _is_straight_on(nodes: np.ndarray, middle: list[float], last: list[float]) -> bool:
    """A way that doubles back lies on one line too, but has half a turn in it."""
    x, y = map(float, nodes[int(middle[kernels.PARENT]), :2])
    first = complex(middle[0] - x, middle[1] - y)
    bend = complex(last[0] - middle[0], last[1] - middle[1]) * first.conjugate()
    return abs(bend.imag) < 1e-9 and bend.real > 0
