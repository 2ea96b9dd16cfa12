"""A thread that is on simulated time, and how it waits."""

import _thread
import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from . import real

_SPINS = 1000  # looks at the clock with no wait between them, which then cost as much as a call
_SIGNAL_PERIOD = 0.25  # s of wall time: a signal that comes just before a wait does not end it
_own = _thread._local()
open_clocks: list["Clock"] = []  # one at most


class Wait:
    """One thread's wait, until `is_ready` holds or the deadline comes."""

    def __init__(
        self,
        thread: "Thread",
        what: str,
        is_ready: Callable[[], object],
        deadline: int | None = None,
        is_outside: bool = False,
    ) -> None:
        self.thread, self.what, self.is_ready = thread, what, is_ready
        self.deadline, self.is_outside = deadline, is_outside
        self.bell = real.Bell()
        self.error: BaseException | None = None  # to be raised in the thread


class Clock(Protocol):
    """What a thread needs of the scheduler."""

    is_open: bool
    monotonic_origin: int  # ns: what the monotonic clocks read at time 0

    @property
    def now(self) -> int: ...

    @property
    def epoch(self) -> int: ...

    @property
    def call_cost(self) -> int: ...

    def began(self, wait: Wait) -> None: ...

    def abandoned(self, wait: Wait) -> None: ...

    def ended(self, thread: "Thread") -> None: ...


class Thread:
    def __init__(self, clock: Clock, name: str, is_lasting: bool = False) -> None:
        """A lasting thread goes on to the next simulator's clock, as a pool's worker must."""
        self.clock, self.name, self.is_lasting = clock, name, is_lasting
        self.ident = self._native_id = 0
        self.is_exempt = False  # for now it is on real time, though no other thread may run
        self.is_outside = False  # it was found blocked on something unknown, and runs free
        self.has_ended = False
        self._spins = 0

    def adopt(self) -> None:
        """Makes it the calling thread."""
        self.ident, self._native_id, _own.thread = (
            _thread.get_ident(),
            _thread.get_native_id(),
            self,
        )

    def wait(
        self,
        what: str,
        is_ready: Callable[[], object],
        timeout: float | None = None,
        is_outside: bool = False,
    ) -> float | None:
        """Lets the other threads run, and time pass. `is_ready` is asked from another thread.

        Returns what is left of `timeout`. The caller goes on to its real wait with that: it is
        over at once, unless lockstep has ended meanwhile.
        """
        clock, self._spins = self.clock, 0
        deadline = None if timeout is None else clock.now + _nanoseconds(timeout)
        wait = Wait(self, what, is_ready, deadline, is_outside)
        try:
            clock.began(wait)
            while not wait.bell.wait(_SIGNAL_PERIOD):
                pass
        except BaseException:  # from a signal's handler
            clock.abandoned(wait)
            raise
        if wait.error:
            raise wait.error
        return None if deadline is None else max(deadline - clock.now, 0) / 1e9

    def spin(self, weight: int = 1) -> None:
        """Call at each look that does not wait, so that a loop of such looks still gets on."""
        self._spins += weight
        if self.is_outside:
            self.wait("its turn", never, 0)
        elif self._spins >= _SPINS:
            self.wait("a loop that does not sleep", never, self.clock.call_cost / 1e9)

    def idle_mark(self) -> int | None:
        """None while the system would let it run. Else a value that changes once it has run."""
        if sys.platform != "linux":
            return time.process_time_ns() // 10_000_000  # with no /proc, the whole process counts
        else:  # noqa: RET505 - the type checker needs the branch
            try:
                status = Path(f"/proc/self/task/{self._native_id}/stat").read_bytes()
            except OSError:  # it has not begun yet
                return None
            is_asleep = status.rpartition(b") ")[2].startswith(b"S")
            return _cpu_time(time.pthread_getcpuclockid(self.ident)) if is_asleep else None


_cpu_time = getattr(time, "clock_gettime_ns", int)


def never() -> bool:
    return False


def governed() -> Thread | None:
    """The calling thread, if it is on simulated time now."""
    thread: Thread | None = getattr(_own, "thread", None)
    if thread and not thread.clock.is_open and open_clocks and thread.is_lasting:
        thread.clock, thread.is_outside = open_clocks[0], False
    return thread if thread and thread.clock.is_open and not thread.is_exempt else None


@contextlib.contextmanager
def on_real_time() -> Iterator[None]:
    """Simulated time stands still meanwhile. Threads that are started stay on real time."""
    if not (thread := governed()):
        yield
        return
    thread.is_exempt = True
    try:
        yield
    finally:
        thread.is_exempt = False


def wait_until(what: str, is_ready: Callable[[], object], timeout: float | None = None) -> bool:
    """From any thread, on whichever clock it has."""
    if (thread := governed()) and not is_ready():
        timeout = thread.wait(what, is_ready, timeout)
    end = real.monotonic() + (threading.TIMEOUT_MAX if timeout is None else timeout)
    while not is_ready() and real.monotonic() < end:
        real.sleep(0.002)
    return bool(is_ready())


def _nanoseconds(seconds: float) -> int:
    """A wait that is above zero must take some time, or a loop around it would never end."""
    return max(round(min(seconds, threading.TIMEOUT_MAX) * 1e9), 1) if seconds > 0 else 0
