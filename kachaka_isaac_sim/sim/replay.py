"""Runs a log again."""

import collections
import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.sim.log import RunLog, as_text, follow_results
from kachaka_isaac_sim.sim.runner import Pace, Runner
from kachaka_isaac_sim.sim.simulation import Robot, Simulation

T = TypeVar("T")

_NEXT_ERRAND = ("start_command", "start_shortcut", "switch_map", "reset")
_SLOWER = 0.25  # the share by which a trip may take longer than it did in release 0.1.0


class _Grace:
    """How much longer a robot's command may take, as today's routes are not the logged ones."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._ticks = robot, 0.0
        robot.commands.finished.listen(self._forget)

    def spend(self, is_needed: bool) -> bool:
        """Called once a tick. It grows while the robot navigates, and shrinks while needed."""
        if not self._robot.commands.is_busy:
            self._ticks = 0.0
        self._ticks += -1 if is_needed else _SLOWER * self._robot.base.intent.underway
        return is_needed and self._ticks >= 0

    def _forget(self, _: object) -> None:
        self._ticks = 0.0


class Replay(Runner):
    """It takes its requests from the log alone, and holds the clock at the log's end."""

    def __init__(self, simulation: Simulation, pace: Pace, log: RunLog) -> None:
        super().__init__(simulation, pace)
        self._log, self._requests = log, collections.deque(log.requests)
        self.ended: Event[None] = Event()
        self.differences: list[str] | None = None  # None until the end, or if the log has none
        self._results = follow_results(simulation)
        self._late = 0  # ticks by which the replay is behind the log
        self._graces = [_Grace(robot) for robot in simulation.robots if log.version == 1]
        simulation.advanced.listen(self._catch_up)

    @property
    def pace(self) -> Pace:
        return Pace.steady(0.0) if self._is_at_end else self._pace

    @pace.setter
    def pace(self, pace: Pace) -> None:
        self._pace = pace

    @property
    def _tick(self) -> int:
        """In the log."""
        return self.simulation.clock.tick - self._late

    @property
    def _is_at_end(self) -> bool:
        return self._tick >= self._log.last_tick

    def post(self, request: Request[T], robot: int = 0) -> Future[T]:
        refusal: Future[T] = Future()
        refusal.set_exception(RobotError(ErrorCode.INVALID_REQUEST, "a replay cannot be changed"))
        return refusal

    def run(self) -> None:
        self._catch_up(None)
        super().run()

    def _catch_up(self, _: None) -> None:
        simulation = self.simulation
        if self._graces and self._waits():
            self._late += 1
            return
        while self._requests and self._requests[0].tick <= self._tick:
            logged = self._requests.popleft()
            with contextlib.suppress(Exception):  # in that run, it went to whoever had asked
                simulation.apply(logged.request, logged.robot)
        if self._tick == self._log.last_tick:
            if self._log.ending is not None:
                self.differences = [*self._compare(self._log.ending)]
            self.ended.emit(None)

    def _waits(self) -> bool:
        """Whether what is due would cut short a trip that had probably ended in the logged run."""
        due = itertools.takewhile(lambda logged: logged.tick <= self._tick, self._requests)
        robots = {logged.robot for logged in due if logged.request.name in _NEXT_ERRAND}
        is_last = self._is_at_end and self._log.ending is not None
        waits = [grace.spend(is_last or n in robots) for n, grace in enumerate(self._graces)]
        return any(waits)

    def _compare(self, ending: Sequence[Mapping[str, Any]]) -> Iterator[str]:
        """Keys that a later release has added to the ground truth are not in the log."""
        simulation, results = self.simulation, self._log.results
        for index, (robot, logged) in enumerate(zip(simulation.robots, ending, strict=False)):
            state = simulation.ground_truth(robot)
            keys = [key for key in logged if as_text(state.get(key)) != as_text(logged[key])]
            if results and as_text(results[index]) != as_text(self._results[index]):
                keys.insert(0, "the commands' results")
            if keys:
                yield f"{robot.name} differs in {', '.join(keys)}"
