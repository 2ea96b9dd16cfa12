"""The wheel encoders, the IMU and the scan matcher: the true motion, with each one's errors."""

import math
from collections.abc import Callable

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose, Vector3, wrap_angle
from kachaka_isaac_sim.hardware import GRAVITY, MotionReading
from kachaka_isaac_sim.noise import Noise
from kachaka_isaac_sim.physics.engine import ChassisState

_STANDING = 1e-6  # m of wheel travel in a period
_RESTING_WHEEL = 0.03  # rad/s


class MotionSensors:
    def __init__(self, config: Config, clock: Clock, noise: Noise, truth: ChassisState) -> None:
        self._imu, self._clock, self._previous = config.imu, clock, truth
        self._imu_noise, self._odometry_noise, self._pose_noise = (
            noise.stream(source).next for source in ("imu", "odometry", "localization")
        )
        self._side_noise = noise.stream("imu at rest").next
        self._gyro_bias = config.imu.gyro_bias * self._imu_noise()
        odometry, matcher = config.odometry, config.localization
        self._slip = odometry.slip_noise
        self._left_radius, self._right_radius = (
            config.body.wheel_radius * (1 + odometry.wheel_scale_error * self._odometry_noise())
            for _ in range(2)
        )
        self._keep = math.exp(-clock.period / matcher.correlation_time)
        fresh = math.sqrt(1 - self._keep**2)
        self._position_kick = fresh * matcher.position_error
        self._yaw_kick = fresh * matcher.yaw_error
        self._pose_error = (0.0, 0.0, 0.0)

    def read(self, truth: ChassisState, driven: bool) -> MotionReading:
        """Call after each control period. `driven`: the wheels have been told to turn."""
        previous, draw = self._previous, self._odometry_noise
        angles, before, speeds = truth.wheel_angles, previous.wheel_angles, truth.wheel_speeds
        left = (angles[0] - before[0]) * self._left_radius * (1 + self._slip * draw())
        right = (angles[1] - before[1]) * self._right_radius * (1 + self._slip * draw())
        turn = wrap_angle(truth.pose.yaw - previous.pose.yaw)
        if abs(left) + abs(right) > _STANDING:  # still wheels are trusted over the gyroscope
            turn += (self._gyro_bias + self._imu.gyro_noise * draw()) * self._clock.period
        still = abs(speeds[0]) < _RESTING_WHEEL and abs(speeds[1]) < _RESTING_WHEEL
        spin, acceleration = self._inertial(truth, self._imu_noise)
        self._previous = truth
        pose = self._matched(truth.pose, driven or not still)
        return MotionReading(left, right, turn, still, spin, acceleration, pose)

    def read_at_rest(self, last: MotionReading) -> MotionReading:
        """Only for show: it draws none of the noise that a run depends on."""
        spin, acceleration = self._inertial(self._previous, self._side_noise)
        return MotionReading(0.0, 0.0, 0.0, True, spin, acceleration, last.pose)

    def jump(self, truth: ChassisState) -> Pose:
        """The robot was moved by decree, which is no motion. Returns the move."""
        move = truth.pose.relative_to(self._previous.pose)
        self._previous, self._pose_error = truth, (0.0, 0.0, 0.0)
        return move

    def _matched(self, true_pose: Pose, moving: bool) -> Pose:
        """The error wanders as the robot moves."""
        x, y, yaw = self._pose_error
        if moving:
            keep, draw = self._keep, self._pose_noise
            self._pose_error = x, y, yaw = (
                keep * x + self._position_kick * draw(),
                keep * y + self._position_kick * draw(),
                keep * yaw + self._yaw_kick * draw(),
            )
        return Pose(true_pose.x + x, true_pose.y + y, wrap_angle(true_pose.yaw + yaw))

    def _inertial(self, truth: ChassisState, draw: Callable[[], float]) -> tuple[Vector3, Vector3]:
        roll_rate, pitch_rate, yaw_rate = truth.angular_velocity
        ax, ay, az = self._acceleration(truth)
        gyro, accel = self._imu.gyro_noise, self._imu.accel_noise
        spin = (
            roll_rate + gyro * draw(),
            pitch_rate + gyro * draw(),
            yaw_rate + gyro * draw() + self._gyro_bias,
        )
        return spin, (ax + accel * draw(), ay + accel * draw(), az + accel * draw())

    def _acceleration(self, truth: ChassisState) -> Vector3:
        """The mean over the last period at the sensor, which sits off the axle."""
        rate, now, before = self._clock.rate, truth.world_velocity, self._previous.world_velocity
        world_x, world_y = (now[0] - before[0]) * rate, (now[1] - before[1]) * rate
        cos, sin = math.cos(truth.pose.yaw), math.sin(truth.pose.yaw)
        spin = truth.angular_velocity[2]
        spin_up = (spin - self._previous.angular_velocity[2]) * rate
        arm_x, arm_y, _ = self._imu.position
        x, y, z, w = truth.orientation
        lift = GRAVITY + (now[2] - before[2]) * rate
        forward = cos * world_x + sin * world_y - spin_up * arm_y - spin * spin * arm_x
        left = cos * world_y - sin * world_x + spin_up * arm_x - spin * spin * arm_y
        return (
            forward + lift * 2 * (x * z - w * y),
            left + lift * 2 * (y * z + w * x),
            lift * (1 - 2 * (x * x + y * y)),
        )
