"""Makes the standard library's waits tell the scheduler, for the threads on simulated time.

Events, conditions, queues, futures and timers are built on locks, and asyncio on a selector. Each
replacement first waits in the scheduler, and then makes the real call, which is over at once.
"""

import _thread
import concurrent.futures
import queue
import select
import selectors
import socket
import subprocess
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from . import real
from .native import Undo, override, redirect, replace
from .threads import Thread, Wait, governed, never, on_real_time

_started: "weakref.WeakKeyDictionary[threading.Thread, Thread]" = weakref.WeakKeyDictionary()


def patch_waits() -> Iterator[Undo]:
    yield redirect(time.sleep, _sleep)
    yield from _patch_locks()
    yield from _patch_threads()
    yield from _patch_simple_queue()
    for owner, name in (
        (threading.Event, "is_set"),
        (queue.Queue, "empty"),
        (queue.Queue, "qsize"),
        (queue.Queue, "get"),
        (concurrent.futures.Future, "done"),
    ):
        yield replace(owner, name, _counted(getattr(owner, name)))
    for name in ("SelectSelector", "PollSelector", "EpollSelector", "KqueueSelector"):
        if kind := getattr(selectors, name, None):
            yield replace(kind, "select", _selecting(kind.select))
    for name in ("accept", "recv", "recv_into", "recvfrom"):
        yield replace(socket.socket, name, _receiving(getattr(socket.socket, name)))
    yield replace(subprocess.Popen, "_wait", _awaiting_exit(vars(subprocess.Popen)["_wait"]))


def join_the_others() -> None:
    """As Python does before it exits, which it would do on real time."""
    while others := [
        each
        for each in threading.enumerate()
        if not each.daemon and each in _started and not _started[each].has_ended
    ]:
        others[0].join()


def _sleep(seconds: float) -> None:
    if (thread := governed()) and 0 <= seconds < threading.TIMEOUT_MAX:
        # With no cost, a loop around sleep(0) would hold the clock for ever.
        seconds = thread.wait("a sleep", never, seconds or 1e-4) or 0.0
        if not seconds:
            return
    real.sleep(seconds)


def _counted(original: Callable[..., Any]) -> Callable[..., Any]:
    def look(*arguments: Any, **named: Any) -> Any:
        if thread := governed():
            thread.spin()
        return original(*arguments, **named)

    return look


def _patch_locks() -> Iterator[Undo]:
    reentrant: Any = _thread.RLock
    for kind in (_thread.LockType, reentrant):
        acquire = _acquiring(vars(kind)["acquire"])
        yield override(kind, "acquire", acquire)
        yield override(kind, "__enter__", acquire)
    restore = vars(reentrant)["_acquire_restore"]

    def acquire_restore(lock: Any, state: Any) -> None:
        """A condition takes its lock back with this."""
        lock.acquire()
        lock.release()
        restore(lock, state)

    yield override(reentrant, "_acquire_restore", acquire_restore)


def _acquiring(original: Callable[..., bool]) -> Callable[..., bool]:
    def is_free(lock: Any) -> bool:
        if taken := original(lock, False):
            lock.release()
        return taken

    def acquire(lock: Any, blocking: bool = True, timeout: float = -1) -> bool:
        if blocking and (timeout == -1 or timeout >= 0):
            if original(lock, False):
                return True
            if thread := governed():
                left = thread.wait("", lambda: is_free(lock), None if timeout < 0 else timeout)
                timeout = -1 if left is None else left
        elif thread := governed():
            if original(lock, blocking, timeout):
                return True
            thread.spin()
        return original(lock, blocking, timeout)

    return acquire


def _patch_simple_queue() -> Iterator[Undo]:
    original = vars(queue.SimpleQueue)["get"]

    def get(items: Any, block: bool = True, timeout: float | None = None) -> Any:
        if block and (timeout or 0) >= 0 and items.empty() and (thread := governed()):
            timeout = thread.wait("SimpleQueue.get", lambda: not items.empty(), timeout)
        return original(items, block and timeout != 0, timeout)

    yield override(queue.SimpleQueue, "get", _counted(get))
    yield override(queue.SimpleQueue, "get_nowait", _counted(vars(queue.SimpleQueue)["get_nowait"]))


def _patch_threads() -> Iterator[Undo]:
    kind = threading.Thread
    original_start, original_join, original_is_alive = kind.start, kind.join, kind.is_alive

    def start(self: Any) -> None:
        parent = governed()
        is_pytests = getattr(getattr(self, "function", None), "__module__", "") == "pytest_timeout"
        if not parent or self in _started or self.ident or is_pytests:
            return original_start(self)
        clock, body = parent.clock, self._bootstrap_inner
        child = _started[self] = Thread(clock, self.name, is_lasting=True)
        turn = Wait(child, "its start", lambda: True)

        def run_in_turn() -> None:
            del self._bootstrap_inner
            child.adopt()
            turn.bell.wait()
            try:
                body()
            finally:
                child.is_exempt = True
                child.clock.ended(child)

        self._bootstrap_inner = run_in_turn
        clock.began(turn)  # from here, so that the order does not depend on the system
        try:
            return original_start(self)
        except RuntimeError:
            clock.ended(child)
            raise

    def join(self: threading.Thread, timeout: float | None = None) -> None:
        thread, other = governed(), _started.get(self)
        if thread and other and other is not thread and other.clock is thread.clock:
            timeout = thread.wait(f"thread {self.name} to end", lambda: other.has_ended, timeout)
            if not other.has_ended and timeout == 0:
                return None
            with on_real_time():  # for the moment that the system needs to clear it away
                return original_join(self, None if other.has_ended else timeout)
        return original_join(self, timeout)

    def is_alive(self: threading.Thread) -> bool:
        if (thread := governed()) and (other := _started.get(self)) and other.clock is thread.clock:
            thread.spin()
            return not other.has_ended
        return original_is_alive(self)

    for name, function in (("start", start), ("join", join), ("is_alive", is_alive)):
        yield replace(kind, name, function)


def _selecting(original: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
    def select_(selector: selectors.BaseSelector, timeout: float | None = None) -> list[Any]:
        if (timeout is None or timeout > 0) and (thread := governed()):
            is_outside = not all(map(_is_own_pipe, selector.get_map().values()))
            what = "a socket or a pipe" if is_outside else "its asyncio tasks"
            timeout = thread.wait(what, lambda: original(selector, 0), timeout, is_outside)
        return original(selector, timeout)

    return select_


def _is_own_pipe(key: selectors.SelectorKey) -> bool:
    """That by which other threads wake an event loop."""
    reader = key.data[0] if isinstance(key.data, tuple) and key.data else None
    return getattr(getattr(reader, "_callback", None), "__name__", "") == "_read_from_self"


def _receiving(original: Callable[..., Any]) -> Callable[..., Any]:
    def receive(source: socket.socket, *arguments: Any, **named: Any) -> Any:
        def is_readable() -> bool:
            return bool(select.select([source], [], [], 0)[0])

        has_flags = len(arguments) > 1 or bool(named)  # one of which may say not to wait
        if (thread := governed()) and not has_flags and (timeout := source.gettimeout()) != 0:
            left = thread.wait("a socket", is_readable, timeout, is_outside=True)
            if left == 0 and not is_readable():
                raise TimeoutError("timed out")
        return original(source, *arguments, **named)

    return receive


def _awaiting_exit(original: Callable[..., int]) -> Callable[..., int]:
    def wait(process: "subprocess.Popen[Any]", timeout: float | None) -> int:
        if (thread := governed()) and process.returncode is None:
            left = thread.wait("a subprocess", lambda: process.poll() is not None, timeout, True)
            if timeout is not None and left == 0 and process.poll() is None:
                raise subprocess.TimeoutExpired(process.args, timeout)
        return original(process, timeout)

    return wait
