"""The 2D LiDAR."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Floats, Pose, as_complex, as_points
from kachaka_isaac_sim.noise import NoiseStream
from kachaka_isaac_sim.physics.engine import Chassis
from kachaka_isaac_sim.scene.models.bodies import shelf_outline

_SHELF_SLACK = 0.015  # m by which a towed shelf may sit off centre


class Scan(NamedTuple):
    time: float
    ranges: Floats  # m, evenly from -π to π of the laser's frame; 0.0 is invalid
    points: Floats  # the valid returns in the robot's frame, shape (n, 2)
    masked: NDArray[np.bool_]  # the rays that the blind sector or a towed shelf keeps from seeing


class _Rays(NamedTuple):
    blind: NDArray[np.bool_]
    seeing: NDArray[np.intp]  # the indices of the others, to which the rest belongs
    directions: Floats
    bearings: NDArray[np.complex128]


class Lidar:
    def __init__(self, config: Config, chassis: Chassis, clock: Clock, noise: NoiseStream) -> None:
        self._config = self._sound_config = lidar = config.lidar
        self.is_broken = False
        self._chassis, self._clock, self._noise = chassis, clock, noise
        self.mount = Pose(*lidar.position[:2], lidar.yaw)
        self._origin = np.array(lidar.position)
        self._towed_outline = shelf_outline(config.shelf).grown(_SHELF_SLACK)
        self._period_ticks = clock.rate // lidar.rate
        self._due = self._awake_until = self._moved_at = 0
        self._sleep_ticks = clock.ticks_in(lidar.sleep_after)
        self._rays = functools.cache(self._lay_out_rays)
        self.scan = Feed(self._measure(towing=False))

    def keep_awake(self, seconds: float) -> None:
        self._awake_until = max(self._awake_until, self._clock.deadline(seconds))

    def degrade(self, noise: float, dropouts: float) -> None:
        worse = {"noise": noise, "dropouts": (dropouts, dropouts)}
        self._config = self._sound_config.model_copy(update=worse)

    def mend(self) -> None:
        self._config = self._sound_config

    def sense(self, towing: bool, in_use: bool, on_charger: bool) -> bool:
        """Whether there is a new scan. `in_use`: the robot moves, or may at any moment."""
        now = self._clock.tick
        if in_use:
            self._moved_at = now
        elif (
            self._config.sleeps
            and now > self._awake_until
            and (on_charger or now > self._moved_at + self._sleep_ticks)
        ):
            return False
        if now < self._due or self.is_broken:
            return False
        self.scan_now(towing)
        return True

    def all_around(self) -> Floats:
        """The points of a scan with no blind sector and no noise, in the robot's frame."""
        bearings = np.linspace(0, math.tau, self._config.rays, endpoint=False)
        directions = _level_directions(bearings)
        distances = self._chassis.cast_rays(self._origin, directions, self._config.range_max)
        hit = np.isfinite(distances)
        return np.asarray(directions[hit, :2] * distances[hit, np.newaxis] + self._origin[:2])

    def reset(self) -> None:
        self._awake_until, self._moved_at = 0, self._clock.tick

    def scan_now(self, towing: bool) -> None:
        self._due = self._clock.tick + self._period_ticks
        if not self.is_broken:
            self.scan.publish(self._measure(towing))

    def _lay_out_rays(self, count: int) -> _Rays:
        angles = np.linspace(-math.pi, math.pi, count)
        blind_from, blind_to = self._config.blind_sector
        blind = (angles - blind_from) % math.tau < blind_to - blind_from
        directions = _level_directions(angles[~blind] + self._config.yaw)
        return _Rays(blind, np.flatnonzero(~blind), directions, as_complex(directions[:, :2]))

    def _measure(self, towing: bool) -> Scan:
        lidar, generator = self._config, self._noise.generator
        fewer, more = lidar.rays_spread
        count = lidar.rays + (fewer if fewer == more else int(generator.integers(fewer, more + 1)))
        masked, seeing, directions, bearings = self._rays(count)
        distances = self._chassis.cast_rays(self._origin, directions, lidar.range_max)
        np.putmask(distances, distances == np.inf, -1.0)
        spread = lidar.noise_per_metre * distances
        spread += lidar.noise
        spread *= self._noise.array(len(distances))
        distances += spread
        valid = (distances >= lidar.range_min) & (distances <= lidar.range_max)
        if lidar.dropouts[1]:
            valid &= generator.random(len(valid)) >= generator.uniform(*lidar.dropouts)
        hits = bearings * distances + complex(*self.mount[:2])
        if towing:  # the real robot filters out its own shelf's legs
            outline, masked = self._towed_outline, masked.copy()
            masked[seeing] = own = (abs(hits.real) <= outline.x_max) & (
                abs(hits.imag) <= outline.y_max
            )
            valid &= ~own
        ranges = np.zeros(count)
        ranges[seeing[valid]] = distances[valid]
        points = as_points(hits[valid])
        ranges.flags.writeable = points.flags.writeable = False
        return Scan(self._clock.time, ranges, points, masked)


def _level_directions(bearings: Floats) -> Floats:
    return np.stack((np.cos(bearings), np.sin(bearings), np.zeros_like(bearings)), axis=1)
