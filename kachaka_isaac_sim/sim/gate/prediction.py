"""How the robot will move on a leg, by the limits of its drive."""

import math
from typing import assert_never

import numpy as np

from kachaka_isaac_sim.collision.motion import Motion
from kachaka_isaac_sim.firmware.legs import Dock, Follow, Hold, Leg, Spin, Straight
from kachaka_isaac_sim.firmware.navigation.moves import approach_speed
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import Floats, Pose, clamp
from kachaka_isaac_sim.sim.simulation import Robot

_SHARES = (1 - np.cos(np.linspace(0, math.pi, 25))) / 2  # of a move, closer where speeds change
_SLOWEST = 1e-9  # m/s or rad/s


def predict(robot: Robot, leg: Leg, start: Pose, time: float) -> Motion:
    """In the world frame, for a leg that begins at that true pose and time."""
    config, drive = robot.base.config, robot.base.config.drive
    linear = drive.linear_acceleration, drive.linear_deceleration
    match leg:
        case Straight(distance, speed):
            speed = min(speed, robot.base.drive.top_speed)
            distance = clamp(distance, speed * config.commands.time_limit)
            times, poses = (
                _profile(abs(distance), speed, *linear),
                np.outer(_SHARES, Pose(distance)),
            )
        case Spin(angle):
            angle, rate = clamp(angle, math.tau), drive.angular_acceleration
            times = _profile(abs(angle), drive.max_angular_vel, rate, rate)
            poses = np.outer(_SHARES, Pose(yaw=angle))
        case Dock(target):
            times = _profile(target.distance_to(Pose()), config.docking.speed, *linear)
            poses = np.outer(_SHARES, target)
        case Hold():
            times, poses = _held(robot, leg)
        case Follow():
            times, poses = _followed(robot, leg)
            start = robot.base.localization.offset.inverse()
        case _:
            assert_never(leg)
    motion = Motion(times + time, poses).placed(start)
    return motion if len(times) > 1 else motion.then(motion)


def _profile(amount: float, top_speed: float, acceleration: float, braking: float) -> Floats:
    """The times at which `_SHARES` of a move from rest to rest are done."""
    done = amount * _SHARES
    closing = [approach_speed(left, braking) for left in (amount - done).tolist()]
    speeds = np.minimum(np.sqrt(2 * acceleration * done), closing).clip(_SLOWEST, top_speed)
    return np.concatenate(([0.0], np.cumsum(2 * np.diff(done) / (speeds[1:] + speeds[:-1]))))


def _held(robot: Robot, leg: Hold) -> tuple[Floats, Floats]:
    drive, clock = robot.base.drive, robot.base.clock
    left = clock.ticks_in(min(leg.seconds, robot.base.config.commands.time_limit))
    velocity, ticks, poses = (drive.linear, drive.angular), [0], [Pose()]
    while left or velocity != STILL:
        before, velocity = velocity, drive.ramp(velocity, leg[:2] if left else STILL)
        count = left if left and velocity == before and not velocity[1] else 1
        left -= min(left, count)
        distance, turn = (rate * count * clock.period for rate in velocity)
        yaw = poses[-1].yaw
        poses.append(
            poses[-1]._replace(yaw=yaw + turn / 2).ahead(distance)._replace(yaw=yaw + turn)
        )
        ticks.append(ticks[-1] + count)
    return np.array(ticks) * clock.period, np.array(poses)


def _followed(robot: Robot, leg: Follow) -> tuple[Floats, Floats]:
    """At full speed all the way, so the true times are later."""
    poses = np.column_stack((leg.poses[:, :2], np.unwrap(leg.poses[:, 2])))
    x, y, yaw = np.diff(poses, axis=0).T
    steps = np.maximum(
        np.hypot(x, y) / leg.speed_limit, abs(yaw) / robot.base.config.drive.max_angular_vel
    )
    return np.concatenate(([0.0], np.cumsum(steps))), poses
