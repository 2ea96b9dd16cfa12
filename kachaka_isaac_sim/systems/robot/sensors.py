"""The gyroscope and the accelerometer."""

import math
from typing import NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.sensors import ImuConfig
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Vector3
from kachaka_isaac_sim.noise import NoiseStream
from kachaka_isaac_sim.physics.engine import ChassisState

GRAVITY = 9.81  # m/s²


class ImuReading(NamedTuple):
    time: float
    yaw: float  # rad in the odometry frame
    angular_velocity: Vector3  # rad/s
    acceleration: Vector3  # m/s², +g upward at rest


class Imu:
    def __init__(
        self, config: ImuConfig, clock: Clock, noise: NoiseStream, truth: ChassisState
    ) -> None:
        self._config, self._clock, self._noise = config, clock, noise
        self._previous = truth
        self.yaw_rate_bias = config.gyro_bias * noise.next()
        self.reading = Feed(ImuReading(0.0, 0.0, (0.0, 0.0, 0.0), (0.0, 0.0, GRAVITY)))

    def sense(self, truth: ChassisState, yaw: float) -> None:
        roll_rate, pitch_rate, yaw_rate = truth.angular_velocity
        ax, ay, az = self._acceleration(truth)
        draw, gyro, accel = self._noise.next, self._config.gyro_noise, self._config.accel_noise
        angular_velocity = (
            roll_rate + gyro * draw(),
            pitch_rate + gyro * draw(),
            yaw_rate + gyro * draw() + self.yaw_rate_bias,
        )
        acceleration = (ax + accel * draw(), ay + accel * draw(), az + accel * draw())
        self._previous = truth
        self.reading.publish(ImuReading(self._clock.time, yaw, angular_velocity, acceleration))

    def jump(self, truth: ChassisState) -> None:
        """The robot was moved by decree, which is no acceleration."""
        self._previous = truth

    def _acceleration(self, truth: ChassisState) -> Vector3:
        """The mean over the last period at the sensor, which sits off the axle."""
        rate, now, before = self._clock.rate, truth.world_velocity, self._previous.world_velocity
        world_x, world_y = (now[0] - before[0]) * rate, (now[1] - before[1]) * rate
        cos, sin = math.cos(truth.pose.yaw), math.sin(truth.pose.yaw)
        spin = truth.angular_velocity[2]
        spin_up = (spin - self._previous.angular_velocity[2]) * rate
        arm_x, arm_y, _ = self._config.position
        x, y, z, w = truth.orientation
        lift = GRAVITY + (now[2] - before[2]) * rate
        forward = cos * world_x + sin * world_y - spin_up * arm_y - spin * spin * arm_x
        left = cos * world_y - sin * world_x + spin_up * arm_x - spin * spin * arm_y
        return (
            forward + lift * 2 * (x * z - w * y),
            left + lift * 2 * (y * z + w * x),
            lift * (1 - 2 * (x * x + y * y)),
        )
