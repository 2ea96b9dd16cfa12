"""Puts this process on a simulator's clock: for its whole life, or for a while."""

import atexit
import contextlib
import os
import random  # noqa: TID251 - it is the application's
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

from . import real
from .clocks import patch_clocks
from .connection import Connection
from .routing import Router
from .scheduler import Scheduler
from .waits import join_the_others, patch_waits

_UPTIME = 1000 * 10**9  # ns that the monotonic clocks read at time 0, the same in every run
_JOINED = "_kachaka_lockstep_joined"  # on `sys`, as this file can be loaded under two names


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
            self.scheduler = connect()
            setattr(sys, _JOINED, True)
            patches.callback(delattr, sys, _JOINED)
            self._patches = patches.pop_all()

    def leave(self) -> None:
        """Puts everything back. Threads that still wait go on in real time."""
        self.scheduler.close()
        self._patches.close()


def is_joined() -> bool:
    return hasattr(sys, _JOINED)


def join_for_now(address: str, error_type: type[Exception]) -> Membership:
    """If the run cannot go on, the calling thread gets the report as an `error_type`."""

    def connect() -> Scheduler:
        connection = Connection(address)
        # On from the real clock, so that a deadline which was set before stays true.
        origin = (real.monotonic_ns() // 10**9 + 1) * 10**9 - connection.now
        return Scheduler(connection, origin, interrupt, on_loss=lambda: None)

    def interrupt(scheduler: Scheduler, report: str) -> None:
        scheduler.interrupt_first(error_type(report))

    membership = Membership(connect)
    os.register_at_fork(after_in_child=lambda: setattr(membership.scheduler, "is_open", False))
    return membership


def join_for_good(address: str) -> None:
    """At the start of a process that `kachaka-sim run` or a scenario has started."""

    def connect() -> Scheduler:
        return Scheduler(Connection(address), _UPTIME, _report_and_stand, _die)

    def reconnect() -> None:
        inherited = membership.scheduler
        inherited.is_open = False
        inherited.connection.close()
        membership.scheduler = connect()

    def stop_waiting() -> None:
        """From here Python freezes every other thread, the scheduler's too."""
        membership.scheduler.is_open = False

    membership = Membership(connect)
    random.seed(membership.scheduler.connection.seed)
    os.register_at_fork(after_in_child=reconnect)
    threading._register_atexit(join_the_others)  # type: ignore[attr-defined]
    atexit.register(stop_waiting)  # the first to be registered runs last


def _report_and_stand(scheduler: Scheduler, report: str) -> None:
    """The simulator then ends the process."""
    _flush()
    scheduler.connection.send({"report": report})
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
