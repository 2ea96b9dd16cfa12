"""Makes the standard library's clocks read simulated time, for the threads that are on it."""

import datetime
import functools
import gc
import sys
import time
import types
from collections.abc import Callable, Iterator
from typing import Any

from .native import Undo, copy_of, override, redirect, replace
from .threads import governed

_MONOTONIC = ("MONOTONIC", "MONOTONIC_RAW", "BOOTTIME")
_IS_MONOTONIC = {getattr(time, f"CLOCK_{name}", None): True for name in _MONOTONIC} | {
    getattr(time, "CLOCK_REALTIME", None): False
}


def patch_clocks() -> Iterator[Undo]:
    if timing := sys.modules.get("_pytest.timing"):  # so that pytest's durations stay real
        for name in ("time", "perf_counter", "sleep"):
            yield replace(timing, name, copy_of(getattr(time, name)))
    for name in ("time", "monotonic", "perf_counter"):
        for function, scale in ((getattr(time, name), 10**9), (getattr(time, f"{name}_ns"), 0)):
            yield redirect(function, _clock(copy_of(function), name != "time", scale))
    for name, scale in (("clock_gettime", 10**9), ("clock_gettime_ns", 0)):
        if function := getattr(time, name, None):
            yield redirect(function, _clock_by_id(copy_of(function), scale))
    localtime = copy_of(time.localtime)
    for function, count, convert in (
        (time.gmtime, 0, float),
        (time.localtime, 0, float),
        (time.ctime, 0, float),
        (time.asctime, 0, localtime),
        (time.strftime, 1, localtime),
    ):
        yield redirect(function, _defaulting_to_now(copy_of(function), count, convert))
    yield from _patch_datetime()


def _read(is_monotonic: bool) -> int | None:
    """In nanoseconds. None for a thread on real time."""
    if not (thread := governed()):
        return None
    thread.spin()
    clock = thread.clock
    return clock.now + (clock.monotonic_origin if is_monotonic else clock.epoch)


def _clock(original: Callable[[], float], is_monotonic: bool, scale: int) -> Callable[[], float]:
    def read() -> float:
        now = _read(is_monotonic)
        return original() if now is None else now / scale if scale else now

    return read


def _clock_by_id(original: Callable[[int], float], scale: int) -> Callable[[int], float]:
    def read(clock_id: int) -> float:
        now = _read(_IS_MONOTONIC[clock_id]) if clock_id in _IS_MONOTONIC else None
        return original(clock_id) if now is None else now / scale if scale else now

    return read


def _defaulting_to_now(
    original: Callable[..., Any], count: int, convert: Callable[[float], Any]
) -> Callable[..., Any]:
    """For a function that takes a time after `count` other arguments, and else reads the clock."""

    def call(*arguments: Any) -> Any:
        if arguments[count:] in ((), (None,)) and (now := _read(False)) is not None:
            return original(*arguments[:count], convert(now // 10**9))
        return original(*arguments)

    return call


def _patch_datetime() -> Iterator[Undo]:
    """`date.today` asks `time.time`, but these two ask the system."""
    kind = datetime.datetime
    originals = {name: vars(kind)[name] for name in ("now", "utcnow")}

    def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
        if (nanoseconds := _read(False)) is None:
            return originals["now"](cls, tz)
        seconds, rest = divmod(nanoseconds, 10**9)
        return cls.fromtimestamp(seconds, tz).replace(microsecond=rest // 1000)

    def utcnow(cls: Any) -> Any:
        if not governed():
            return originals["utcnow"](cls)
        return now(cls, datetime.timezone.utc).replace(tzinfo=None)

    replacements: dict[str, Callable[..., Any]] = {"now": now, "utcnow": utcnow}
    for kept in gc.get_referrers(kind):  # as in `default_factory=datetime.now`
        if isinstance(kept, types.BuiltinFunctionType) and kept.__name__ in replacements:
            yield redirect(kept, functools.partial(replacements[kept.__name__], kind))
    for name, function in replacements.items():
        yield override(kind, name, classmethod(function))
