"""One pass through a log, in a simulation of its own."""

import collections
import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kachaka_isaac_sim.sim.log import RunLog, as_text, follow_results
from kachaka_isaac_sim.sim.simulation import Robot
from kachaka_isaac_sim.sim.story import Remark, commentary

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


class Mark(NamedTuple):
    tick: int  # the first at which the event has happened
    remark: Remark


class Progress(NamedTuple):
    """What a playthrough has found so far."""

    tick: int
    length: int  # ticks; it grows while a log of version 1 waits for a trip
    skipped: int  # marks before those given
    marks: list[Mark]
    differences: list[str] | None


class Playthrough:
    """At each tick, the controls that the log has for that tick have been applied."""

    def __init__(self, log: RunLog) -> None:
        self.simulation = simulation = log.setup.start()
        self._log, self._requests = log, collections.deque(log.requests)
        self.differences: list[str] | None = None  # None until the end, or if the log has none
        self._results = follow_results(simulation)
        self._late = 0  # ticks by which it is behind the log
        self._graces = [_Grace(robot) for robot in simulation.robots if log.version == 1]
        self._marks: list[Mark] = []
        self._told = 0  # marks
        self.tick = 0  # unlike the simulation's, it is already the new one during a period
        commentary(simulation).listen(lambda remark: self._marks.append(Mark(self.tick, remark)))
        self._catch_up()

    @property
    def has_ended(self) -> bool:
        return self._logged_tick >= self._log.last_tick

    def advance(self) -> None:
        self.tick += 1
        self.simulation.advance()
        self._catch_up()

    def progress(self) -> Progress:
        """It gives each mark once."""
        marks, self._marks, skipped = self._marks, [], self._told
        self._told += len(marks)
        length = self._log.last_tick + self._late
        return Progress(self.tick, length, skipped, marks, self.differences)

    def close(self) -> None:
        self.simulation.engine.close()

    @property
    def _logged_tick(self) -> int:
        return self.tick - self._late

    def _catch_up(self) -> None:
        if self._graces and self._waits():
            self._late += 1
            return
        while self._requests and self._requests[0].tick <= self._logged_tick:
            logged = self._requests.popleft()
            with contextlib.suppress(Exception):  # in that run, it went to whoever had asked
                self.simulation.apply(logged.request, logged.robot)
        if self.has_ended and self._log.ending is not None:
            self.differences = [*self._compare(self._log.ending)]

    def _waits(self) -> bool:
        """Whether what is due would cut short a trip that had probably ended in the logged run."""
        tick = self._logged_tick
        due = itertools.takewhile(lambda logged: logged.tick <= tick, self._requests)
        robots = {logged.robot for logged in due if logged.request.name in _NEXT_ERRAND}
        is_last = self.has_ended and self._log.ending is not None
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
