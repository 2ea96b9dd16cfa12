"""Turns a wanted velocity into wheel targets, within every limit on speed and acceleration."""

import math

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.front_stop import FrontStop
from kachaka_isaac_sim.firmware.safety import Safety
from kachaka_isaac_sim.geometry import clamp
from kachaka_isaac_sim.hardware import Hardware

Velocity = tuple[float, float]  # m/s forward, rad/s counter-clockwise


class Drive:
    """`linear` (m/s) and `angular` (rad/s) are what the wheels were last told."""

    def __init__(
        self, config: Config, hardware: Hardware, front_stop: FrontStop, safety: Safety
    ) -> None:
        self._config, self._hardware, self._shelf = config.drive, hardware, hardware.shelf
        self._front_stop, self._safety = front_stop, safety
        period = config.clock.control_period
        self._speed_up = config.drive.linear_acceleration * period
        self._slow_down = config.drive.linear_deceleration * period
        self._brake = max(config.front_stop.deceleration * period, self._slow_down)
        self._turn_change = config.drive.angular_acceleration * period
        self._half_track, self._radius = config.body.wheel_track / 2, config.body.wheel_radius
        self.linear = self.angular = 0.0

    @property
    def top_speed(self) -> float:
        drive = self._config
        return drive.max_linear_vel_towing if self._shelf.value else drive.max_linear_vel_auto

    @property
    def forward_limit(self) -> float:
        return 0.0 if self._safety.over_edge else self._front_stop.speed_limit

    def next_speed(self, wanted: float) -> float:
        """What `run` would make of a wanted linear speed. Steering needs to know it beforehand."""
        return self._ramp_speed(self.linear, wanted, self.forward_limit)

    def ramp(self, now: tuple[float, float], wanted: tuple[float, float]) -> tuple[float, float]:
        """The velocity one control period after `now`, with nothing in the way."""
        return self._ramp_speed(now[0], wanted[0], math.inf), self._ramp_turn(now[1], wanted[1])

    def run(self, linear: float, angular: float) -> None:
        """Call once in each control period."""
        self._front_stop.note_braking(min(linear, self.top_speed) > self._front_stop.speed_limit)
        self._set(self.next_speed(linear), self._ramp_turn(self.angular, angular))

    def halt(self) -> None:
        """Lock the wheels at once."""
        self._set(0.0, 0.0)

    def _ramp_speed(self, now: float, wanted: float, limit: float) -> float:
        change = min(clamp(wanted, self.top_speed), limit) - now
        if now > limit:
            return now + clamp(change, self._brake)
        return now + clamp(change, self._slow_down if change * now < 0 else self._speed_up)

    def _ramp_turn(self, now: float, wanted: float) -> float:
        return now + clamp(clamp(wanted, self._config.max_angular_vel) - now, self._turn_change)

    def _set(self, linear: float, angular: float) -> None:
        self.linear, self.angular = linear, angular
        spread = angular * self._half_track
        self._hardware.set_wheel_speeds(
            (linear - spread) / self._radius, (linear + spread) / self._radius
        )
