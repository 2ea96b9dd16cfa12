"""Runs a log again, and goes to any moment of it."""

import gc
import math
from concurrent.futures import Future
from typing import NamedTuple, TypeVar

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.sim.log import RunLog
from kachaka_isaac_sim.sim.playthrough import Playthrough
from kachaka_isaac_sim.sim.runner import Pace, Runner
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.sim.story import Remark
from kachaka_isaac_sim.sim.timeline import Timeline

T = TypeVar("T")

END = math.inf  # as a tick to seek: a log of version 1 may take longer than it says


class Position(NamedTuple):
    tick: int
    target: float | None  # the tick that is being sought
    is_playing: bool  # or will be, after the seek
    has_ended: bool


class Replay(Runner):
    """It takes its requests from the log alone, and pauses at the log's end.

    To go back, it starts the log again in a new simulation, so `simulation` changes.
    """

    def __init__(self, log: RunLog, pace: Pace) -> None:
        self._log, self._playthrough = log, Playthrough(log)
        super().__init__(self._playthrough.simulation, pace)
        self.timeline, self.is_playing = Timeline(log), True
        self.restarted: Event[Simulation] = Event()
        self.remarked: Event[Remark] = Event()  # only the first time that it passes an event
        self.arrived: Event[None] = Event()  # where it was seeking
        self.ended: Event[None] = Event()  # only the first time
        self.has_reached_end = False
        self._target: float | None = None
        self._farthest = -1  # tick
        self.position = Position(0, None, self.is_playing, self._playthrough.has_ended)

    @property
    def differences(self) -> list[str] | None:
        """From the logged ending. None until it has been there, or if the log has none."""
        return self.timeline.differences if self.has_reached_end else None

    def seek(self, tick: float) -> None:
        """Go there flat out, in place of any earlier seek. Call it on the simulation thread."""
        self._target = max(tick, 0)
        self._publish_position()

    def play(self, is_playing: bool = True) -> None:
        """Or pause. Call it on the simulation thread."""
        self.is_playing = is_playing
        self._publish_position()

    def post(self, request: Request[T], robot: int = 0) -> Future[T]:
        refusal: Future[T] = Future()
        refusal.set_exception(RobotError(ErrorCode.INVALID_REQUEST, "a replay cannot be changed"))
        return refusal

    def run(self) -> None:
        self._take_stock()
        super().run()

    def close(self) -> None:
        self._playthrough.close()

    def period_due(self, last: float) -> float:
        if self._target is not None:
            return last
        return super().period_due(last) if self.is_playing else math.inf

    def _advance(self) -> None:
        playthrough, target = self._playthrough, self._target
        if target is not None and target < playthrough.tick:
            self._restart()
        elif target != playthrough.tick and not playthrough.has_ended:
            playthrough.advance()
        self._take_stock()

    def _restart(self) -> None:
        self._playthrough.close()  # first, as Isaac Sim holds one stage at a time
        self._playthrough = Playthrough(self._log)
        self.simulation = self._playthrough.simulation
        self.restarted.emit(self.simulation)
        gc.collect()  # a simulation is full of cycles, and Python does not see its engine's size

    def _take_stock(self) -> None:
        playthrough, target = self._playthrough, self._target
        progress = playthrough.progress()
        self.timeline.learn(progress)
        if progress.tick > self._farthest:
            self._farthest = progress.tick
            for mark in progress.marks:
                self.remarked.emit(mark.remark)
        is_at_end = playthrough.has_ended and (target is None or target >= progress.tick)
        has_arrived = target is not None and (target == progress.tick or is_at_end)
        if has_arrived:
            self._target = None
        if is_at_end:
            self.is_playing = False
        self._publish_position()
        if is_at_end and not self.has_reached_end:
            self.has_reached_end = True
            self.ended.emit(None)
        if has_arrived:
            self.arrived.emit(None)

    def _publish_position(self) -> None:
        """One value, so that another thread never reads half of a change."""
        tick, has_ended = self._playthrough.tick, self._playthrough.has_ended
        self.position = Position(tick, self._target, self.is_playing, has_ended)
