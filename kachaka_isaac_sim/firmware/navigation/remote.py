"""A navigator in another process, such as Nav2. A front end carries the goals and the answers."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint, robot_footprint
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, Task
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, clamp

_GOALS_TO_TRY = 4
_PROGRESS = 0.2  # m
_NEARLY_THERE = 0.3  # m within which the robot finishes the way by itself


class RemoteGoal(NamedTuple):
    number: int
    pose: Pose


class RemoteNavigator:
    def __init__(self, robot: MobileBase) -> None:
        self._robot, self._numbers = robot, itertools.count(1)
        self.goal: Feed[RemoteGoal | None] = Feed(None)  # None cancels
        self.route = Feed(NO_POINTS)  # the other process keeps its own
        self._answer: tuple[ErrorCode | None, str] | None = None

    def reset(self) -> None:
        """The obstacles are in the other process, whose front end hears of resets itself."""

    def preview(self, start: Pose, goals: Sequence[Goal], shelf: str) -> tuple[Goal, Floats] | None:
        return None

    def arrive(self, goals: Sequence[Goal]) -> Task[Goal]:
        return self.go_to(goals)

    def check_way(self, start: Pose, goals: Sequence[Goal], shelf: str) -> Task[None]:
        """The other process has the map."""
        yield from ()

    def straight_on(self, distance: float, move: Task[None]) -> Task[None]:
        return move

    def obstacles(self) -> Floats:
        localization = self._robot.localization
        near = self._robot.surroundings.points(localization.local_pose)
        return localization.pose.points_to_parent(near)

    def report(self, number: int, error: ErrorCode | None, reason: str) -> None:
        """How a goal ended. An answer for an earlier goal is ignored."""
        if self.goal.value and self.goal.value.number == number:
            self._answer = (error, reason)

    def go_to(self, goals: Sequence[Goal]) -> Task[Goal]:
        """Each goal can take long to fail, so only the best few are tried."""
        *first, last = goals[:_GOALS_TO_TRY]
        for goal in first:
            try:
                yield from self._go_to(goal.pose)
                return goal
            except RobotError as error:
                if error.code is not ErrorCode.UNREACHABLE:
                    raise
        yield from self._go_to(last.pose)
        return last

    def _go_to(self, goal: Pose) -> Task[None]:
        robot = self._robot
        yield from moves.stop(robot)
        self._answer = None
        robot.remote_velocity.listen_again()
        self.goal.publish(RemoteGoal(next(self._numbers), goal))
        try:
            error, reason = yield from self._follow(robot.drive.top_speed)
        finally:
            self.goal.publish(None)
            robot.remote_velocity.ignore_stragglers()
        if error:
            raise RobotError(error, reason)
        yield from moves.stop(robot)
        yield from self._finish(goal, robot_footprint(robot.config, robot.towing))

    def _follow(self, speed_limit: float) -> Task[tuple[ErrorCode | None, str]]:
        robot, patience = self._robot, self._robot.config.nav2.patience
        mark, deadline = robot.localization.local_pose, robot.clock.deadline(patience)
        while self._answer is None:
            if mark.distance_to(robot.localization.local_pose) > _PROGRESS:
                mark, deadline = robot.localization.local_pose, robot.clock.deadline(patience)
            elif robot.clock.tick > deadline:
                return ErrorCode.UNREACHABLE, f"Nav2 made no progress for {patience:g} s"
            linear, angular = robot.remote_velocity.value or STILL
            yield clamp(linear, speed_limit), angular
        return self._answer

    def _finish(self, goal: Pose, footprint: Footprint) -> Task[None]:
        """Nav2 stops several centimetres off, which is too far to dock from."""
        robot, config = self._robot, self._robot.config
        miss = robot.localization.pose.distance_to(goal)
        if miss > _NEARLY_THERE:
            raise RobotError(ErrorCode.UNREACHABLE, f"Nav2 stopped {miss:.2f} m from the goal")
        near = robot.surroundings.points(robot.localization.local_pose)
        if all(math.hypot(x, y) > footprint.radius + miss for x, y in near):
            target = robot.localization.local_pose.compose(
                goal.relative_to(robot.localization.pose)
            )
            yield from moves.step_onto(robot, target, config.navigation.position_tolerance)
