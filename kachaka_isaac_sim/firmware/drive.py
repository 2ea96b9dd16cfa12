"""Turns a wanted velocity into wheel targets, within every limit on speed and acceleration."""

import math

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.front_stop import FrontStop
from kachaka_isaac_sim.firmware.safety import Safety
from kachaka_isaac_sim.geometry import clamp
from kachaka_isaac_sim.hardware import Hardware

Velocity = tuple[float, float]  # m/s forward, rad/s counter-clockwise


_STEADY_CHANGE = 0.02  # rad/s in a period, below which inertia hardly adds to a turn's lag
_SETTLING_TIME = 0.15  # s
_LOADED_LAG = 0.05  # rad/s: more than an empty shelf's casters cause
_KEPT_LAG = 0.015  # rad/s that is not made up for, so that a turn cannot overshoot
_LEARNING_RATE = 6.0  # 1/s
_MOST_DRAG = 0.4  # rad/s
_SWING = 4.0  # times as far as an empty shelf that a loaded one swings on from one turn rate
_SLOPE_GAIN, _SLOPE_FADING = 12.0, 4.0  # 1/s
_MOST_SLOPE_SPEED = 0.3  # m/s


class _CasterDrag:
    """Learns how much faster the wheels must be told to spin, to turn a loaded shelf.

    The wheels' speed servos give way in proportion to the load. Without this, the slow end of a
    turn on the spot would stall short of its goal.
    """

    def __init__(self, period: float) -> None:
        self._period, self._steady_for, self._last_rate = period, 0.0, 0.0
        self.rate = self.measured = 0.0  # rad/s

    def observe(self, told: float, measured: float) -> None:
        """Turn rates of the last period. `told` is 0 unless it was a turn on the spot."""
        is_steady = told and abs(told - self._last_rate) < _STEADY_CHANGE
        self._steady_for = self._steady_for + self._period if is_steady else 0.0
        self.measured = measured
        self._last_rate, lag = told, (told - measured) * math.copysign(1.0, told)
        if self._steady_for >= _SETTLING_TIME and (self.rate or lag > _LOADED_LAG):
            learnt = self.rate + _LEARNING_RATE * self._period * (lag - _KEPT_LAG)
            self.rate = min(max(learnt, 0.0), _MOST_DRAG)

    def forget(self, _: object) -> None:
        self._steady_for = self.rate = 0.0


class Drive:
    """`linear` (m/s) and `angular` (rad/s) are what the wheels were last told."""

    def __init__(
        self, config: Config, hardware: Hardware, front_stop: FrontStop, safety: Safety
    ) -> None:
        self._config, self._hardware = config.drive, hardware
        self._front_stop, self._safety = front_stop, safety
        period = config.clock.control_period
        self._speed_up = config.drive.linear_acceleration * period
        self._slow_down = config.drive.linear_deceleration * period
        self._brake = max(config.front_stop.deceleration * period, self._slow_down)
        self._turn_change = config.drive.angular_acceleration * period
        self._half_track, self._radius = config.body.wheel_track / 2, config.body.wheel_radius
        self.linear = self.angular = 0.0
        self.top_speed = config.drive.max_linear_vel_auto  # less with a shelf
        self.zone_speed = math.inf  # of the speed zone that it is in
        self._period, self._slope_speed = period, 0.0
        self._drag = _CasterDrag(period)
        hardware.shelf.listen(self._drag.forget)

    @property
    def forward_limit(self) -> float:
        return 0.0 if self._safety.over_edge else self._front_stop.speed_limit

    @property
    def turning(self) -> float:
        """The size of the turn rate, weighted by how far the robot would swing on from it."""
        return max(abs(self.angular), _SWING * abs(self._drag.measured) if self._drag.rate else 0.0)

    def turn_rate_at(self, speed_limit: float) -> float:
        """A navigator's highest. As in Nav2's MPPI, a speed limit lowers it in proportion."""
        drive = self._config
        return drive.max_angular_vel * min(speed_limit / drive.max_linear_vel_auto, 1.0)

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

    def observe_load(self, turn_rate: float) -> None:
        """Call after each control period in which a shelf was towed."""
        self._drag.observe(0.0 if self.linear else self.angular, turn_rate)

    def observe_slope(self, travelled: float, is_on_slope: bool) -> None:
        """The wheels' servos give way to a slope. Making up for that also brakes them at rest."""
        if is_on_slope:
            lag = self.linear * self._period - travelled
            self._slope_speed = clamp(self._slope_speed + _SLOPE_GAIN * lag, _MOST_SLOPE_SPEED)
        elif abs(self._slope_speed) > 1e-4:
            self._slope_speed *= 1 - _SLOPE_FADING * self._period
        else:
            self._slope_speed = 0.0

    def halt(self) -> None:
        """Lock the wheels at once."""
        self._slope_speed = 0.0
        self._set(0.0, 0.0)

    def _ramp_speed(self, now: float, wanted: float, limit: float) -> float:
        change = min(clamp(wanted, min(self.top_speed, self.zone_speed)), limit) - now
        if now > limit:
            return now + clamp(change, self._brake)
        return now + clamp(change, self._slow_down if change * now < 0 else self._speed_up)

    def _ramp_turn(self, now: float, wanted: float) -> float:
        return now + clamp(clamp(wanted, self._config.max_angular_vel) - now, self._turn_change)

    def _set(self, linear: float, angular: float) -> None:
        self.linear, self.angular = linear, angular
        if self._drag.rate and angular and not linear:
            angular += math.copysign(self._drag.rate, angular)
        linear, spread = linear + self._slope_speed, angular * self._half_track
        self._hardware.set_wheel_speeds(
            (linear - spread) / self._radius, (linear + spread) / self._radius
        )
