"""The 2D LiDAR."""

import math
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.engine import Chassis
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Floats, Pose
from kachaka_isaac_sim.robot.clock import Clock
from kachaka_isaac_sim.robot.noise import NoiseStream
from kachaka_isaac_sim.world.bodies import shelf_outline

_SHELF_SLACK = 0.015  # m by which a towed shelf may sit off centre


class Scan(NamedTuple):
    time: float
    ranges: Floats  # m, evenly from -π to π of the laser's frame; 0.0 is invalid
    points: Floats  # the valid returns in the robot's frame, shape (n, 2)


class Lidar:
    def __init__(self, config: Config, chassis: Chassis, clock: Clock, noise: NoiseStream) -> None:
        self._config = lidar = config.lidar
        self._chassis, self._clock, self._noise = chassis, clock, noise
        self.mount = Pose(*lidar.position[:2], lidar.yaw)
        self._origin = np.array(lidar.position)
        self._towed_outline = shelf_outline(config.shelf).grown(_SHELF_SLACK)
        self._period_ticks = clock.rate // lidar.rate
        self._due = 0

        angles = np.linspace(-math.pi, math.pi, lidar.rays)
        blind_from, blind_to = lidar.blind_sector
        self._seeing = np.flatnonzero((angles - blind_from) % math.tau >= blind_to - blind_from)
        bearings = angles[self._seeing] + lidar.yaw
        self._directions = np.stack(
            (np.cos(bearings), np.sin(bearings), np.zeros_like(bearings)), axis=1
        )
        self.scan = Feed(self._measure(towing=False))

    def sense(self, towing: bool) -> bool:
        """Whether there is a new scan."""
        if self._clock.tick < self._due:
            return False
        self.scan_now(towing)
        return True

    def scan_now(self, towing: bool) -> None:
        self._due = self._clock.tick + self._period_ticks
        self.scan.publish(self._measure(towing))

    def _measure(self, towing: bool) -> Scan:
        lidar = self._config
        distances = self._chassis.cast_rays(self._origin, self._directions, lidar.range_max)
        distances[np.isinf(distances)] = -1.0
        distances += self._noise.array(len(distances)) * (
            lidar.noise + lidar.noise_per_metre * distances
        )
        valid = (distances >= lidar.range_min) & (distances <= lidar.range_max)
        points = self._directions[:, :2] * distances[:, np.newaxis] + self._origin[:2]
        if towing:  # the real robot filters out its own shelf's legs
            outline = self._towed_outline
            valid &= (np.abs(points[:, 0]) > outline.x_max) | (np.abs(points[:, 1]) > outline.y_max)
        ranges = np.zeros(lidar.rays)
        ranges[self._seeing] = np.where(valid, distances, 0.0)
        points = points[valid]
        ranges.flags.writeable = points.flags.writeable = False
        return Scan(self._clock.time, ranges, points)
