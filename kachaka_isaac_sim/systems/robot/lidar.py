"""The 2D LiDAR, as rays into the engine."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Floats, as_complex, as_points
from kachaka_isaac_sim.hardware import Scan
from kachaka_isaac_sim.noise import NoiseStream
from kachaka_isaac_sim.physics.engine import Chassis
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.scene.optics import level_directions, scan_rays

_SHELF_SLACK = 0.015  # m by which a towed shelf may sit off centre


class _Rays(NamedTuple):
    blind: NDArray[np.bool_]
    seeing: NDArray[np.intp]  # the indices of the others, to which the rest belongs
    directions: Floats
    bearings: NDArray[np.complex128]


class LidarSensor:
    def __init__(self, config: Config, chassis: Chassis, clock: Clock, noise: NoiseStream) -> None:
        self._config = self._sound_config = lidar = config.lidar
        self.failed = Feed(False)
        self._chassis, self._clock, self._noise = chassis, clock, noise
        self._mount = complex(*lidar.position[:2])
        self._origin = np.array(lidar.position)
        self._towed_outline = shelf_outline(config.shelf).grown(_SHELF_SLACK)
        self._period_ticks = clock.rate // lidar.rate
        self._due = 0
        self._rays = functools.cache(self._lay_out_rays)

    def set_failed(self, failed: bool) -> None:
        self.failed.update(failed)

    def degrade(self, noise: float, dropouts: float) -> None:
        worse = {"noise": noise, "dropouts": (dropouts, dropouts)}
        self._config = self._sound_config.model_copy(update=worse)

    def restore(self) -> None:
        self._config = self._sound_config

    def take_scan(self, towing: bool, at_once: bool) -> Scan | None:
        now = self._clock.tick
        if not at_once and (now < self._due or self.failed.value):
            return None
        self._due = now + self._period_ticks
        return None if self.failed.value else self._measure(towing)

    def all_around(self) -> Floats:
        """The points of a scan with no blind sector and no noise, in the robot's frame."""
        bearings = np.linspace(0, math.tau, self._config.rays, endpoint=False)
        directions = level_directions(bearings)
        distances = self._chassis.cast_rays(self._origin, directions, self._config.range_max)
        hit = np.isfinite(distances)
        return np.asarray(directions[hit, :2] * distances[hit, np.newaxis] + self._origin[:2])

    def _lay_out_rays(self, count: int) -> _Rays:
        blind, directions = scan_rays(self._config, count)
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
        hits = bearings * distances + self._mount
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
