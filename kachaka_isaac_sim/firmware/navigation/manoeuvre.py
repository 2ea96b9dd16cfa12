"""Finds a way through a tight spot, where the footprint cannot turn freely.

An A* search over short moves forward and back and small turns in place.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.firmware.navigation.footprint import ROOMY, STEP, Fit, Move
from kachaka_isaac_sim.geometry import Pose, wrap_angle

_STRIDE = 2 * STEP  # m
_FINE_TURN = math.pi / 64  # rad
_TURN = 4 * _FINE_TURN
_REVERSE_COST = 2.0  # times the distance: there is no LiDAR behind
_TURN_COST = 0.25  # m for each radian
_CRAMPED_COST = 3.0  # times more at no clearance
_GREED = 2.0  # weight of the heuristic
_BUDGET = 5000  # expansions
_SHOT_EVERY = 12  # expansions
_RUN_UP = 0.3  # m along the goal's axis from which to try a straight entry
_SAME_POINT = 0.004  # m


class End(NamedTuple):
    """An end of a manoeuvre. In the open any heading will do, and `yaw` is None."""

    x: float
    y: float
    yaw: float | None = None


class _Node(NamedTuple):
    pose: Pose
    cost: float
    parent: "_Node | None"
    reverse: bool  # how the robot drives between the parent and this node


def direct_moves(fit: Fit, start: Pose, goal: End) -> list[Move] | None:
    """The cheapest of a few obvious ways that fits, if any does."""
    for moves in sorted(_obvious_ways(start, goal), key=lambda way: _cost(start, way, goal.yaw)):
        if fit.allows(start, moves, goal.yaw):
            return moves
    return None


def find_manoeuvre(
    fit: Fit, start: End, goal: End, cost_to_go: Callable[[float, float], float]
) -> list[Move] | None:
    """`cost_to_go` falls along the way from `start` to `goal`, and guides the search."""
    if start.yaw is not None:
        return _Search(fit, Pose(start.x, start.y, start.yaw), goal, cost_to_go, 1).run()
    if goal.yaw is None:
        heading = math.atan2(goal.y - start.y, goal.x - start.x)
        return _Search(fit, Pose(start.x, start.y, heading), goal, cost_to_go, 1).run()
    # A search rarely hits a pose, but easily leaves one: so run it from the goal, back in time.
    return _Search(fit, Pose(goal.x, goal.y, goal.yaw), start, cost_to_go, -1).run()


def _obvious_ways(start: Pose, goal: End) -> Iterator[list[Move]]:
    if math.hypot(goal.x - start.x, goal.y - start.y) < _SAME_POINT:
        yield []
        return
    for reverse in (False, True):
        yield [Move(goal.x, goal.y, reverse)]
        if goal.yaw is not None:
            before = Pose(goal.x, goal.y, goal.yaw).ahead(_RUN_UP if reverse else -_RUN_UP)
            if before.distance_to(start) > _SAME_POINT:
                yield [Move(before.x, before.y), Move(goal.x, goal.y, reverse)]


def _cost(start: Pose, moves: list[Move], end_yaw: float | None) -> float:
    cost = 0.0
    for move in moves:
        end = move.end_pose(start)
        cost += start.distance_to(end) * (_REVERSE_COST if move.reverse else 1.0)
        cost += _TURN_COST * abs(wrap_angle(end.yaw - start.yaw))
        start = end
    return cost + (0.0 if end_yaw is None else _TURN_COST * abs(wrap_angle(end_yaw - start.yaw)))


class _Search:
    def __init__(
        self,
        fit: Fit,
        origin: Pose,
        target: End,
        cost_to_go: Callable[[float, float], float],
        time_direction: int,
    ) -> None:
        self._fit, self._origin, self._target = fit, origin, target
        self._cost_to_go, self._time_direction = cost_to_go, time_direction
        self._target_cost = cost_to_go(target.x, target.y)

    def run(self) -> list[Move] | None:
        order = itertools.count()
        frontier = [(0.0, next(order), _Node(self._origin, 0.0, None, False))]
        visited: set[tuple[int, int, int]] = set()
        nearest = math.inf
        while frontier and len(visited) < _BUDGET:
            node = heapq.heappop(frontier)[2]
            if (key := self._key(node.pose)) in visited:
                continue
            visited.add(key)
            estimate = self._estimate(node.pose)
            if estimate < nearest or len(visited) < _SHOT_EVERY or len(visited) % _SHOT_EVERY == 0:
                nearest = min(nearest, estimate)
                if (moves := self._finish(node)) is not None:
                    return moves
            for child in self._children(node):
                if self._key(child.pose) not in visited:
                    priority = child.cost + _GREED * self._estimate(child.pose)
                    heapq.heappush(frontier, (priority, next(order), child))
        return None

    def _key(self, pose: Pose) -> tuple[int, int, int]:
        heading = round((pose.yaw - self._origin.yaw) % math.tau / _FINE_TURN)
        return round(pose.x / STEP), round(pose.y / STEP), heading

    def _estimate(self, pose: Pose) -> float:
        straight = math.hypot(self._target.x - pose.x, self._target.y - pose.y)
        around = (self._cost_to_go(pose.x, pose.y) - self._target_cost) * self._time_direction
        return max(straight, around) if math.isfinite(around) else straight + 1.0

    def _children(self, node: _Node) -> Iterator[_Node]:
        x, y, yaw = node.pose
        # Each action is checked halfway and at its end.
        poses = [
            *(node.pose.ahead(way * _STRIDE * part) for way in (1, -1) for part in (0.5, 1)),
            *(Pose(x, y, yaw + way * _TURN * part) for way in (1, -1) for part in (0.5, 1)),
            *(Pose(x, y, yaw + way * _FINE_TURN) for way in (1, 1, -1, -1)),
        ]
        ahead_is_forward = self._time_direction > 0
        forward = [ahead_is_forward] * 2 + [not ahead_is_forward] * 2 + [False] * 8
        array = np.array(poses)
        clearance = self._fit.clearance(array)
        fits = (self._fit.slack(array, clearance, forward).reshape(-1, 2) >= 0).all(axis=1).tolist()
        for action, room in enumerate(clearance[1::2].tolist()):
            # Fine turns multiply the states, so they are tried only where a full one fails.
            if not fits[action] or (action >= 4 and fits[action - 2]):
                continue
            pose, reverse = poses[2 * action + 1], not forward[2 * action]
            if action < 2:
                effort = _STRIDE * (_REVERSE_COST if reverse else 1.0)
            else:
                effort = _TURN_COST * abs(pose.yaw - yaw)
            effort *= 1 + _CRAMPED_COST * max(1 - room / ROOMY, 0.0)
            yield _Node(pose, node.cost + effort, node, reverse)

    def _finish(self, node: _Node) -> list[Move] | None:
        """The whole manoeuvre, if an obvious way joins `node` and the target."""
        target, pose = self._target, node.pose
        steps = []  # from `node` back to the origin
        while node.parent is not None:
            if node.pose[:2] != node.parent.pose[:2]:
                steps.append((node.parent.pose, node.pose, node.reverse))
            node = node.parent
        if self._time_direction > 0:
            rest = direct_moves(self._fit, pose, target)
            searched = [Move(end.x, end.y, reverse) for _, end, reverse in reversed(steps)]
            return None if rest is None else searched + rest
        start = Pose(target.x, target.y, math.atan2(pose.y - target.y, pose.x - target.x))
        rest = direct_moves(self._fit, start, End(*pose))
        searched = [Move(end.x, end.y, reverse) for end, _, reverse in steps]
        return None if rest is None else rest + searched
