"""The 2D LiDAR, as rays into the engine."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.hardware import Scan
from kachaka_isaac_sim.noise import NoiseStream
from kachaka_isaac_sim.physics.engine import Chassis
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.scene.optics import level_directions, scan_rays
from kachaka_isaac_sim.systems.robot.scan_kernel import shape_scan

_SHELF_SLACK = 0.015  # m by which a towed shelf may sit off centre
_NO_SHELF, _NONE_LOST = (-1.0, -1.0), np.zeros(0, bool)


class _Rays(NamedTuple):
    blind: NDArray[np.bool_]
    seeing: NDArray[np.intp]  # the indices of the others, to which the rest belongs
    directions: Floats
    fixed_directions: Floats


class LidarSensor:
    def __init__(self, config: Config, chassis: Chassis, clock: Clock, noise: NoiseStream) -> None:
        self._config = self._sound_config = lidar = config.lidar
        self.failed = Feed(False)
        self._chassis, self._clock, self._noise = chassis, clock, noise
        self._origin = np.array(lidar.position)
        self._towed = shelf_outline(config.shelf).grown(_SHELF_SLACK)[2:]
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
        return None if self.failed.value else self._measure(towing, self._noise, now)

    def missed_scan(
        self, towing: bool, after: float, side_noise: NoiseStream | None
    ) -> Scan | None:
        """The last that was due while none was taken, if it is later than `after`.

        With `side_noise`, it is only for show, and leaves the LiDAR as it was.
        """
        now = self._clock.tick
        tick = now - (now - self._due) % self._period_ticks
        if self.failed.value or now < self._due or tick / self._clock.rate <= after:
            return None
        if not side_noise:
            self._due = tick + self._period_ticks
        return self._measure(towing, side_noise or self._noise, tick)

    def all_around(self) -> Floats:
        """The points of a scan with no blind sector and no noise, in the robot's frame."""
        bearings = np.linspace(0, math.tau, self._config.rays, endpoint=False)
        directions = level_directions(bearings)
        distances = self._chassis.cast_rays(self._origin, directions, self._config.range_max)
        hit = np.isfinite(distances)
        return np.asarray(directions[hit, :2] * distances[hit, np.newaxis] + self._origin[:2])

    def _lay_out_rays(self, count: int) -> _Rays:
        blind, directions = scan_rays(self._config, count)
        fixed = directions.copy()
        fixed.flags.writeable = False  # so an engine may keep what it works out from them
        return _Rays(blind, np.flatnonzero(~blind), directions, fixed)

    def _measure(self, towing: bool, noise: NoiseStream, tick: int) -> Scan:
        lidar, generator = self._config, noise.generator
        fewer, more = lidar.rays_spread
        count = lidar.rays + (fewer if fewer == more else int(generator.integers(fewer, more + 1)))
        blind, seeing, directions, fixed = self._rays(count)
        distances = self._chassis.cast_rays(self._origin, fixed, lidar.range_max)
        errors, is_lost = noise.array(len(seeing)), _NONE_LOST
        if lidar.dropouts[1]:
            is_lost = generator.random(len(seeing)) < generator.uniform(*lidar.dropouts)
        numbers: tuple[float, ...] = (*lidar.position[:2], lidar.noise, lidar.noise_per_metre)
        numbers += lidar.range_min, lidar.range_max, *(self._towed if towing else _NO_SHELF)
        ranges, points, masked = shape_scan(
            distances, errors, is_lost, directions, seeing, blind, numbers
        )
        ranges.flags.writeable = points.flags.writeable = False
        return Scan(tick / self._clock.rate, ranges, points, masked)
