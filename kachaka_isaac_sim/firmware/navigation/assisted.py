"""Nav2 drives wherever there is room, and the built-in navigator where there is none.

The built-in one goes by the robot's own scan matcher. A localiser outside may be off by more than
the room that a tight place leaves.
"""

import logging
import math
from collections.abc import Callable, Sequence

import numpy as np

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation import diagnosis, moves
from kachaka_isaac_sim.firmware.navigation.builtin import BuiltinNavigator
from kachaka_isaac_sim.firmware.navigation.journey import standing_by
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, Task
from kachaka_isaac_sim.firmware.navigation.remote import RemoteNavigator
from kachaka_isaac_sim.firmware.navigation.stages import length_of, stages_of, way_past
from kachaka_isaac_sim.firmware.navigation.wayfinder import Crowd, Way, Wayfinder
from kachaka_isaac_sim.geometry import Floats, Pose

_NEARLY_THERE = 0.4  # m within which the robot finishes a stage by itself
_PROGRESS = 0.1  # m along the route, between one give-up of Nav2 and the next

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
        for stage in stages:
            if stage.is_tight:
                yield from self._own.go_to([Goal(stage.end, under_shelf=True)])
            elif gave_up := (yield from self._hand_over(stage.end)):
                return gave_up
        if last.is_tight:
            yield from self._own.go_to([way.goal])
        elif gave_up := (yield from self._hand_over(way.goal.pose)):
            return gave_up
        else:
            yield from self._own.go_to(aims(way.goal))
        return None

    def _as_localised(self, goal: Goal) -> Goal:
        """Where the robot must stop for the localiser outside to report it at the goal."""
        localization = self._robot.localization
        rest = goal.pose.relative_to(localization.belief.value.pose)
        return goal._replace(pose=localization.pose.compose(rest))

    def _hand_over(self, end: Pose) -> Task[RobotError | None]:
        gave_up = None
        try:
            yield from self._remote.go_to(end)
        except RobotError as error:
            if error.code is not ErrorCode.UNREACHABLE:
                raise
            gave_up = error
        yield from moves.stop(self._robot)
        miss = self._robot.localization.belief.value.pose.distance_to(end)
        if miss <= _NEARLY_THERE:
            return None
        return gave_up or RobotError(
            ErrorCode.UNREACHABLE, f"Nav2 stopped {miss:.2f} m from the goal"
        )

    def _help_out(self, goal: Goal, gave_up: RobotError, left_before: float) -> Task[float]:
        """Drives past what stopped Nav2. Returns the metres that are then left."""
        way, finder = yield from self._plan([goal])
        here, gained = self._robot.localization.pose, left_before - length_of(way.route)
        end, left, is_cramped = way_past(way.route, finder.fit(here, self._in_sight()))
        if left > left_before - _PROGRESS or (gained < _PROGRESS and not is_cramped):
            raise gave_up
        _log.info("%s. The robot drives on to (%.2f, %.2f) by itself", gave_up.detail, *end[:2])
        try:
            yield from self._own.go_to([Goal(end, under_shelf=True)])
        except RobotError as error:
            raise RobotError(error.code, f"{error.detail}. {gave_up.detail}", error.place) from None
        return left

    def _in_sight(self) -> Crowd:
        robot = self._robot
        scanned = robot.localization.pose.points_to_parent(robot.lidar.scan.value.points)
        return Crowd(np.concatenate((self.obstacles(), scanned)))
