"""Runs the application's threads one at a time, and lets time pass only while they all wait.

It has a thread of its own, which alone touches its state. The others leave it notes.
"""

import _thread
import collections
import functools
from collections.abc import Callable

from . import real
from .children import Launch
from .connection import Connection
from .lines import Line
from .report import describe, standing_lines
from .threads import Thread, Wait

_LOOK_PERIOD = 0.01  # s of wall time between looks at what cannot ring the bell
_LOOKS_UNTIL_OUTSIDE = 3  # at a running thread that the system keeps asleep
_OUTSIDE_GRACE = 100_000_000  # ns of waiting outside that count for nothing, so that runs repeat
_MOST_OWED = 500_000_000  # ns by which the clock may fall behind the wall's, and catch up
_PATIENCE = 2.0  # s of wall time for a signal, or a thread on real time, to end a deadlock
_BUSY_WARNING = 30.0  # s of wall time
NEVER_WOKEN = "nothing can ever wake the application"


class Scheduler:
    def __init__(
        self,
        connection: Connection,
        monotonic_origin: int,
        on_end: Callable[["Scheduler", str], None],
        on_loss: Callable[[], None],
    ) -> None:
        """The calling thread is the first. Both callbacks run on the scheduler's thread.

        `on_end` gets the report of a run that cannot go on. `on_loss`: the simulator is gone.
        """
        self.connection, self.monotonic_origin = connection, monotonic_origin
        self._on_end, self._on_loss = on_end, on_loss
        self.is_open = True
        self._notes: collections.deque[Callable[[], None]] = collections.deque()
        self._bell, self._closed = real.Bell(), real.Bell()
        self.first = Thread(self, "MainThread")
        self.first.adopt()
        self._running: Thread | None = self.first
        self._waits: list[Wait] = []  # in the order in which they began, which is that of waking
        self._outside: list[Thread] = []
        self._marks: list[int | None] = []  # of the running thread, one for each look
        self._owed, self._owed_at, self._is_paying = 0, 0, False  # for waits outside; ns
        self._stuck_since: float | None = None
        self._is_closing = False
        self.launches: list[Launch] = []
        _thread.start_new_thread(self._run, ())

    @property
    def now(self) -> int:
        return self.connection.now

    @property
    def epoch(self) -> int:
        return self.connection.epoch

    @property
    def call_cost(self) -> int:
        return self.connection.call_cost

    def began(self, wait: Wait) -> None:
        self._note(functools.partial(self._add, wait))
        if not self.is_open:
            wait.bell.ring()

    def abandoned(self, wait: Wait) -> None:
        self._note(functools.partial(self._drop, wait))

    def ended(self, thread: Thread) -> None:
        self._note(functools.partial(self._retire, thread))

    def close(self) -> None:
        """From another thread. All that wait go on in real time."""
        if not self._is_closing:
            self._is_closing = True
            self._bell.ring()
            self._closed.wait()

    def interrupt_first(self, error: BaseException) -> None:
        """On the scheduler's thread: raises `error` in the first thread's wait."""
        for wait in [each for each in self._waits if each.thread is self.first][-1:]:
            wait.error = error
            self._wake(wait)

    def standing_lines(self) -> list[Line]:
        """On the scheduler's thread: of the one that computes, or else of the first."""
        return standing_lines(self._running or self.first)

    def _note(self, note: Callable[[], None]) -> None:
        self._notes.append(note)
        self._bell.ring()

    def _add(self, wait: Wait) -> None:
        self._waits.append(wait)
        self._set_aside(wait.thread)

    def _drop(self, wait: Wait) -> None:
        """Its thread runs although it is not its turn, until it next waits."""
        if wait in self._waits:
            self._waits.remove(wait)
            self._let_out(wait.thread)

    def _retire(self, thread: Thread) -> None:
        thread.has_ended = True
        self._waits = [wait for wait in self._waits if wait.thread is not thread]
        self._set_aside(thread)

    def _set_aside(self, thread: Thread) -> None:
        if thread is self._running:
            self._running = None
        if thread.is_outside:
            thread.is_outside = False
            self._outside.remove(thread)

    def _let_out(self, thread: Thread) -> None:
        if not thread.is_outside:
            thread.is_outside = True
            self._outside.append(thread)

    def _wake(self, wait: Wait) -> None:
        self._waits.remove(wait)
        self._running, self._marks, self._stuck_since = wait.thread, [], None
        wait.bell.ring()

    def _run(self) -> None:
        try:
            while not self._is_closing:
                while self._notes:
                    self._notes.popleft()()
                if self._running:
                    self._watch(self._running)
                elif wait := self._first_due():
                    self._wake(wait)
                else:
                    self._pass_time()
        except ConnectionError:
            self._on_loss()
        finally:
            self.is_open = False
            self.connection.close()
            while self._notes:
                self._notes.popleft()()
            for wait in self._waits:
                wait.bell.ring()
            self._closed.ring()

    def _innermost(self) -> list[Wait]:
        """A signal's handler may wait inside another wait, which then cannot end before it."""
        last = {wait.thread: wait for wait in self._waits}
        return [wait for wait in self._waits if last[wait.thread] is wait]

    def _first_due(self) -> Wait | None:
        now = self.now
        for wait in self._innermost():
            try:
                if (wait.deadline is not None and wait.deadline <= now) or wait.is_ready():
                    return wait
            except (OSError, ValueError):  # its file was closed, as its own call will find
                return wait
        return None

    def _watch(self, thread: Thread) -> None:
        """A thread may block where we cannot see it: in a C library, or on the terminal."""
        if self._bell.wait(_LOOK_PERIOD):
            return
        if self.connection.has_news():
            self._end(self.connection.receive()["end"])
        self._marks.append(None if thread.is_exempt else thread.idle_mark())
        if len(self._marks) == round(_BUSY_WARNING / _LOOK_PERIOD) and not thread.is_exempt:
            warning = f"time stands still, as a thread has not waited for {_BUSY_WARNING:g} s:"
            self.connection.send({"warning": f"{warning} {describe(thread, None)}"})
        last = self._marks[-_LOOKS_UNTIL_OUTSIDE:]
        if last[0] is not None and last == last[:1] * _LOOKS_UNTIL_OUTSIDE:
            self._running = None
            if all(wait.thread is not thread for wait in self._waits):
                self._let_out(thread)
                self._owed += round(_LOOKS_UNTIL_OUTSIDE * _LOOK_PERIOD * 1e9)

    def _pass_time(self) -> None:
        waits, connection, before = self._innermost(), self.connection, self.now
        until = min((wait.deadline for wait in waits if wait.deadline is not None), default=None)
        if self._outside or any(wait.is_outside for wait in waits):
            until = self._at_wall_speed(until)
        else:
            self._owed_at, self._is_paying = 0, False
            if self._is_child_starting():
                until = before
            elif until is None and not connection.calls and connection.is_alone:
                if self._is_deadlocked():
                    return self._end(NEVER_WOKEN)
                until = before
        if not self._notes and (reason := connection.exchange(until)):
            self._end(reason)
        if self._is_paying:
            self._owed = max(self._owed - (self.now - before), 0)
        return None

    def _at_wall_speed(self, until: int | None) -> int:
        """How far time may go while a thread waits on something outside."""
        self._owed_at = self._owed_at or real.monotonic_ns()
        if not self._is_paying or self._owed <= 0:
            self._bell.wait(
                _LOOK_PERIOD / (5 if self.connection.calls or not self._is_paying else 1)
            )
        since, self._owed_at = self._owed_at, real.monotonic_ns()
        self._owed = min(self._owed + self._owed_at - since, _MOST_OWED)
        self._is_paying = self._is_paying or self._owed >= _OUTSIDE_GRACE
        allowed = self.now + self._owed * self._is_paying
        return allowed if until is None else min(until, allowed)

    def _is_child_starting(self) -> bool:
        """The clock waits for it, or it would miss as much time as the machine can simulate."""
        self.launches[:] = [each for each in self.launches if each.is_starting(self.connection)]
        if self.launches:
            self._bell.wait(_LOOK_PERIOD / 5)
        return bool(self.launches)

    def _is_deadlocked(self) -> bool:
        self._stuck_since = self._stuck_since or real.monotonic()
        self._bell.wait(_LOOK_PERIOD)
        return real.monotonic() > self._stuck_since + _PATIENCE

    def _end(self, reason: str) -> None:
        places = [describe(wait.thread, wait) for wait in self._innermost()]
        places += [describe(each, None) for each in (self._running, *self._outside) if each]
        self._on_end(self, "\n  ".join([f"{reason}, at {self.now / 1e9:.2f} s:", *places]))
