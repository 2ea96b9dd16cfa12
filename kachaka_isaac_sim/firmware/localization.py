"""Where the robot believes it is: the truth, plus a small error that wanders as it moves."""

import math
from typing import NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.sensors import LocalizationConfig
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import Pose, covariance, wrap_angle
from kachaka_isaac_sim.noise import NoiseStream
from kachaka_isaac_sim.physics.engine import ChassisState

_ORIGIN = Pose()

ODOMETRY_COVARIANCE = covariance((0.01,) * 6)  # nominal: filters refuse a matrix of zeros
_STANDING = 1e-6  # m of wheel travel in a period


class Belief(NamedTuple):
    time: float
    pose: Pose  # in the map frame
    odometry_pose: Pose  # at the same instant, so that the two give map → odom


class Localization:
    def __init__(
        self, config: LocalizationConfig, clock: Clock, noise: NoiseStream, true_pose: Pose
    ) -> None:
        self._clock, self._noise = clock, noise
        self._keep = math.exp(-clock.period / config.correlation_time)
        fresh = math.sqrt(1 - self._keep**2)
        self._position_kick, self._yaw_kick = (
            fresh * config.position_error,
            fresh * config.yaw_error,
        )
        self._error = (0.0, 0.0, 0.0)
        self._estimate = true_pose
        self.map_from_world = Pose()  # how wrong it is; no decision may use this
        self._local_from_world = Pose()
        self._map_from_odom: Pose | None = None
        self.pose = true_pose
        self.told: Event[Belief] = Event()  # it was given a pose, as opposed to driving there
        self.belief = Feed(Belief(0.0, true_pose, Pose()))

    @property
    def local_pose(self) -> Pose:
        """The pose in a frame of its own in which it never jumps, for moves by a distance."""
        return self._local_from_world.compose(self._estimate)

    def sense(self, true_pose: Pose, moving: bool, odometry_pose: Pose) -> None:
        x, y, yaw = self._error
        if moving:
            keep, draw = self._keep, self._noise.next
            self._error = x, y, yaw = (
                keep * x + self._position_kick * draw(),
                keep * y + self._position_kick * draw(),
                keep * yaw + self._yaw_kick * draw(),
            )
        self._estimate = Pose(true_pose.x + x, true_pose.y + y, wrap_angle(true_pose.yaw + yaw))
        self._publish(odometry_pose)

    def believe(self, pose: Pose) -> None:
        """Take `pose` for the present one, right or wrong."""
        self.map_from_world = pose.compose(self._estimate.inverse())
        self._announce(self.belief.value.odometry_pose)

    def follow(self, map_from_odom: Pose) -> None:
        """From now on, believe the odometry as a localiser outside the robot corrects it."""
        self._map_from_odom = map_from_odom

    def recover(self) -> None:
        """Find the true place on the map again."""
        self.map_from_world = Pose()
        self._announce(self.belief.value.odometry_pose)

    def restart_local_frame(self) -> None:
        """Only while no move runs. Rounding in that frame then repeats from run to run."""
        self._local_from_world = Pose()

    def jump(self, true_pose: Pose, odometry_pose: Pose) -> None:
        """The robot was moved by decree, and knows where it is."""
        self._local_from_world = self.local_pose.compose(true_pose.inverse())
        self._error, self._estimate, self.map_from_world = (0.0, 0.0, 0.0), true_pose, Pose()
        self._announce(odometry_pose)

    def _announce(self, odometry_pose: Pose) -> None:
        pose = self.map_from_world.compose(self._estimate)
        self.told.emit(Belief(self._clock.time, pose, odometry_pose))
        self._publish(odometry_pose)

    def _publish(self, odometry_pose: Pose) -> None:
        if self._map_from_odom is not None:
            self.pose = self._map_from_odom.compose(odometry_pose)
        elif self.map_from_world == _ORIGIN:
            self.pose = self._estimate
        else:
            self.pose = self.map_from_world.compose(self._estimate)
        self.belief.publish(Belief(self._clock.time, self.pose, odometry_pose))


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
