"""Where the robot believes it is: by dead reckoning, and on its map."""

import math
from typing import NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import BodyConfig
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.firmware.pose_error import PoseError
from kachaka_isaac_sim.geometry import Pose, Vector3, covariance, wrap_angle

ODOMETRY_COVARIANCE = covariance((0.01,) * 6)  # nominal: filters refuse a matrix of zeros
_ORIGIN = Pose()
_MATCHED_WITHIN = 0.3  # m and rad, estimate


class OdometryReading(NamedTuple):
    time: float
    pose: Pose  # in the odometry frame, which starts at the spawn pose
    linear: float  # m/s
    angular: float  # rad/s


class ImuReading(NamedTuple):
    time: float
    yaw: float  # rad in the odometry frame
    angular_velocity: Vector3  # rad/s
    acceleration: Vector3  # m/s², +g upward at rest


class Belief(NamedTuple):
    time: float
    pose: Pose  # in the map frame, as the robot reports it
    odometry_pose: Pose  # at the same instant, so that the two give map → odom


class Odometry:
    """From the wheels alone, and from the wheels fused with the gyroscope."""

    def __init__(self, config: BodyConfig, clock: Clock) -> None:
        self._clock, self._track = clock, config.wheel_track
        self.wheel = Feed(OdometryReading(0.0, Pose(), 0.0, 0.0))
        self.fused = Feed(self.wheel.value)

    def advance(self, left: float, right: float, turn: float) -> Pose:
        """Returns the fused pose."""
        self._integrate(self.wheel, (left + right) / 2, (right - left) / self._track)
        return self._integrate(self.fused, (left + right) / 2, turn)

    def stand(self) -> None:
        for feed in (self.wheel, self.fused):
            feed.publish(OdometryReading(self._clock.time, feed.value.pose, 0.0, 0.0))

    def jump(self, move: Pose, restart_at: Pose | None) -> None:
        """Take a relocation for an exact move, or start again."""
        for feed in (self.wheel, self.fused):
            pose = restart_at or feed.value.pose.compose(move)
            feed.publish(OdometryReading(self._clock.time, pose, 0.0, 0.0))

    def _integrate(self, feed: Feed[OdometryReading], distance: float, turn: float) -> Pose:
        x, y, yaw = feed.value.pose
        midway, clock = yaw + turn / 2, self._clock
        pose = Pose(
            x + distance * math.cos(midway), y + distance * math.sin(midway), wrap_angle(yaw + turn)
        )
        feed.publish(OdometryReading(clock.time, pose, distance * clock.rate, turn * clock.rate))
        return pose


class Localization:
    """It believes the scan matcher's pose, unless it has been told another.

    It steers by `pose`. With an `error`, or a localiser outside the robot, what it reports and
    takes its goals by is less exact.
    """

    def __init__(self, clock: Clock, error: PoseError | None = None) -> None:
        self._clock, self._matched, self.error = clock, Pose(), error
        self.offset = Pose()  # from the matched pose to the believed one
        self._local_frame = Pose()
        self._map_from_odom: Pose | None = None
        self.pose = Pose()
        self.told: Event[Belief] = Event()  # it was given a pose, as opposed to driving there
        self.belief = Feed(Belief(0.0, Pose(), Pose()))

    @property
    def local_pose(self) -> Pose:
        """The pose in a frame of its own in which it never jumps, for moves by a distance."""
        return self._local_frame.compose(self._matched)

    def update(self, matched: Pose, odometry_pose: Pose) -> None:
        self._matched = matched
        self.pose = matched if self.offset == _ORIGIN else self.offset.compose(matched)
        if self._map_from_odom is not None:
            reported = self._map_from_odom.compose(odometry_pose)
        else:
            reported = self.error.added_to(self.pose) if self.error else self.pose
        self.belief.publish(Belief(self._clock.time, reported, odometry_pose))

    def let_error_change(self, speed: float, on_charger: bool) -> None:
        """Call in each control period, before `update`."""
        if self.error and on_charger:
            self.error.vanish(self.pose.yaw)
        elif self.error:
            self.error.advance(self.pose, speed)

    def believe(self, pose: Pose) -> None:
        """Take `pose` for the present one, right or wrong."""
        if self._map_from_odom is not None:  # it is for the localiser outside to believe
            self.told.emit(self.belief.value._replace(time=self._clock.time, pose=pose))
            return
        if self.error:  # being told what it has reported itself must not make it any worse
            without = self.error.removed_from(pose)
            if without.distance_to(self.pose) < pose.distance_to(self.pose):
                pose = without
            else:
                self.error.vanish(pose.yaw)
        self.offset = pose.compose(self._matched.inverse())
        self._announce(self.belief.value.odometry_pose)

    def would_match(self, guess: Pose) -> bool:
        """Whether the scan matcher finds its place on a new map from there."""
        x, y, yaw = guess.relative_to(self._matched)
        return max(math.hypot(x, y), abs(yaw)) < _MATCHED_WITHIN

    def follow(self, map_from_odom: Pose) -> None:
        """From now on, report the odometry as a localiser outside the robot corrects it."""
        self._map_from_odom = map_from_odom

    def recover(self) -> None:
        """Find the true place on the map again."""
        self.offset = Pose()
        if self.error:
            self.error.vanish(self._matched.yaw)
        self._announce(self.belief.value.odometry_pose)

    def restart_local_frame(self) -> None:
        """Only while no move runs. Rounding in that frame then repeats from run to run."""
        self._local_frame = Pose()

    def jump(self, pose: Pose, odometry_pose: Pose) -> None:
        """The robot was relocated, and knows where it is."""
        self._local_frame = self.local_pose.compose(pose.inverse())
        self._matched, self.offset = pose, Pose()
        if self.error:
            self.error.start_afresh(pose.yaw)
        self._announce(odometry_pose)

    def _announce(self, odometry_pose: Pose) -> None:
        pose = self.offset.compose(self._matched)
        self.told.emit(Belief(self._clock.time, pose, odometry_pose))
        self.update(self._matched, odometry_pose)
