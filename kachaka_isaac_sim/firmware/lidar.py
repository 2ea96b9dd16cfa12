"""When the LiDAR turns, its latest scan, and what earlier scans showed close by."""

import collections

import numpy as np

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.sensors import LidarConfig
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, Rect
from kachaka_isaac_sim.hardware import Hardware, Scan

REACH = 0.8  # m
_KEPT_SCANS = 10
_SPACING = 0.1  # m driven between kept scans


class Lidar:
    def __init__(self, config: LidarConfig, hardware: Hardware, clock: Clock) -> None:
        self._hardware, self._clock, self._sleeps = hardware, clock, config.sleeps
        self._sleep_ticks = clock.ticks_in(config.sleep_after)
        self._awake_until = self._used_at = 0
        self.mount = Pose(*config.position[:2], config.yaw)
        self.scan = Feed(Scan(0.0, np.zeros(config.rays), NO_POINTS, np.ones(config.rays, bool)))
        self.latest = self.scan.value  # what the robot goes by; the feed is for those who watch

    def keep_awake(self, seconds: float) -> None:
        self._awake_until = max(self._awake_until, self._clock.deadline(seconds))

    def read(self, in_use: bool) -> Scan | None:
        """A new scan, if there is one. `in_use`: the robot moves, or may at any moment."""
        now = self._clock.tick
        if in_use:
            self._used_at = now
        elif (
            self._sleeps
            and now > self._awake_until
            and (self._hardware.charging or now > self._used_at + self._sleep_ticks)
        ):
            return None
        if scan := self._hardware.take_scan():
            self.latest = scan
            self.scan.publish(scan)
        return scan

    @property
    def is_steady(self) -> bool:
        """Whether it will go on turning, or standing, while the robot is idle."""
        now = self._clock.tick
        is_done = self._hardware.charging or now > self._used_at + self._sleep_ticks
        return not self._sleeps or (now > self._awake_until and is_done)

    def catch_up(self, after: float) -> Scan | None:
        """While the robot rests, or as it wakes."""
        if scan := None if self._sleeps else self._hardware.missed_scan(after):
            self.latest = scan
            if scan.time > self.scan.value.time:
                self.scan.publish(scan)
        return scan

    def scan_now(self) -> None:
        if scan := self._hardware.take_scan(at_once=True):
            self.latest = scan
            self.scan.publish(scan)

    def reset(self) -> None:
        self._awake_until, self._used_at = 0, self._clock.tick


class Surroundings:
    """What stands close around the robot, the LiDAR's blind sector included.

    It keeps the scans of the last metre driven, in which what is now behind was still ahead.
    Poses are in the local frame.
    """

    def __init__(self) -> None:
        self._kept: collections.deque[tuple[Pose, Floats]] = collections.deque(maxlen=_KEPT_SCANS)

    def note(self, pose: Pose, scan: Scan) -> None:
        if not self._kept or pose.distance_to(self._kept[-1][0]) >= _SPACING:
            self._kept.append((pose, scan.points))

    def start_from(self, pose: Pose, all_around: Floats) -> None:
        """A robot that was placed by decree knows as much as one that drove there."""
        self._kept.clear()
        self._kept.append((pose, all_around))

    def erase(self, pose: Pose, outline: Rect) -> None:
        """Forget a thing that is about to leave its place."""
        for index, (taken_at, points) in enumerate(list(self._kept)):
            outside = outline.signed_distance(pose.relative_to(taken_at).points_from_parent(points))
            self._kept[index] = (taken_at, points[outside > 0])

    def points(self, pose: Pose) -> Floats:
        """Those within REACH of `pose`, in its frame."""
        points = np.concatenate(
            [taken_at.relative_to(pose).points_to_parent(seen) for taken_at, seen in self._kept]
        )
        return np.asarray(points[np.hypot(*points.T) < REACH])
