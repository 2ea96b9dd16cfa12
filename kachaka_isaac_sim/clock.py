"""Simulated time, the only time that the firmware knows."""

import math

from kachaka_isaac_sim.config.schema import ClockConfig


class Clock:
    """Counts control periods. Timers compare whole ticks, so they never drift with rounding."""

    def __init__(self, config: ClockConfig) -> None:
        self.rate = config.control_rate
        self.period = config.control_period
        self.tick = 0
        self.time = 0.0

    def advance(self) -> None:
        self.tick += 1
        self.time = self.tick / self.rate

    def ticks_in(self, seconds: float) -> int:
        return math.ceil(seconds * self.rate - 1e-9)

    def deadline(self, seconds: float) -> int:
        """The tick at which `seconds` from now will have passed."""
        return self.tick + self.ticks_in(seconds)
