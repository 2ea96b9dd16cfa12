"""An event loop on simulated time. The RPCs' own timers and deadlines run on it."""

import asyncio
import selectors
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Events = list[tuple[selectors.SelectorKey, int]]


class _Selector(selectors.DefaultSelector):
    """An event loop selects with a timeout exactly when it has nothing to do."""

    def __init__(self) -> None:
        super().__init__()
        self.when_idle: Callable[[float | None], Events] | None = None

    def poll(self, timeout: float | None) -> Events:
        return super().select(timeout)

    def select(self, timeout: float | None = None) -> Events:
        return self.when_idle(timeout) if self.when_idle and timeout != 0 else self.poll(timeout)


class SimulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.selector = _Selector()
        super().__init__(self.selector)
        self.now = 0  # ns
        self.is_woken = False  # there is new work

    def time(self) -> float:
        return self.now / 1e9 if self.selector.when_idle else super().time()

    def call_soon_threadsafe(
        self, callback: Callable[[*Ts], object], *args: *Ts, context: Context | None = None
    ) -> asyncio.Handle:
        handle = super().call_soon_threadsafe(callback, *args, context=context)
        self.is_woken = True
        return handle

    def run_in_executor(
        self, executor: Any, func: Callable[[*Ts], T], *args: *Ts
    ) -> asyncio.Future[T]:
        """At once, as time must not pass while a thread works at it."""
        future = self.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        return future

    def run_on_real_time(self, work: Coroutine[Any, Any, T]) -> T:
        """Before or after the run. On another thread, as the caller's may be running a loop."""
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(self.run_until_complete, work).result()
