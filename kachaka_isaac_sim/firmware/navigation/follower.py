"""Drives a route."""

import itertools
import math

import numpy as np
import scipy

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.kernels import STEP
from kachaka_isaac_sim.firmware.navigation.navigator import Task
from kachaka_isaac_sim.firmware.navigation.route import Route, Run, Turn, poses_of
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import Floats, Pose, wrap_angle

_TURN_RATE_SHARE = 0.75  # that a bend may use; the rest is for corrections
_SLOWEST = 0.15  # m/s, with no clearance
_SPEED_PER_CLEARANCE = 4.5  # 1/s
_OVERDRAWN = -0.02  # m of clearance: straying slows the robot, but does not stop it
_CORNER = 0.25  # m by which a corner strays for each radian of heading
_BEND_SMOOTHING = 5  # samples, as the turn rate cannot jump where a line meets an arc
_OFF_ROUTE = 0.15  # m
_LOOSE_TURN = 0.02  # rad: the run that follows steers out the rest
_CRAMPED = 0.035  # m of clearance, with which it has no room to


class Follower:
    def __init__(self, robot: MobileBase, route: Route, speed_limit: float) -> None:
        self._robot, self._route, self.speed_limit = robot, route, speed_limit
        self._turn_rate = robot.drive.turn_rate_at(speed_limit)
        self._leg = self._sample = 0
        self._poses = poses_of(route)
        self._clearance = np.concatenate([leg.clearance for leg in route])
        self._firsts = [0, *itertools.accumulate(len(leg.poses) for leg in route)]  # of each leg
        self._barrier = len(self._poses)  # the first pose that it may not enter
        self.is_held, self._held_by = False, 0  # the second is the barrier that held it last

    @property
    def passed(self) -> int:
        """How many of the route's poses are behind it."""
        return self._firsts[self._leg] + self._sample

    def ahead(self) -> tuple[Floats, Floats]:
        """The poses still to come, and the clearance that each was planned with."""
        return self._poses[self.passed :], self._clearance[self.passed :]

    def hold_after(self, count: int | None) -> None:
        """Stop after that many of the poses ahead, and wait. None frees it."""
        self._barrier = len(self._poses) if count is None else self.passed + count

    def must_wait(self) -> bool:
        """Whether it is held, and the barrier as it now stands will go on holding it."""
        return self.is_held and self._barrier <= self._held_by

    def drive(self) -> Task[None]:
        """Fails with BLOCKED if the robot is held up or leaves the route."""
        for index, leg in enumerate(self._route):
            self._leg, self._sample = index, 0
            if isinstance(leg, Run):
                run = self._run(leg)
                yield from self._past_the_stop(run, leg.muted) if leg.muted else ()
                yield from run
            else:
                yield from self._turn(leg, last=index == len(self._route) - 1)
        yield from moves.stop(self._robot)

    def _past_the_stop(self, run: Task[None], poses: int) -> Task[None]:
        """The first part of a run."""
        with self._robot.front_stop.muted():
            for velocity in run:
                yield velocity
                if self._sample >= poses:
                    return

    def _turn(self, leg: Turn, last: bool) -> Task[None]:
        robot = self._robot
        while self._barrier < self._firsts[self._leg + 1]:
            self.is_held, self._held_by = True, self._firsts[self._leg + 1] - 1
            yield STILL
        self.is_held = False
        first_yaw, last_yaw = leg.poses[[0, -1], 2].tolist()
        angle = last_yaw - first_yaw + wrap_angle(first_yaw - robot.localization.pose.yaw)
        tolerance = moves.ANGLE_TOLERANCE if last or leg.clearance[-1] < _CRAMPED else _LOOSE_TURN
        if last or abs(angle) > tolerance:
            yield from moves.turn(robot, angle, self._turn_rate, tolerance)

    def _run(self, leg: Run) -> Task[None]:
        robot, way = self._robot, -1.0 if leg.reverse else 1.0
        braking = robot.config.drive.linear_deceleration
        steps = np.hypot(*np.diff(leg.poses[:, :2], axis=0).T)
        to_end = np.append(np.cumsum(steps[::-1])[::-1], 0.0)
        bends = self._bends(leg, to_end)
        speeds = self._speeds(leg, bends, to_end).tolist()
        poses = [Pose(*pose) for pose in leg.poses.tolist()]
        remainders, half_steps, turns = to_end.tolist(), (steps / 2).tolist(), bends.tolist()
        clearances = leg.clearance.tolist()
        stall, hold, last = moves.StallWatch(robot), moves.HoldWatch(robot), len(poses) - 1

        while True:
            at = self._sample
            along, offset, heading_error = robot.localization.pose.relative_to(poses[at])
            if abs(offset) > _OFF_ROUTE or abs(along) > _OFF_ROUTE or abs(heading_error) > 1.0:
                raise RobotError(ErrorCode.BLOCKED, "off the route")
            if at < last and way * along > half_steps[at]:
                self._sample += 1
                continue
            remaining = remainders[at] - way * along
            if remaining <= moves.DISTANCE_TOLERANCE:
                return
            soon = min(at + 1, last)
            stop_at = min(max(self._barrier - self._firsts[self._leg] - 1, 0), last)
            allowed = remaining - remainders[stop_at]
            self.is_held, self._held_by = stop_at < last and allowed < STEP, self._barrier
            speed_cap = 0.0 if self.is_held else moves.approach_speed(allowed, braking)
            heading_error -= turns[at] * way * along
            spare = clearances[soon] - abs(offset) - _CORNER * abs(heading_error)
            wanted = way * min(
                speeds[soon], speed_cap, _SLOWEST + _SPEED_PER_CLEARANCE * max(spare, _OVERDRAWN)
            )
            speed = robot.drive.next_speed(wanted)
            hold.check(wanted)
            stall.check(remaining, speed)
            yield wanted, abs(speed) * turns[soon] + moves.steering(speed, offset, heading_error)

    @staticmethod
    def _bends(leg: Run, to_end: Floats) -> Floats:
        """Radians turned for each metre driven."""
        exact = np.gradient(np.unwrap(leg.poses[:, 2]), -to_end)
        return np.asarray(scipy.ndimage.uniform_filter1d(exact, _BEND_SMOOTHING, mode="nearest"))

    def _speeds(self, leg: Run, bends: Floats, to_end: Floats) -> Floats:
        config = self._robot.config
        top = min(self.speed_limit, config.docking.speed if leg.reverse else math.inf)
        radius = 1 / np.maximum(np.abs(bends), 1e-3)
        # The turn rate changes by the square of the speed times this, which peaks in an S-bend.
        winding = np.maximum(np.abs(np.gradient(bends, -to_end)), 1e-3)
        limits = np.minimum.reduce(
            (
                np.sqrt(config.navigation.lateral_acceleration * radius),
                _TURN_RATE_SHARE * self._turn_rate * radius,
                np.sqrt(_TURN_RATE_SHARE * config.drive.angular_acceleration / winding),
                _SLOWEST + _SPEED_PER_CLEARANCE * np.maximum(leg.clearance, 0.0),
            )
        ).clip(max=top)
        if self._robot.memory.zones.slow:
            in_zones = self._robot.memory.zones.speeds_at(leg.poses[:, :2])
            limits = np.minimum(limits, scipy.ndimage.minimum_filter1d(in_zones, _BEND_SMOOTHING))
        # Brake in time for each slower place ahead: v² ≤ limit² + 2 a distance.
        gained = 2 * config.drive.linear_acceleration * to_end
        return np.asarray(np.sqrt(np.minimum.accumulate((limits**2 - gained)[::-1])[::-1] + gained))
