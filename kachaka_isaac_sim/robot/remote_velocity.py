"""Autonomous velocities from outside the robot, such as Nav2's."""

from kachaka_isaac_sim.config.schema import ManualConfig
from kachaka_isaac_sim.robot.clock import Clock
from kachaka_isaac_sim.robot.manual import validate_velocity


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
