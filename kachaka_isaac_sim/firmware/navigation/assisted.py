"""Nav2 drives wherever there is room, and the built-in navigator where there is none.

The built-in one goes by the robot's own scan matcher. A localiser outside may be off by more than
the room that a tight place leaves.
"""

import math
from collections.abc import Sequence

import numpy as np

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation import diagnosis, moves
from kachaka_isaac_sim.firmware.navigation.builtin import BuiltinNavigator
from kachaka_isaac_sim.firmware.navigation.journey import standing_by
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, Task
from kachaka_isaac_sim.firmware.navigation.remote import RemoteNavigator
from kachaka_isaac_sim.firmware.navigation.stages import length_of, past_the_trouble, stages_of
from kachaka_isaac_sim.firmware.navigation.wayfinder import Crowd, Way, Wayfinder
from kachaka_isaac_sim.geometry import Floats, Pose

_NEARLY_THERE = 0.3  # m within which the robot finishes a stage by itself
_PROGRESS = 0.1  # m along the route, between one give-up of Nav2 and the next


class AssistedNavigator:
    def __init__(self, robot: MobileBase, remote: RemoteNavigator) -> None:
        self._robot, self._remote, self._own = robot, remote, BuiltinNavigator(robot)
        self.route = self._own.route  # of its own moves: Nav2 publishes its plan itself

    def reset(self) -> None:
        self._own.reset()

    def preview(self, start: Pose, goals: Sequence[Goal], shelf: str) -> tuple[Goal, Floats] | None:
        return None

    def check_way(self, start: Pose, goals: Sequence[Goal], shelf: str) -> Task[None]:
        start = self._robot.localization.on_own_map(start)
        return self._own.check_way(start, list(self._targets(goals)), shelf)

    def straight_on(self, distance: float, move: Task[None]) -> Task[None]:
        return move

    def obstacles(self) -> Floats:
        localization = self._robot.localization
        near = self._robot.surroundings.points(localization.local_pose)
        return localization.pose.points_to_parent(near)

    def go_to(self, goals: Sequence[Goal]) -> Task[Goal]:
        yield from moves.stop(self._robot)
        targets, left = self._targets(goals), math.inf
        way, finder = yield from self._plan(list(targets))
        goal = targets[way.goal]
        while gave_up := (yield from self._drive(way, finder, goal)):
            left = yield from self._help_out(goal, gave_up, left)
            way, finder = yield from self._plan(list(self._targets([goal])))
        return goal

    def _targets(self, goals: Sequence[Goal]) -> dict[Goal, Goal]:
        """Each goal on the robot's own map: where the localiser puts it, or else as it was taught.

        So the localiser's error shows in where the robot stops, but cannot put a goal in a wall.
        """
        convert = self._robot.localization.on_own_map
        return {
            goal._replace(pose=pose): goal
            for goal in goals
            for pose in (convert(goal.pose), goal.pose)
        }

    def _plan(self, goals: Sequence[Goal]) -> Task[tuple[Way, Wayfinder]]:
        robot, start = self._robot, self._robot.localization.own_pose
        finder = Wayfinder(robot, robot.carried, [start, *(goal.pose for goal in goals)])
        if not (way := (yield from standing_by(finder.find(start, goals, Crowd())))):
            raise (yield from standing_by(diagnosis.ruled_out(robot, finder, start, goals)))
        return way, finder

    def _drive(self, way: Way, finder: Wayfinder, goal: Goal) -> Task[RobotError | None]:
        """Returns Nav2's error, if it gave up on the way."""
        localization = self._robot.localization
        *stages, last = stages_of(way.route, finder.fit(localization.own_pose, Crowd()))
        for stage in stages:
            if stage.is_tight:
                yield from self._move([Goal(stage.end, under_shelf=True)])
            elif gave_up := (yield from self._hand_over(stage.end)):
                return gave_up
        if not last.is_tight and (gave_up := (yield from self._hand_over(goal.pose))):
            return gave_up
        yield from self._move(list(self._targets([goal])))
        return None

    def _hand_over(self, end: Pose) -> Task[RobotError | None]:
        gave_up = None
        try:
            yield from self._remote.go_to(end)
        except RobotError as error:
            if error.code is not ErrorCode.UNREACHABLE:
                raise
            gave_up = error
        yield from moves.stop(self._robot)
        miss = self._robot.localization.pose.distance_to(end)
        if miss <= _NEARLY_THERE:
            return None
        return gave_up or RobotError(
            ErrorCode.UNREACHABLE, f"Nav2 stopped {miss:.2f} m from the goal"
        )

    def _help_out(self, goal: Goal, gave_up: RobotError, left_before: float) -> Task[float]:
        """Drives past what stopped Nav2, if that is near. Returns the metres that were left."""
        way, finder = yield from self._plan(list(self._targets([goal])))
        here, left = self._robot.localization.own_pose, length_of(way.route)
        beyond = past_the_trouble(way.route, finder.fit(here, self._in_sight()))
        if beyond is None or left > left_before - _PROGRESS:
            raise gave_up
        try:
            yield from self._move([Goal(beyond, under_shelf=True)])
        except RobotError as error:
            raise RobotError(error.code, f"{error.detail}. {gave_up.detail}", error.place) from None
        return left

    def _move(self, goals: Sequence[Goal]) -> Task[None]:
        with self._robot.localization.by_itself():
            yield from self._own.go_to(goals)

    def _in_sight(self) -> Crowd:
        robot = self._robot
        near = robot.surroundings.points(robot.localization.local_pose)
        points = np.concatenate((near, robot.lidar.scan.value.points))
        return Crowd(robot.localization.own_pose.points_to_parent(points))
