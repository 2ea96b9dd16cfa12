"""A navigator in another process, such as Nav2. A front end carries the goals and the answers."""

import itertools
from typing import NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation.navigator import Task
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import Pose

_PROGRESS = 0.2  # m


class RemoteGoal(NamedTuple):
    number: int
    pose: Pose


class RemoteNavigator:
    def __init__(self, robot: MobileBase) -> None:
        self._robot, self._numbers = robot, itertools.count(1)
        self.goal: Feed[RemoteGoal | None] = Feed(None)  # None cancels
        self._answer: tuple[ErrorCode | None, str] | None = None

    def report(self, number: int, error: ErrorCode | None, reason: str) -> None:
        """How a goal ended. An answer for an earlier goal is ignored."""
        if self.goal.value and self.goal.value.number == number:
            self._answer = (error, reason)

    def go_to(self, goal: Pose) -> Task[None]:
        """Ends several centimetres off, and perhaps not yet at rest."""
        robot, self._answer = self._robot, None
        robot.remote_velocity.listen_again()
        self.goal.publish(RemoteGoal(next(self._numbers), goal))
        try:
            error, reason = yield from self._follow()
        finally:
            self.goal.publish(None)
            robot.remote_velocity.ignore_stragglers()
        if error:
            raise RobotError(error, reason)

    def _follow(self) -> Task[tuple[ErrorCode | None, str]]:
        robot, patience = self._robot, self._robot.config.nav2.patience
        top_speed = robot.drive.top_speed
        top_rate = robot.drive.turn_rate_at(top_speed)
        mark, deadline = robot.localization.local_pose, robot.clock.deadline(patience)
        while self._answer is None:
            if mark.distance_to(robot.localization.local_pose) > _PROGRESS:
                mark, deadline = robot.localization.local_pose, robot.clock.deadline(patience)
            elif robot.clock.tick > deadline:
                return ErrorCode.UNREACHABLE, f"Nav2 made no progress for {patience:g} s"
            linear, angular = robot.remote_velocity.value or STILL
            excess = max(abs(linear) / top_speed, abs(angular) / top_rate, 1.0)
            yield linear / excess, angular / excess  # in proportion, to keep to Nav2's curve
        return self._answer
