"""Brakes forward motion for what the LiDAR sees just ahead."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.kernels import nearest_ahead
from kachaka_isaac_sim.hardware import Scan

_CREEP = 0.02  # m/s: rather than go slower than this, the stop holds the robot
_RELEASE = 0.008  # m of new room that end a hold; more than the scan's noise


class FrontStopState(NamedTuple):
    enabled: bool
    muted: bool
    blocked: bool  # it is braking the robot, or would let it go no further


class FrontStop:
    def __init__(self, config: Config) -> None:
        self._config = config.front_stop
        self._half_lane = config.front_stop.lane_width / 2
        self._nose, self._lidar_x = config.body.front, config.lidar.position[0]
        self._scan_period = 1 / config.lidar.rate
        self._enabled, self._muted, self._braking = self._config.enabled, False, False
        self.clearance = math.inf  # m from the body to the nearest return in the lane
        self._safe_speed = math.inf
        self.state = Feed(FrontStopState(self._enabled, muted=False, blocked=False))

    @property
    def speed_limit(self) -> float:
        return self._safe_speed if self._enabled and not self._muted else math.inf

    def observe(self, scan: Scan) -> None:
        self.clearance = nearest_ahead(scan.points, self._lidar_x, self._half_lane) - self._nose
        room = self.clearance - self._config.margin - (0.0 if self._safe_speed else _RELEASE)
        # The speed v at which room = v * scan period + v² / (2 * deceleration).
        lag = self._config.deceleration * self._scan_period
        speed = math.sqrt(lag * lag + 2 * self._config.deceleration * max(room, 0.0)) - lag
        self._safe_speed = speed if speed >= _CREEP else 0.0
        self._publish()

    def note_braking(self, braking: bool) -> None:
        if braking != self._braking:
            self._braking = braking
            self._publish()

    def set_enabled(self, enabled: bool) -> None:
        self._enabled = enabled
        self._publish()

    @contextmanager
    def muted(self, mute: bool = True) -> Iterator[None]:
        self._muted = mute
        self._publish()
        try:
            yield
        finally:
            self._muted = False
            self._publish()

    def reset(self) -> None:
        self._safe_speed, self._braking = math.inf, False
        self.set_enabled(self._config.enabled)

    def _publish(self) -> None:
        limit = self.speed_limit
        blocked = limit == 0 or (self._braking and limit < math.inf)
        if self.state.value != (self._enabled, self._muted, blocked):
            self.state.publish(FrontStopState(self._enabled, self._muted, blocked))
