"""Runs a log again."""

import collections
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.sim.log import RunLog, as_text, follow_results
from kachaka_isaac_sim.sim.runner import Pace, Runner
from kachaka_isaac_sim.sim.simulation import Simulation

T = TypeVar("T")


class Replay(Runner):
    """It takes its requests from the log alone, and holds the clock at the log's end."""

    def __init__(self, simulation: Simulation, pace: Pace, log: RunLog) -> None:
        super().__init__(simulation, pace)
        self._log, self._requests = log, collections.deque(log.requests)
        self.ended: Event[None] = Event()
        self.differences: list[str] | None = None  # None until the end, or if the log has none
        self._results = follow_results(simulation)
        simulation.advanced.listen(self._catch_up)

    @property
    def pace(self) -> Pace:
        return Pace.steady(0.0) if self._is_at_end else self._pace

    @pace.setter
    def pace(self, pace: Pace) -> None:
        self._pace = pace

    @property
    def _is_at_end(self) -> bool:
        return self.simulation.clock.tick >= self._log.last_tick

    def post(self, request: Request[T], robot: int = 0) -> Future[T]:
        refusal: Future[T] = Future()
        refusal.set_exception(RobotError(ErrorCode.INVALID_REQUEST, "a replay cannot be changed"))
        return refusal

    def run(self) -> None:
        self._catch_up(None)
        super().run()

    def _catch_up(self, _: None) -> None:
        simulation = self.simulation
        while self._requests and self._requests[0].tick <= simulation.clock.tick:
            logged = self._requests.popleft()
            with contextlib.suppress(Exception):  # in that run, it went to whoever had asked
                simulation.apply(logged.request, logged.robot)
        if simulation.clock.tick == self._log.last_tick:
            if self._log.ending is not None:
                self.differences = [*self._compare(self._log.ending)]
            self.ended.emit(None)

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
