"""Runs the simulation in lockstep with an application: time passes only while all of it waits.

The simulation and the gRPC front end share one thread and one event loop, whose clock is the
simulated one. So the order of everything is fixed, and a run repeats.
"""

import contextlib
import datetime
import logging
import math
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.frontends.grpc.server import ApiServer
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.sim.runner import Pace, Runner
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.calls import CallLog
from kachaka_isaac_sim.testing.lockstep.client.scheduler import NEVER_WOKEN
from kachaka_isaac_sim.testing.lockstep.loop import Events, SimulatedLoop
from kachaka_isaac_sim.testing.lockstep.peer import Peer

T = TypeVar("T")

FLAT_OUT = Pace.steady(math.inf)
_SLICE = 0.01  # s of wall time after which an application hears how far time has got
_LONGEST_SLEEP = 0.1  # s of wall time, so that `stop` is noticed
_QUIET_TIME = 65 * 10**9  # ns: longer than any timer of an idle robot
_PATIENCE = 2.0  # s of wall time for a person to do something
_REPORTING = 10.0  # s of wall time for the application to say where it stands, on a busy machine

_log = logging.getLogger(__name__)


class LockstepRunner(Runner):
    def __init__(
        self,
        simulation: Simulation,
        start: datetime.datetime | None = None,
        time_limit: float | None = None,
        pace: Pace = FLAT_OUT,
    ) -> None:
        """`pace` is the most. `start` is the date at time 0, by default the present second."""
        super().__init__(simulation, pace)
        self.epoch = round(start.timestamp() * 1e6) * 1000 if start else int(time.time()) * 10**9
        self.stops_at_the_end = True  # or the application is told, and goes on
        self.start_up = 5.0  # s of wall time for which the clock waits for a Python to join
        self.verdict = ""  # why the run could not go on
        self.heard: Event[dict[str, Any]] = Event()  # each message of the application
        self.calls: CallLog | None = None  # set it to have them noted
        self._joined = 0  # processes so far
        self._loop, self._time_limit = SimulatedLoop(), time_limit
        self._peers: list[Peer] = []
        self._alone_since = (time.monotonic(), 0)  # wall s, simulated ns
        self._is_real_time = False
        self._last_period = -math.inf  # wall s
        self._quiet_since = (0.0, 0)  # wall s, simulated ns
        self._give_up_at = math.inf  # wall s

    @contextlib.contextmanager
    def serving(self, maps: MapStore, host: str, first_port: int) -> Iterator[ApiServer]:
        """Enter it before `run`, and leave it afterwards. It sets `address`."""
        loop, self._server = self._loop, ApiServer(self._loop, self.epoch)
        with contextlib.closing(loop), socket.create_server(("127.0.0.1", 0)) as listener:
            self.address = f"127.0.0.1:{listener.getsockname()[1]}"
            try:
                loop.run_on_real_time(self._server.start(self, maps, host, first_port))
                self._server.called.listen(self._on_plain_call)
                loop.add_reader(listener, self._accept, listener)
                yield self._server
            finally:
                self.stop()
                loop.remove_reader(listener)
                for peer in self._peers:
                    peer.close()
                loop.run_on_real_time(self._server.stop())

    def call(self, function: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        with contextlib.suppress(RuntimeError):  # it has stopped, as the caller will find
            self._loop.call_soon_threadsafe(self._serve, function, future)
        return future

    def run(self) -> None:
        self._alone_since = time.monotonic(), 0
        self._loop.selector.when_idle = self._when_idle
        try:
            self._loop.run_forever()
        finally:
            self._loop.selector.when_idle = None

    def end(self, reason: str) -> None:
        """On the simulation thread: asks the application where it stands, and then stops."""
        for peer in self._peers:
            peer.answer(end=reason, **self._news())
        if self.stops_at_the_end:
            self.verdict = reason
            self._give_up_at = time.monotonic() + _REPORTING * bool(self._peers)

    def say_if_never_joined(self) -> None:
        if not self._joined and not self._is_real_time:
            _log.warning(
                "no Python 3.10 or later joined the simulator's clock, so it runs at real time"
            )

    def _accept(self, listener: socket.socket) -> None:
        self._joined, self._is_real_time = self._joined + 1, False
        cost, name = self.simulation.config.lockstep.call_cost, f"lockstep:{self._joined}"
        peer = Peer(name, listener.accept()[0], self._server, cost, self._on_message, self.calls)
        self._peers.append(peer)
        clock = self._news() | {"epoch": self.epoch, "call_cost": round(cost * 1e9)}
        run = {"seed": self.simulation.seed, "addresses": self._server.addresses}
        peer.send(clock | run | {"wants_lines": bool(self.calls)})

    def _news(self) -> dict[str, object]:
        return {"now": self._loop.now, "joined": self._joined, "alone": len(self._peers) == 1}

    def _on_message(self, message: dict[str, Any]) -> None:
        self.heard.emit(message)
        if "report" in message:
            self.verdict = message["report"]
            self.stop()

    def _on_plain_call(self, _: None) -> None:
        if not self._peers:
            self._go_real_time()

    def _go_real_time(self) -> None:
        self.say_if_never_joined()
        self._is_real_time = True

    def _when_idle(self, timeout: float | None) -> Events:
        """The loop has nothing to do for `timeout` simulated seconds."""
        loop, wall = self._loop, time.monotonic()
        if self.stopped or wall >= self._give_up_at:
            loop.stop()
            return []
        if not all(peer.is_open for peer in self._peers):
            self._peers = [peer for peer in self._peers if peer.is_open]
            self._alone_since = wall, loop.now
        if self.verdict or self._answer_those_due(wall):
            return loop.selector.poll(_LONGEST_SLEEP)
        targets = [peer.until for peer in self._peers if peer.until is not None]
        if targets or timeout is not None or not self._is_settled():
            self._quiet_since = wall, loop.now
        if timeout is not None:
            targets.append(loop.now + max(round(timeout * 1e9), 1))
        if not self._peers:
            targets.append(self._real_time_target(wall))
        elif loop.now > self._quiet_since[1] + _QUIET_TIME:
            if wall > self._quiet_since[0] + _PATIENCE:
                self._quiet_since = wall, loop.now
                self.end(NEVER_WOKEN)
            return loop.selector.poll(_SLICE)
        else:
            targets.append(self._quiet_since[1] + _QUIET_TIME + 1)
        if self._time_limit is not None:
            if loop.now >= (limit := round(self._time_limit * 1e9)):
                self.end(f"the time limit of {self._time_limit:g} simulated seconds has passed")
                return loop.selector.poll(_SLICE)
            targets.append(limit)
        delay = self._advance_to(min(targets), wall + _SLICE)
        return loop.selector.poll(delay if self._peers else max(delay, _SLICE / 2))

    def _answer_those_due(self, wall: float) -> bool:
        """Whether any process runs now."""
        now = self._loop.now
        for peer in self._peers:
            if peer.waiting_since is not None:
                is_due = peer.replies or (peer.until is not None and peer.until <= now)
                if is_due:
                    self._quiet_since = wall, now
                if is_due or wall > peer.waiting_since + _SLICE:
                    peer.answer(**self._news())
        return any(peer.waiting_since is None for peer in self._peers)

    def _is_settled(self) -> bool:
        """Whether the robots would stay as they are for ever."""
        is_working = any(robot.commands.is_working for robot in self.simulation.robots)
        return not is_working and not self._faults.has_timers

    def _real_time_target(self, wall: float) -> int:
        """With no Python process. One may be starting, so the clock first waits a little."""
        since, start = self._alone_since
        if wall > since + self.start_up:
            self._go_real_time()
        target = start + round((wall - since) * 1e9) * self._is_real_time
        return max(target, self._loop.now)

    def _advance_to(self, target: int, wall_limit: float) -> float:
        """Or less far, if there is work. Returns the wall seconds that the pace asks to wait."""
        loop, clock = self._loop, self.simulation.clock
        loop.is_woken = False
        while (next_tick := -(-(clock.tick + 1) * 10**9 // clock.rate)) <= target:
            wall = time.monotonic()
            if (due := self.period_due(self._last_period)) > wall:
                return min(due - wall, _SLICE)
            self._last_period = max(due, wall - _LONGEST_SLEEP)
            loop.now = next_tick
            self.simulation.advance()
            if loop.is_woken or wall > wall_limit:
                return 0.0
        loop.now = target
        return 0.0
