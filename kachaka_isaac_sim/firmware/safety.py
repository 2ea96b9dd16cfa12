"""The pause, and the two things besides the stop button that cause one: steps and collisions."""

from typing import NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.hardware import Hardware

_ON_FLOOR = (False, False)


class CliffState(NamedTuple):
    enabled: bool
    paused: bool  # by a step
    over: tuple[bool, bool]  # left, right


class Safety:
    def __init__(self, config: Config, hardware: Hardware, clock: Clock) -> None:
        self._clock, self._report_delay = clock, config.commands.pause_report_delay
        self._report_due: int | None = None  # the tick at which the errors will show the pause
        self._steps_enabled, self._over = config.cliff.enabled, _ON_FLOOR
        self.paused = False
        self.lasting: tuple[ErrorCode, ...] = ()  # faults that the power button does not clear
        self.errors: Feed[tuple[ErrorCode, ...]] = Feed(())
        self.cliff = Feed(CliffState(self._steps_enabled, paused=False, over=_ON_FLOOR))
        self.pause_began: Event[None] = Event()
        hardware.cliff.listen(self._on_cliff)
        hardware.lidar_failed.listen(self._on_lidar)
        if config.collision.stop:
            hardware.bumped.listen(lambda _: self.pause(ErrorCode.COLLISION))

    @property
    def over_edge(self) -> bool:
        return self._over != _ON_FLOOR

    @property
    def is_steady(self) -> bool:
        return self._report_due is None

    def pause(self, *causes: ErrorCode) -> None:
        self.paused = True
        if causes or not self._report_delay:
            self._report_pause(*causes)
        elif self._report_due is None:
            self._report_due = self._clock.deadline(self._report_delay)
        self.pause_began.emit(None)

    def advance(self) -> None:
        """Call in each control period."""
        if self._report_due is not None and self._report_due <= self._clock.tick:
            self._report_pause()

    def resume(self) -> None:
        self.paused, self._report_due = False, None
        self.errors.update(self.lasting)
        self._publish_cliff()

    def _report_pause(self, *causes: ErrorCode) -> None:
        self._report_due = None
        self.errors.update(tuple(dict.fromkeys((ErrorCode.PAUSED, *self.errors.value, *causes))))

    def _on_cliff(self, over: tuple[bool, bool]) -> None:
        is_new_drop, self._over = self._over == _ON_FLOOR, over
        if is_new_drop:
            self.pause(ErrorCode.STEP_DETECTED)
        self._publish_cliff()

    def _on_lidar(self, failed: bool) -> None:
        others = [code for code in self.errors.value if code not in self.lasting]
        self.lasting = (ErrorCode.LIDAR_FAULT,) if failed else ()
        self.errors.update((*others, *self.lasting))

    def _publish_cliff(self) -> None:
        paused = ErrorCode.STEP_DETECTED in self.errors.value
        self.cliff.update(CliffState(self._steps_enabled, paused, self._over))
