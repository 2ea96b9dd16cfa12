"""Nav2 drives wherever there is room, and the built-in navigator where there is none.

The built-in one goes by the robot's own scan matcher. A localiser outside may be off by more than
the room that a tight place leaves.
"""

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation import diagnosis, moves
from kachaka_isaac_sim.firmware.navigation.builtin import BuiltinNavigator
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.firmware.navigation.journey import standing_by
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, Task
from kachaka_isaac_sim.firmware.navigation.remote import RemoteNavigator
from kachaka_isaac_sim.firmware.navigation.stages import length_of, stages_of, way_past
from kachaka_isaac_sim.firmware.navigation.wayfinder import Crowd, Way, Wayfinder
from kachaka_isaac_sim.geometry import Floats, Pose

_NEARLY_THERE = 0.4  # m within which the robot finishes a stage by itself
_PROGRESS = 0.1  # m along the route, between one give-up of Nav2 and the next
_GOAL_IN_VIEW = 1.5  # m within which a scan shows whether there is room at the goal
_OWN_SHELF = 0.05  # m beyond the footprint, within which a scan's points are the towed shelf's

_Aims = Callable[[Goal], list[Goal]]  # at which to stop for a goal on open floor, the best first

_log = logging.getLogger(__name__)


class AssistedNavigator:
    def __init__(self, robot: MobileBase, remote: RemoteNavigator) -> None:
        self._robot, self._remote, self._own = robot, remote, BuiltinNavigator(robot)
        self.route = self._own.route  # of its own moves: Nav2 publishes its plan itself

    def reset(self) -> None:
        self._own.reset()

    def preview(self, start: Pose, goals: Sequence[Goal], shelf: str) -> tuple[Goal, Floats] | None:
        return None

    def check_way(self, start: Pose, goals: Sequence[Goal], shelf: str) -> Task[None]:
        return self._own.check_way(start, goals, shelf)

    def straight_on(self, distance: float, move: Task[None]) -> Task[None]:
        return move

    def obstacles(self) -> Floats:
        localization = self._robot.localization
        near = self._robot.surroundings.points(localization.local_pose)
        return localization.pose.points_to_parent(near)

    def go_to(self, goals: Sequence[Goal]) -> Task[Goal]:
        return self._travel(goals, lambda goal: [goal])

    def arrive(self, goals: Sequence[Goal]) -> Task[Goal]:
        return self._travel(goals, lambda goal: [self._as_localised(goal), goal])

    def _travel(self, goals: Sequence[Goal], aims: _Aims) -> Task[Goal]:
        yield from moves.stop(self._robot)
        way, finder = yield from self._plan(goals)
        left = math.inf  # m of the route, when Nav2 last got the goal back
        while gave_up := (yield from self._drive(way, finder, aims)):
            left = yield from self._help_out(way.goal, gave_up, left)
            way, finder = yield from self._plan([way.goal])
        return way.goal

    def _plan(self, goals: Sequence[Goal]) -> Task[tuple[Way, Wayfinder]]:
        robot, start = self._robot, self._robot.localization.pose
        finder = Wayfinder(robot, robot.carried, [start, *(goal.pose for goal in goals)])
        if not (way := (yield from standing_by(finder.find(start, goals, Crowd())))):
            raise (yield from standing_by(diagnosis.ruled_out(robot, finder, start, goals)))
        return way, finder

    def _drive(self, way: Way, finder: Wayfinder, aims: _Aims) -> Task[RobotError | None]:
        """Returns Nav2's error, if it gave up on the way."""
        if length_of(way.route) <= _NEARLY_THERE:
            yield from self._own.go_to(aims(way.goal))
            return None
        *stages, last = stages_of(way.route, finder.fit(self._robot.localization.pose, Crowd()))
        gave_up = None
        for stage in stages:
            if stage.is_tight:
                yield from self._take_over([Goal(stage.end, under_shelf=True)], gave_up)
                continue
            gave_up = yield from self._hand_over(stage.end, is_goal=False)
            if gave_up and self._miss(stage.end) > _NEARLY_THERE:
                return gave_up
        if last.is_tight:
            yield from self._take_over([way.goal], gave_up)
            return None
        gave_up = yield from self._hand_over(way.goal.pose, is_goal=True)
        if gave_up and self._miss(way.goal.pose) > _NEARLY_THERE:
            return gave_up
        yield from self._take_over(aims(way.goal), gave_up)
        return None

    def _take_over(self, goals: Sequence[Goal], gave_up: RobotError | None) -> Task[None]:
        """If the robot fails where Nav2 has given up, the error has the reasons of both."""
        try:
            yield from self._own.go_to(goals)
        except RobotError as error:
            if not gave_up:
                raise
            raise RobotError(error.code, f"{error.detail}. {gave_up.detail}", error.place) from None

    def _as_localised(self, goal: Goal) -> Goal:
        """Where the robot must stop for the localiser outside to report it at the goal."""
        localization = self._robot.localization
        rest = goal.pose.relative_to(localization.belief.value.pose)
        return goal._replace(pose=localization.pose.compose(rest))

    def _hand_over(self, end: Pose, is_goal: bool) -> Task[RobotError | None]:
        """Returns Nav2's error. There is none if the robot has taken the goal back."""
        gave_up, is_taken_back = None, False
        try:
            with closing(self._remote.go_to(end)) as drive:
                for velocity in drive:
                    # Nav2 would circle what stands on the goal, and then try each recovery.
                    if is_taken_back := is_goal and self._sees_no_room_at(end):
                        break
                    yield velocity
        except RobotError as error:
            if error.code is not ErrorCode.UNREACHABLE:
                raise
            gave_up = error
        yield from moves.stop(self._robot)
        if gave_up or is_taken_back or (miss := self._miss(end)) <= _NEARLY_THERE:
            return gave_up
        return RobotError(ErrorCode.UNREACHABLE, f"Nav2 stopped {miss:.2f} m from the goal")

    def _miss(self, end: Pose) -> float:
        return self._robot.localization.belief.value.pose.distance_to(end)

    def _sees_no_room_at(self, goal: Pose) -> bool:
        """To turn on the spot. An older scan does not count: it was taken from another pose."""
        robot = self._robot
        scan, here = robot.lidar.latest, robot.localization.pose
        if scan.time != robot.clock.time or here.distance_to(goal) > _GOAL_IN_VIEW:
            return False
        footprint = robot_footprint(robot.config, robot.towing)
        apart = np.hypot(*(here.points_to_parent(scan.points) - goal[:2]).T)
        is_other = footprint.distance_to(scan.points) > _OWN_SHELF
        return bool((is_other & (apart < footprint.radius)).any())

    def _help_out(self, goal: Goal, gave_up: RobotError, left_before: float) -> Task[float]:
        """Drives past what stopped Nav2. Returns the metres that are then left."""
        way, finder = yield from self._plan([goal])
        here, gained = self._robot.localization.pose, left_before - length_of(way.route)
        end, left, is_cramped = way_past(way.route, finder.fit(here, self._in_sight()))
        if left > left_before - _PROGRESS or (gained < _PROGRESS and not is_cramped):
            raise gave_up
        _log.info("%s. The robot drives on to (%.2f, %.2f) by itself", gave_up.detail, *end[:2])
        yield from self._take_over([Goal(end, under_shelf=True)], gave_up)
        return left

    def _in_sight(self) -> Crowd:
        robot = self._robot
        scanned = robot.localization.pose.points_to_parent(robot.lidar.latest.points)
        return Crowd(np.concatenate((self.obstacles(), scanned)))
