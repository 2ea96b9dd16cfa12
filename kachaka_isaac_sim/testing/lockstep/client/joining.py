"""Puts this process on a simulator's clock: for its whole life, or for a while."""

import asyncio
import atexit
import contextlib
import logging
import os
import random  # noqa: TID251 - it is the application's
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from . import real
from .children import Launch, patch_launches
from .clocks import patch_clocks
from .connection import Connection
from .report import crash_report
from .routing import Router
from .scheduler import Scheduler
from .threads import open_clocks
from .waits import join_the_others, patch_waits

_UPTIME = 1000 * 10**9  # ns that the monotonic clocks read at time 0, the same in every run
_JOINED = "_kachaka_lockstep_joined"  # on `sys`, as this file can be loaded under two names


class RunIsOver(BaseException):
    """For a loop that has caught the error which said so, and would go on for ever."""


class Membership:
    """The calling thread, and all that it starts, are on simulated time until `leave`."""

    def __init__(self, connect: Callable[[], Scheduler]) -> None:
        if is_joined():
            raise RuntimeError("this process is on a simulator's clock already")
        with contextlib.ExitStack() as patches:
            router = Router(lambda: self.scheduler.connection)
            for group in (patch_clocks(), patch_waits(), router.patch()):
                for undo in group:
                    patches.callback(undo)
            self._connect = connect
            self._join()
            patches.callback(open_clocks.clear)
            setattr(sys, _JOINED, True)
            patches.callback(delattr, sys, _JOINED)
            self._patches = patches.pop_all()
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._join_after_fork)

    def leave(self) -> None:
        """Puts everything back. Threads that still wait go on in real time."""
        self.scheduler.close()
        self._patches.close()

    def expect_child(self, pid: int, is_python: bool) -> None:
        launches, joined = self.scheduler.launches, self.scheduler.connection.joined
        launches.append(Launch(pid, is_python, max([joined, *(x.joined for x in launches)]) + 1))

    def _join(self) -> None:
        self.scheduler = self._connect()
        open_clocks[:] = [self.scheduler]

    def _join_after_fork(self) -> None:
        if (inherited := self.scheduler).is_open:
            inherited.is_open = False
            inherited.connection.close()
            self._join()


def is_joined() -> bool:
    return hasattr(sys, _JOINED)


def join_for_now(address: str, error_type: type[Exception]) -> Membership:
    """If the run cannot go on, the calling thread gets the report as an `error_type`."""
    told_at: set[int] = set()

    def connect() -> Scheduler:
        connection = Connection(address)
        # On from the real clock, so that a deadline which was set before stays true.
        origin = (real.monotonic_ns() // 10**9 + 1) * 10**9 - connection.now
        return Scheduler(connection, origin, interrupt, on_loss=lambda: None)

    def interrupt(scheduler: Scheduler, report: str) -> None:
        scheduler.interrupt_first((RunIsOver if scheduler.now in told_at else error_type)(report))
        told_at.add(scheduler.now)

    return Membership(connect)


def join_for_good(address: str) -> None:
    """At the start of a process that `kachaka-sim run` or a scenario has started."""

    def connect() -> Scheduler:
        connection = Connection(address)
        random.seed(connection.seed + ((connection.joined - 1) << 64))  # each process its own
        return Scheduler(connection, _UPTIME, _report_and_stand, _die)

    def stop_waiting() -> None:
        """From here Python freezes every other thread, the scheduler's too."""
        membership.scheduler.is_open = False

    def tell_of_crash() -> None:
        """Python keeps an uncaught exception, whichever hook has printed it."""
        if error := getattr(sys, "last_value", None):
            with contextlib.suppress(OSError):
                membership.scheduler.connection.send({"crash": crash_report(error)})

    membership = Membership(connect)
    if sys.platform == "win32":  # its usual loop waits where we cannot see it
        asyncio.set_event_loop_policy(asyncio.WindowsSelectorEventLoopPolicy())
    list(patch_launches(membership.expect_child))
    # Our own imports have loaded logging, which counts `relativeCreated` from then.
    vars(logging)["_startTime"] = time.time_ns() if sys.version_info >= (3, 13) else time.time()
    for function in (join_the_others, tell_of_crash):  # the first to be registered runs last
        threading._register_atexit(function)  # type: ignore[attr-defined]
    atexit.register(stop_waiting)


def _report_and_stand(scheduler: Scheduler, report: str) -> None:
    """The simulator then ends the process."""
    _flush()
    scheduler.connection.send({"report": report, "lines": scheduler.standing_lines()})
    while True:
        scheduler.connection.receive()


def _die() -> NoReturn:
    """The simulator is gone, as the leader of our process group tells the user."""
    _flush()
    os._exit(1)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
