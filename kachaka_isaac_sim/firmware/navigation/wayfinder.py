"""Finds a route to the best of some goals, under ever looser rules until one fits."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.effort import Effort, Search
from kachaka_isaac_sim.firmware.navigation.fit import Fit, Move
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.firmware.navigation.grid_search import Leanings
from kachaka_isaac_sim.firmware.navigation.known_map import KnownMap
from kachaka_isaac_sim.firmware.navigation.navigator import Goal
from kachaka_isaac_sim.firmware.navigation.planner import Planner
from kachaka_isaac_sim.firmware.navigation.route import Route, shape_route
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose
from kachaka_isaac_sim.scene.maps.occupancy import Outline

_SQUEEZE = 0.5  # of the margin, which is enough where no way has it all
_CELLS_PER_WORK = 40  # of a field that is copied and drawn on, for one of a grid search


class Crowd(NamedTuple):
    """What is in the way besides the map and the parked shelves."""

    seen: Floats = NO_POINTS
    robots: Sequence[Outline] = ()
    traffic: Floats = NO_POINTS  # points that are better avoided


class Way(NamedTuple):
    goal: Goal
    route: Route


class Wayfinder:
    """For one journey, with the shelf `carried` or none."""

    def __init__(self, robot: MobileBase, carried: str, ends: Sequence[Pose]) -> None:
        self._config, self.carried = robot.config.navigation, carried
        self.map = KnownMap(robot, ends)
        self.footprint = robot_footprint(robot.config, bool(carried))
        self.least_margin = _SQUEEZE * self._config.margin
        self.stuck_at: Pose | None = None  # the gap at which the last plan failed, if at one

    def field(self, start: Pose, crowd: Crowd, under_shelves: bool = False) -> ClearanceField:
        """`under_shelves`: the robot may pass under any, and not only leave one."""
        known = self.map
        if under_shelves:
            opened = known.parked(self.carried)
        else:
            opened = [] if self.carried else known.shelves_over(self.footprint, start, "")
        field = known.field(self.carried, opened)
        if len(crowd.seen) or crowd.robots:
            return field.with_obstacles(crowd.robots, crowd.seen, known.reach)
        return field

    def fit(self, start: Pose, crowd: Crowd) -> Fit:
        return Fit(self.field(start, crowd), self.footprint, self._config.margin)

    def find(self, start: Pose, goals: Sequence[Goal], crowd: Crowd) -> Search[Way | None]:
        leanings = Leanings(self._config.preferred_clearance, traffic=crowd.traffic)
        # Each has its own effort, so that a vain search around shelves leaves some for one under.
        attempts = [(goals, False, Effort()), (self._goals_under_shelves(goals), True, Effort())]
        while attempts := [each for each in attempts if each[0] and not each[2].is_spent]:
            self.stuck_at = None
            for wanted, under_shelves, effort in attempts:
                field = self.field(start, crowd, under_shelves)
                if way := (yield from self._first(start, wanted, field, leanings, effort)):
                    return way
            if not self.map.widen():
                break
        return None

    def detour(
        self, start: Pose, goal: Goal, crowd: Crowd, along: Floats, lead: float = 0.0
    ) -> Search[Way | None]:
        """A way close to an earlier route's points, which first goes straight on for `lead`."""
        leanings = Leanings(self._config.preferred_clearance, along, crowd.traffic)
        field, ahead = self.field(start, crowd), start.ahead(lead)
        leading = [Move(ahead.x, ahead.y)] if lead else []
        margin = self._config.margin
        if lead and Fit(field, self.footprint, margin).along(start, leading, None)[1] < 0:
            return None
        plan = yield from Planner(field, self.footprint, margin, leanings, Effort()).plan(
            ahead, goal.pose
        )
        return plan and Way(goal, shape_route(plan[1], start, leading + plan[0], goal.pose.yaw))

    def _first(
        self,
        start: Pose,
        goals: Sequence[Goal],
        field: ClearanceField,
        leanings: Leanings,
        effort: Effort,
    ) -> Search[Way | None]:
        yield from effort.spend(field.values.size // _CELLS_PER_WORK)
        for margin in (self._config.margin, self.least_margin):
            within = math.inf  # m from the start
            for goal in goals:
                if effort.is_spent or start.distance_to(goal.pose) > within:
                    continue
                planner = Planner(field, self.footprint, margin, leanings, effort)
                plan = yield from planner.plan(start, goal.pose, margin == self.least_margin)
                if plan:
                    return Way(goal, shape_route(plan[1], start, plan[0], goal.pose.yaw))
                self.stuck_at = planner.stuck_at or self.stuck_at
                within = min(within, planner.range)
        return None

    def _goals_under_shelves(self, goals: Sequence[Goal]) -> list[Goal]:
        """Those that are worth a way under parked shelves."""
        known = self.map
        if self.carried or not known.parked(""):
            return []
        return [
            goal
            for goal in goals
            if goal.under_shelf or not known.shelves_over(self.footprint, goal.pose, "")
        ]
