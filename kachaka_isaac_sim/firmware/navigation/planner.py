"""Plans straight moves and turns from one pose to another.

A search of the floor grid chooses the way. Where the footprint has room to spin, that way is
only straightened. Each stretch without such room is handed to the manoeuvre search.
"""

import itertools

import numpy as np

from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.footprint import Allowance, Fit, Footprint, Move
from kachaka_isaac_sim.firmware.navigation.grid_search import COARSE, FINE, GridSearch
from kachaka_isaac_sim.firmware.navigation.manoeuvre import End, direct_moves, find_manoeuvre
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose

_LEAST_GOAL_CLEARANCE = 0.015  # m
_SHORT_HOP = 0.4  # m within which the grid is not consulted first
_OPEN_EXTRA = 0.02  # m beyond the room to spin, so that lines between open cells have it too
_CORNER_COST = 0.1  # m of detour worth driving to save a corner
_LARGE_AREA = 100.0  # m²
_GAPS_TO_TRY = 4
_START_ALLOWANCE = 0.003  # m by which a cramped robot may get closer still
_DESPERATE_SHARE = 0.4  # of its clearance that it keeps if there is no other way out


class Planner:
    def __init__(
        self,
        field: ClearanceField,
        footprint: Footprint,
        margin: float,
        preferred: float,
        along: Floats = NO_POINTS,
    ) -> None:
        """With the points of an earlier route in `along`, it seeks only small detours from that."""
        self._field, self._footprint, self._along = field, footprint, along
        self._margin, self._preferred = margin, preferred

    def plan(self, start: Pose, goal: Pose) -> tuple[list[Move], Fit] | None:
        """The moves, and the rules under which they fit."""
        strict = Fit(self._field, self._footprint, self._margin)
        at_start, at_goal = strict.clearance(np.array([start, goal])).tolist()
        if at_goal < _LEAST_GOAL_CLEARANCE:
            return None
        floors = [at_start - _START_ALLOWANCE]
        if _START_ALLOWANCE < floors[0] < self._margin:
            floors.append(at_start * _DESPERATE_SHARE)
        for floor in floors:
            allowances = (Allowance(start, floor), Allowance(goal, at_goal - _START_ALLOWANCE))
            fit = Fit(self._field, self._footprint, self._margin, allowances)
            if (moves := self._plan(fit, start, goal)) is not None:
                return moves, fit
        return None

    def _plan(self, fit: Fit, start: Pose, goal: Pose) -> list[Move] | None:
        if start.distance_to(goal) < _SHORT_HOP:
            moves = direct_moves(fit, start, End(*goal))
            if moves is not None:
                return moves
        # The coarse grid is four times as fast, but can miss a gap that the robot just fits.
        is_large = fit.field.values.size * fit.field.resolution**2 > _LARGE_AREA
        for cell in (COARSE, FINE) if is_large else (FINE,):
            grid = GridSearch(fit, self._preferred, start, goal, self._along, cell)
            if (moves := self._search(fit, grid, start, goal)) is not None:
                return moves
        return None

    def _search(self, fit: Fit, grid: GridSearch, start: Pose, goal: Pose) -> list[Move] | None:
        for _ in range(_GAPS_TO_TRY):
            path = grid.path()
            if path is None:
                return None
            found = _moves_along(fit, grid, path, start, goal)
            if isinstance(found, list):
                return _merge(fit, grid, start, found, goal.yaw)
            if min(found.distance_to(start), found.distance_to(goal)) < fit.footprint.radius:
                return None  # the trouble is at an end, and no other way avoids it
            grid.close_gap(found.x, found.y)
        return None


def _moves_along(
    fit: Fit, grid: GridSearch, path: Floats, start: Pose, goal: Pose
) -> list[Move] | Pose:
    """The moves, or the narrowest place of a stretch that cannot be passed."""
    clearance = fit.field.at(path)
    is_open = clearance >= fit.spin_clearance + _OPEN_EXTRA
    last = len(path) - 1

    def end_at(index: int) -> End:
        if is_open[index]:
            return End(*path[index].tolist())
        return End(*(start if index == 0 else goal))

    moves: list[Move] = []
    for in_open, links in itertools.groupby(range(last), lambda i: is_open[i] and is_open[i + 1]):
        indices = list(links)
        first, final = indices[0], indices[-1] + 1
        if in_open:
            moves += _straighten(fit, grid, path[first : final + 1])
            continue
        manoeuvre = find_manoeuvre(fit, end_at(first), end_at(final), grid.cost_to_go)
        if manoeuvre is None:
            return Pose(*path[first + clearance[first : final + 1].argmin()].tolist())
        moves += manoeuvre
    return moves


def _straighten(fit: Fit, grid: GridSearch, path: Floats) -> list[Move]:
    """Few lines that cost no more than the cells of `path`, split as Douglas and Peucker do."""
    costs = grid.costs_along(path)
    moves, pending = [], [(0, len(path) - 1)]
    while pending:
        first, last = pending.pop()
        cost, clearance = grid.line_cost(path[first], path[last])
        good = clearance >= fit.spin_clearance and cost <= costs[last] - costs[first] + 0.01
        if good or last - first == 1:
            moves.append(Move(*path[last].tolist()))
        else:
            dx, dy = path[last] - path[first]
            aside = np.abs((path[first + 1 : last] - path[first]) @ (dy, -dx))
            split = first + 1 + int(aside.argmax())
            pending += [(split, last), (first, split)]
    return moves


def _merge(fit: Fit, grid: GridSearch, start: Pose, moves: list[Move], yaw: float) -> list[Move]:
    """Drop each corner that the robot can cut at no real cost."""
    merged: list[Move] = []
    for index, move in enumerate(moves[:-1]):
        following = moves[index + 1]
        here, corner, there = (np.array(point[:2]) for point in (start, move, following))
        if np.array_equal(here, corner):
            continue
        if move.reverse == following.reverse and not np.allclose(here, there):
            around = grid.line_cost(here, corner)[0] + grid.line_cost(corner, there)[0]
            if grid.line_cost(here, there)[0] <= around + _CORNER_COST:
                end = following.end_pose(start)
                onward = moves[index + 2].end_pose(end).yaw if index + 2 < len(moves) else yaw
                if fit.allows(start, [following], onward):
                    continue
        merged.append(move)
        start = move.end_pose(start)
    return merged + moves[-1:]
