"""Plans straight moves and turns from one pose to another.

A search of the floor grid chooses the way. Where the footprint has room to spin, that way is
only straightened. Each stretch without such room is handed to the manoeuvre search.
"""

import itertools
import math

import numpy as np

from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.effort import Effort, Search
from kachaka_isaac_sim.firmware.navigation.fit import Allowance, Fit, Move
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint
from kachaka_isaac_sim.firmware.navigation.grid_search import COARSE, FINE, GridSearch, Leanings
from kachaka_isaac_sim.firmware.navigation.manoeuvre import End, Manoeuvres
from kachaka_isaac_sim.geometry import Floats, Pose

LEAST_GOAL_CLEARANCE = 0.01  # m

_SHORT_HOP = 0.4  # m within which the grid is not consulted first
_OPEN_EXTRA = 0.02  # m beyond the room to spin, so that lines between open cells have it too
_CORNER_COST = 0.1  # m of detour worth driving to save a corner
_LARGE_AREA = 100.0  # m²
_GAPS_TO_TRY = 6
_END_ALLOWANCE = 0.004  # m by which a cramped robot may get closer still
_ALONG_A_WALL = 0.3  # m that it takes to edge away from one, as each turn swings a corner nearer
_DESPERATE_SHARE = 0.4  # of its clearance that it keeps if there is no other way out or in
_SAFE = 0.04  # m: with a smaller margin, no shortcut may cost clearance
_AROUND = np.linspace(0, math.tau, 16, endpoint=False)
_NUDGES = 0.02 * np.column_stack((np.cos(_AROUND), np.sin(_AROUND), 0 * _AROUND))  # m


class Planner:
    def __init__(
        self,
        field: ClearanceField,
        footprint: Footprint,
        margin: float,
        leanings: Leanings,
        effort: Effort,
    ) -> None:
        self._strict, self._leanings, self._effort = Fit(field, footprint, margin), leanings, effort
        self.stuck_at: Pose | None = None  # the first gap that the footprint did not pass
        self.range = math.inf  # m from the start, if it has turned out to be shut in there

    def plan(
        self, start: Pose, goal: Pose, desperate: bool = False
    ) -> Search[tuple[list[Move], Fit] | None]:
        """The moves, and the rules under which they fit.

        `desperate`: a robot with little room at either end may give up much of it,
        may edge out past its front stop, and may stop just beside a goal that is too tight.
        """
        strict = self._strict
        if desperate and strict.clearance_at(goal) < LEAST_GOAL_CLEARANCE:
            beside = goal + _NUDGES
            goal = Pose(*beside[strict.clearance(beside).argmax()].tolist())
        at_start, at_goal = strict.clearance(np.array([start, goal])).tolist()
        if at_goal < LEAST_GOAL_CLEARANCE:
            return None
        reach = _ALONG_A_WALL if desperate else 0.0
        floors = [(at_start - _END_ALLOWANCE, at_goal - _END_ALLOWANCE)]
        if desperate:
            floors.append((_least_kept(at_start, 0.0), floors[0][1]))
            floors.append((floors[1][0], _least_kept(at_goal, LEAST_GOAL_CLEARANCE)))
        for from_start, to_goal in dict.fromkeys(floors):
            ends = Allowance(*start[:2], from_start, reach), Allowance(*goal[:2], to_goal, reach)
            fit = Fit(strict.field, strict.footprint, strict.margin, ends)
            if (moves := (yield from self._plan(fit, start, goal))) is not None:
                return moves, fit
        if desperate and fit.held_by_stop(np.array([start]))[0]:
            return (yield from self._escape(fit, start, goal))
        return None

    def _escape(self, fit: Fit, start: Pose, goal: Pose) -> Search[tuple[list[Move], Fit] | None]:
        """From so near a wall that the front stop forbids the way by which the robot backed in."""
        loose = Fit(fit.field, fit.footprint.without_stop_zone, fit.margin, fit.allowances)
        tight = Manoeuvres(loose, _SHORT_HOP, self._effort)
        if (lead := (yield from tight.with_open_floor(start, _open_clearance(fit), 1))) is None:
            return None
        moves = yield from self._plan(fit, lead[1], goal)
        self.range, fit.moves_past_stop = math.inf, len(lead[0])
        return None if moves is None else ([*lead[0], *moves], fit)

    def _plan(self, fit: Fit, start: Pose, goal: Pose) -> Search[list[Move] | None]:
        self.range = math.inf
        tight = Manoeuvres(fit, math.inf if fit.margin >= _SAFE else _SHORT_HOP, self._effort)
        if start.distance_to(goal) < _SHORT_HOP:
            moves = yield from tight.direct(start, goal)
            if moves is not None:
                return moves
        # The coarse grid is four times as fast, but can miss a gap that the robot just fits.
        is_large = fit.field.values.size * fit.field.resolution**2 > _LARGE_AREA
        for cell in (COARSE, FINE) if is_large else (FINE,):
            grid = GridSearch(fit, self._leanings, (start, goal), cell, self._effort)
            if (moves := (yield from self._search(fit, grid, tight, start, goal))) is not None:
                return _merge(fit, grid, start, moves, goal.yaw)
        return None

    def _search(
        self, fit: Fit, grid: GridSearch, tight: Manoeuvres, start: Pose, goal: Pose
    ) -> Search[list[Move] | None]:
        ends = [start, goal]
        leads: list[list[Move]] = [[], []]  # from the start to the first end, and from the second
        for _ in range(_GAPS_TO_TRY):
            path = yield from grid.path(*ends)
            if path is None:
                return None
            found = yield from _moves_along(fit, grid, tight, path, *ends)
            if isinstance(found, list):
                return [*leads[0], *found, *leads[1]]
            stretch = path[found]
            narrowest = Pose(*stretch[fit.field.at(stretch).argmin()].tolist())
            self.stuck_at = self.stuck_at or narrowest
            # At a tight end, the way out may not be the grid's. Take any, and plan from there.
            is_cramped = fit.field.at(stretch[[0, -1]]) < _open_clearance(fit)
            for side in np.flatnonzero(is_cramped).tolist():
                lead = yield from tight.with_open_floor(
                    ends[side], _open_clearance(fit), time=1 - 2 * side
                )
                if lead is None:
                    self.range = math.inf if side else tight.farthest + _SHORT_HOP
                    return None
                leads[side], ends[side] = lead
            if not is_cramped.any():
                grid.close_gap(narrowest.x, narrowest.y)
        return None


def _least_kept(clearance: float, never_below: float) -> float:
    """Near an end with that clearance. Edging to or from a wall swings a corner nearer to it."""
    usual = clearance - _END_ALLOWANCE
    if not 0 < usual < _SAFE:
        return usual
    return min(usual, max(clearance * _DESPERATE_SHARE, never_below))


def _open_clearance(fit: Fit) -> float:
    return fit.spin_clearance + _OPEN_EXTRA


def _moves_along(
    fit: Fit, grid: GridSearch, tight: Manoeuvres, path: Floats, start: Pose, goal: Pose
) -> Search[list[Move] | slice]:
    """The moves, or the stretch of `path` that cannot be passed."""
    is_open = (fit.field.at(path) >= _open_clearance(fit)).tolist()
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
        manoeuvre = yield from tight.between(end_at(first), end_at(final), grid.guide)
        if manoeuvre is None:
            return slice(first, final + 1)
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
    points = [start[:2], *(move[:2] for move in moves)]
    moves = [
        move for move, at in zip(moves, points, strict=False) if math.dist(move[:2], at) > 1e-6
    ]
    merged: list[Move] = []
    for index, (move, following) in enumerate(itertools.pairwise(moves)):
        here, corner, there = (np.array(point[:2]) for point in (start, move, following))
        if move.reverse == following.reverse and math.dist(here, there) > 1e-6:
            around = grid.line_cost(here, corner)[0] + grid.line_cost(corner, there)[0]
            if grid.line_cost(here, there)[0] <= around + _CORNER_COST:
                end = following.end_pose(start)
                onward = moves[index + 2].end_pose(end).yaw if index + 2 < len(moves) else yaw
                clearance, slack = fit.along(start, [following], onward)
                if slack >= 0 and (
                    clearance >= _SAFE
                    or clearance >= fit.along(start, [move, following], onward)[0] - 0.001
                ):
                    continue
        merged.append(move)
        start = move.end_pose(start)
    return merged + moves[-1:]
