"""Lets idle robots rest, so that they cost nothing.

The loop leaves a resting robot out, and its body sleeps. It wakes for a control, a fault, a push, a
timer of its own, or something that moves near it. Its sensors are read only for those who watch,
and nothing that the robot decides depends on those readings. So watching never changes a run.
"""

from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.systems.robot.robots import SimulatedHardware
from kachaka_isaac_sim.systems.system import LiveWorld

REVIEW_TICKS = 10
_AWAKE_FOR = 1.0  # s after it was disturbed


class Rest:
    def __init__(self, live: LiveWorld, hardware: SimulatedHardware, firmware: Firmware) -> None:
        self._live, self._clock = live, live.clock
        self._hardware, self._firmware = hardware, firmware
        self._awake_until, self._shown_tick, self._wakes_at = 0, 0, 0.0
        self.is_resting = False
        self.watchers: set[object] = set()  # any thread may join, for a reading in every period

    @property
    def is_stale(self) -> bool:
        """From any thread: whether the sensors' feeds need a `refresh` to be read."""
        return self.is_resting and self._shown_tick != self._clock.tick

    def review(self) -> None:
        """Call every `REVIEW_TICKS`, at the end of a period."""
        hardware, next_review = self._hardware, self._clock.tick + REVIEW_TICKS
        if self.is_resting:
            hardware.battery.rest()
            if self._wakes_at <= next_review:
                self.wake()
        elif self._clock.tick >= self._awake_until:
            self._wakes_at = self._firmware.idle_until()
            if self._wakes_at > next_review and hardware.fall_asleep():
                self.is_resting, self._shown_tick = True, self._clock.tick
                self._live.rest_changed.emit(None)

    def wake(self, _: object = None) -> None:
        self._awake_until = self._clock.deadline(_AWAKE_FOR)
        self.refresh()
        self._live.settle()
        self._hardware.wake()
        if self.is_resting:
            self.is_resting = False
            self._live.rest_changed.emit(None)
            self._firmware.resume()

    def refresh(self) -> None:
        """Publish what its sensors would now show."""
        if self.is_stale:
            self._live.settle()
            self._hardware.sense_at_rest()
            self._firmware.base.repeat_readings()
            self._shown_tick = self._clock.tick
