"""Runs the simulation against the wall clock, and lets front ends reach it from their threads."""

import gc
import math
import queue
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, NamedTuple, TypeVar

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule
from kachaka_isaac_sim.sim.simulation import Simulation

T = TypeVar("T")

_CATCH_UP = 0.25  # s of lag that is made up for; more is written off
_LONGEST_SLEEP = 0.1  # s, so that `stop` is noticed at any pace, by the loop and by its callers
# s. With every robot at rest the loop is pure Python, and a call waits this long at each of its
# many hand-overs between threads. Python's own 5 ms would make a call take a tenth of a second.
_SWITCH_INTERVAL = 0.0002
# s. A library call that drops Python's lock for an instant restarts that wait, and the loop wins
# it back. At rest such calls can come so often that no other thread runs, unless the loop sleeps.
_BETWEEN_NAPS, _NAP = 0.004, 0.00005
_YOUNG_OBJECTS = 50_000  # with Python's 700, a large fleet spends a tenth of its time collecting


class Pace(NamedTuple):
    """Simulated seconds for each wall second. Infinity is flat out; 0 holds the clock."""

    moving: float  # while a command moves a robot
    otherwise: float

    @classmethod
    def steady(cls, factor: float) -> "Pace":
        return cls(factor, factor)

    @classmethod
    def named(cls, realtime: str) -> "Pace":
        """From a value of `--realtime`."""
        if realtime == "auto":
            return AUTO_PACE
        return cls.steady(math.inf if realtime == "max" else float(realtime))


AUTO_PACE = Pace(moving=math.inf, otherwise=1.0)


class Runner:
    def __init__(self, simulation: Simulation, pace: Pace) -> None:
        self.simulation, self.pace = simulation, pace
        # Not SimpleQueue, whose `get` can wait for ever when its timeout is a few microseconds.
        self._calls: queue.Queue[tuple[Callable[[], Any], Future[Any]]] = queue.Queue()
        self.stopped = False
        self.paused_at: int | None = None  # the tick at which the clock holds, whatever the pace

    def call(self, function: Callable[[], T]) -> Future[T]:
        """From any thread: run `function` on the simulation thread, between control periods."""
        future: Future[T] = Future()
        self._calls.put((function, future))
        return future

    def post(self, request: Request[T], robot: int = 0) -> Future[T]:
        return self.call(lambda: self.simulation.apply(request, robot))

    def stop(self) -> None:
        """From any thread, or from a signal handler."""
        self.stopped = True

    def pause(self, after: int = 0) -> int:
        """Hold the clock once `after` more periods have run, flat out. Returns that tick."""
        tick = self.simulation.clock.tick
        self.paused_at = max(self.paused_at or 0, tick) + after if after else tick
        return self.paused_at

    def resume(self) -> None:
        self.paused_at = None

    def run(self) -> None:
        """Make the calling thread the simulation thread, until `stop`."""
        interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        gc.set_threshold(_YOUNG_OBJECTS)
        try:
            self._loop_until_stopped()
        finally:
            sys.setswitchinterval(interval)
            gc.set_threshold(*thresholds)

    def _loop_until_stopped(self) -> None:
        last = napped = time.monotonic()
        while not self.stopped:
            for _ in range(self._calls.qsize()):  # not those that come meanwhile: time must pass
                self._serve(*self._calls.get())
            now, due = time.monotonic(), self.period_due(last)
            if now < due:
                self._serve_one_within(min(due - now, _LONGEST_SLEEP))
            elif now > napped + _BETWEEN_NAPS and self.simulation.is_all_resting:
                time.sleep(_NAP)
                napped = time.monotonic()
            else:
                last = due if now - due < _CATCH_UP and due > last else now
                self._advance()

    def period_due(self, last: float) -> float:
        """The wall time at which the pace allows the period after one that began at `last`."""
        if (paused_at := self.paused_at) is not None:
            return last if self.simulation.clock.tick < paused_at else math.inf
        moving, factor = self.pace
        if moving != factor and self._may_hurry():
            factor = moving
        return last + self.simulation.clock.period / factor if factor else math.inf

    @property
    def _faults(self) -> FaultSchedule:
        return self.simulation.system(FaultSchedule)

    def _advance(self) -> None:
        self.simulation.advance()

    def _may_hurry(self) -> bool:
        """A robot in a lock waits for a person or a program, who must have the time to answer."""
        is_moving = False
        for robot in self.simulation.robots:
            if robot.commands.is_locked:
                return False
            is_moving |= robot.commands.moving
        return is_moving and not self._faults.holds_clock

    def _serve_one_within(self, timeout: float) -> None:
        try:
            call = self._calls.get(timeout=timeout)
        except queue.Empty:
            return
        self._serve(*call)

    @staticmethod
    def _serve(function: Callable[[], Any], future: Future[Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)


class StoppedError(KachakaSimError):
    """The simulation has stopped, so no answer will come."""


class Handle:
    """A front end's way to one robot. Outside `call`, only feeds and the config may be touched."""

    def __init__(self, runner: Runner, index: int) -> None:
        self.runner, self.index, self.simulation = runner, index, runner.simulation
        self.config, self.robot = self.simulation.config, self.simulation.robots[index]
        self.firmware, self.base = self.robot.firmware, self.robot.base
        self.hardware = self.robot.hardware

    def post(self, request: Request[T]) -> Future[T]:
        """Without waiting."""
        return self.runner.post(request, self.index)

    def ask(self, request: Request[T]) -> T:
        """Posts it, and waits for the answer."""
        return self._wait_for(self.post(request))

    def call(self, function: Callable[[], T]) -> T:
        """Runs `function` on the simulation thread, and waits for it."""
        return self._wait_for(self.runner.call(function))

    def apply(self, request: Request[T]) -> T:
        """Only on the simulation thread."""
        return self.simulation.apply(request, self.index)

    def _wait_for(self, future: Future[T]) -> T:
        while not wait([future], 0 if self.runner.stopped else _LONGEST_SLEEP).done:
            if self.runner.stopped:
                raise StoppedError("the simulator has stopped")
        return future.result()
