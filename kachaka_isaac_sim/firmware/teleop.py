"""Velocities from outside the robot, under a watchdog: a user's in manual mode, or Nav2's."""

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config, ManualConfig
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, require_within
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import clamp

STILL = (0.0, 0.0)
_ABSURD = 1000.0  # m/s or rad/s. Less is clamped, as the official demos overshoot the scale.


def validate_velocity(linear: float, angular: float) -> None:
    require_within("linear velocity", linear, -_ABSURD, _ABSURD)
    require_within("angular velocity", angular, -_ABSURD, _ABSURD)


class ManualControl:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._config, self._clock = config, clock
        self.enabled = Feed(False)
        self._velocity = STILL
        self._velocity_until = self._mode_until = self._deaf_until = 0
        self._leaving_charger_until = 0

    @property
    def is_leaving_charger(self) -> bool:
        """For longer than a velocity that came now would hold."""
        return self._clock.deadline(self._config.manual.watchdog) <= self._leaving_charger_until

    def enable(self, on_charger: bool) -> None:
        """Renews the mode if it is on. On the charger, the robot drives off it."""
        self._mode_until = self._clock.deadline(self._config.manual.timeout)
        if on_charger and not self.enabled.value:
            docking = self._config.docking
            self._leaving_charger_until = self._clock.deadline(docking.departure / docking.speed)
        self.enabled.update(True)

    def disable(self) -> None:
        self._velocity_until = self._leaving_charger_until = 0
        self.enabled.update(False)

    def set_velocity(self, linear: float, angular: float) -> None:
        validate_velocity(linear, angular)
        if not self.enabled.value:
            raise RobotError(ErrorCode.NOT_IN_MANUAL)
        self._mode_until = self._clock.deadline(self._config.manual.timeout)
        if self._clock.tick >= self._deaf_until:
            self._velocity = (clamp(linear, self._config.drive.max_linear_vel), angular)
            self._velocity_until = self._clock.deadline(self._config.manual.watchdog)

    def advance(self) -> tuple[float, float]:
        """The velocity wanted in this control period."""
        now = self._clock.tick
        if now >= self._mode_until and self.enabled.value:
            self.disable()
        if now < self._leaving_charger_until:
            return (self._config.docking.speed, 0.0)
        return self._velocity if now < self._velocity_until else STILL

    def ignore_stragglers(self) -> None:
        """After a reset, keep a controller that is still sending from driving the robot off."""
        self._deaf_until = self._clock.deadline(self._config.manual.ignore_after_reset)


class RemoteVelocity:
    """Under the watchdog of manual mode, but up to the speed of a command."""

    def __init__(self, config: ManualConfig, clock: Clock) -> None:
        self._config, self._clock = config, clock
        self._velocity, self._until, self._deaf_until = (0.0, 0.0), 0, 0

    @property
    def value(self) -> tuple[float, float] | None:
        return self._velocity if self._clock.tick < self._until else None

    def set(self, linear: float, angular: float) -> None:
        validate_velocity(linear, angular)
        if self._clock.tick >= self._deaf_until:
            self._velocity = (linear, angular)
            self._until = self._clock.deadline(self._config.watchdog)

    def ignore_stragglers(self) -> None:
        """For a moment, do not follow a controller that has not yet heard that it is to stop."""
        self._until, self._deaf_until = 0, self._clock.deadline(self._config.ignore_after_reset)

    def listen_again(self) -> None:
        self._deaf_until = 0
