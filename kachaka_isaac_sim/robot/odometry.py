"""Dead reckoning: from the wheels alone, and from the wheels fused with the gyroscope."""

import math
from typing import NamedTuple

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.engine import ChassisState
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Pose, covariance, wrap_angle
from kachaka_isaac_sim.robot.clock import Clock
from kachaka_isaac_sim.robot.noise import NoiseStream

ODOMETRY_COVARIANCE = covariance((0.01,) * 6)  # nominal: filters refuse a matrix of zeros
_STANDING = 1e-6  # m of wheel travel in a period


class OdometryReading(NamedTuple):
    time: float
    pose: Pose  # in the odometry frame, which starts at the spawn pose
    linear: float  # m/s
    angular: float  # rad/s


class Odometry:
    def __init__(
        self, config: Config, clock: Clock, noise: NoiseStream, truth: ChassisState
    ) -> None:
        self._clock, self._noise, self._previous = clock, noise, truth
        self._track, self._slip = config.body.wheel_track, config.odometry.slip_noise
        self._gyro_noise = config.imu.gyro_noise
        self._left_radius, self._right_radius = (
            config.body.wheel_radius * (1 + config.odometry.wheel_scale_error * noise.next())
            for _ in range(2)
        )
        self.wheel = Feed(OdometryReading(0.0, Pose(), 0.0, 0.0))
        self.fused = Feed(self.wheel.value)

    def sense(self, truth: ChassisState, gyro_bias: float) -> None:
        angles, before, draw = truth.wheel_angles, self._previous.wheel_angles, self._noise.next
        left = (angles[0] - before[0]) * self._left_radius * (1 + self._slip * draw())
        right = (angles[1] - before[1]) * self._right_radius * (1 + self._slip * draw())
        turn = wrap_angle(truth.pose.yaw - self._previous.pose.yaw)
        if abs(left) + abs(right) > _STANDING:  # the fusion trusts still wheels over the gyroscope
            turn += (gyro_bias + self._gyro_noise * draw()) * self._clock.period
        self._integrate(self.wheel, (left + right) / 2, (right - left) / self._track)
        self._integrate(self.fused, (left + right) / 2, turn)
        self._previous = truth

    def jump(self, truth: ChassisState, restart_at: Pose | None) -> None:
        """The robot was moved by decree. See that as an exact move, or start again."""
        move = truth.pose.relative_to(self._previous.pose)
        for feed in (self.wheel, self.fused):
            pose = restart_at or feed.value.pose.compose(move)
            feed.publish(OdometryReading(self._clock.time, pose, 0.0, 0.0))
        self._previous = truth

    def _integrate(self, feed: Feed[OdometryReading], distance: float, turn: float) -> None:
        x, y, yaw = feed.value.pose
        midway, clock = yaw + turn / 2, self._clock
        pose = Pose(
            x + distance * math.cos(midway), y + distance * math.sin(midway), wrap_angle(yaw + turn)
        )
        feed.publish(OdometryReading(clock.time, pose, distance * clock.rate, turn * clock.rate))
