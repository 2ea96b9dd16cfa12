"""The clocks and the waits as they are without lockstep."""

import _thread
import time

from .native import copy_of

monotonic, monotonic_ns = copy_of(time.monotonic), copy_of(time.monotonic_ns)
sleep, date = copy_of(time.sleep), copy_of(time.time)
acquire = _thread.LockType.acquire


class Bell:
    """Wakes the one thread that waits on it. It may be rung from a signal handler."""

    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        acquire(self._lock)

    def ring(self) -> None:
        try:  # noqa: SIM105 - every thread switch pays for this
            self._lock.release()
        except RuntimeError:  # it has rung already
            pass

    def wait(self, timeout: float = -1) -> bool:
        return acquire(self._lock, True, timeout)
