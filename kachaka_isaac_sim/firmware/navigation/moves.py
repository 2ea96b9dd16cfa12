"""Moves that need no map: stop, wait, turn in place, and drive along a line."""

import math
from collections.abc import Callable

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation.navigator import Task
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import Pose, wrap_angle

DISTANCE_TOLERANCE = 0.003  # m
ANGLE_TOLERANCE = 0.004  # rad

_SETTLING_RATE = 6.0  # 1/s: the last of a move shrinks at this rate
_BRAKING_SHARE = 0.6  # of the drive's deceleration; the rest is for corrections
_SETTLING_LIMIT = 1.0  # s: a robot that is being pushed never comes to rest
_STALL_TIME = 2.0  # s
_STALL_SHARE = 0.1  # of the progress asked for


def approach_speed(remaining: float, deceleration: float) -> float:
    """The speed from which gentle braking ends exactly after `remaining`, with its sign."""
    braking = _BRAKING_SHARE * deceleration
    knee = braking / _SETTLING_RATE
    return math.copysign(math.sqrt(2 * braking * abs(remaining) + knee * knee) - knee, remaining)


def steering(speed: float, offset: float, heading_error: float) -> float:
    """The turn rate that brings the robot onto a line that it stands `offset` to the left of."""
    reach = max(0.14, 0.4 * abs(speed))  # m in which an error decays, critically damped
    return -(speed * offset / reach + 2 * abs(speed) * heading_error) / reach


class StallWatch:
    """Notices that the wheels turn but the robot stays, as against something below the scan."""

    def __init__(self, robot: MobileBase) -> None:
        self._clock = robot.clock
        self._asked, self._mark, self._due = 0.0, math.inf, 0

    def check(self, remaining: float, speed: float) -> None:
        """`speed` is what the wheels are told; `remaining` shrinks with progress."""
        self._asked += abs(speed) * self._clock.period
        if self._clock.tick >= self._due:
            lost = self._asked > 0.1 and self._mark - abs(remaining) < _STALL_SHARE * self._asked
            if lost:
                raise RobotError(ErrorCode.BLOCKED, "the wheels turn but the robot does not move")
            self._asked, self._mark = 0.0, abs(remaining)
            self._due = self._clock.deadline(_STALL_TIME)


class HoldWatch:
    """Fails a move that the front stop, or an edge, has held for too long."""

    def __init__(self, robot: MobileBase) -> None:
        self._drive = robot.drive
        self._allowed = robot.clock.ticks_in(robot.config.commands.blocked_timeout)
        self._robot, self._held = robot, 0

    def check(self, wanted_speed: float) -> None:
        self._held = self._held + 1 if wanted_speed > 0 and self._drive.forward_limit == 0 else 0
        if self._held > self._allowed:
            robot = self._robot
            if robot.safety.over_edge:
                raise RobotError(ErrorCode.BLOCKED, "a step is ahead")
            away = robot.config.body.front + robot.front_stop.clearance
            raise RobotError(ErrorCode.BLOCKED, place=robot.localization.pose.ahead(away)[:2])


def wait(robot: MobileBase, seconds: float) -> Task[None]:
    for _ in range(robot.clock.ticks_in(seconds)):
        yield STILL


def await_scan(robot: MobileBase) -> Task[None]:
    while robot.lidar.latest.time != robot.clock.time:
        yield STILL


def stop(robot: MobileBase) -> Task[None]:
    while robot.drive.linear or robot.drive.angular:
        yield STILL
    deadline = robot.clock.deadline(_SETTLING_LIMIT)
    while not robot.at_rest and robot.clock.tick < deadline:
        yield STILL


def turn(
    robot: MobileBase, angle: float, top_rate: float, tolerance: float = ANGLE_TOLERANCE
) -> Task[None]:
    """Turn by `angle`, which may be many turns. The robot is still creeping at the end."""
    braking, stall = robot.config.drive.angular_acceleration, StallWatch(robot)
    yaw = robot.localization.local_pose.yaw
    while abs(angle) > tolerance or robot.drive.turning > 2 * _SETTLING_RATE * tolerance:
        stall.check(angle, robot.drive.angular)
        yield 0.0, max(-top_rate, min(approach_speed(angle, braking), top_rate))
        before, yaw = yaw, robot.localization.local_pose.yaw
        angle -= wrap_angle(yaw - before)


def drive_onto(robot: MobileBase, target: Callable[[], Pose], top_speed: float) -> Task[None]:
    """Drive forward or back along the axis of a pose in the local frame, and stop on it."""
    braking = robot.config.drive.linear_deceleration
    stall, hold = StallWatch(robot), HoldWatch(robot)
    while True:
        along, offset, heading_error = robot.localization.local_pose.relative_to(target())
        if abs(along) <= DISTANCE_TOLERANCE:
            break
        wanted = max(-top_speed, min(approach_speed(-along, braking), top_speed))
        speed = robot.drive.next_speed(wanted)
        hold.check(wanted)
        stall.check(along, speed)
        yield wanted, steering(speed, offset, heading_error)
    yield from stop(robot)


def drive_straight(robot: MobileBase, distance: float, top_speed: float) -> Task[None]:
    target = robot.localization.local_pose.ahead(distance)
    yield from drive_onto(robot, lambda: target, top_speed)
