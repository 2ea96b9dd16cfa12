"""Says where a thread stands in the user's code and what it waits for, or where it crashed."""

import linecache
import sys
import traceback
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any

from .lines import Line, is_standard, lines_of, outward, own_lines
from .threads import Thread, Wait

_LONGEST_MESSAGE = 200  # characters


def describe(thread: Thread, wait: Wait | None) -> str:
    """With no `wait`, the thread is running, or blocked where we cannot see."""
    frames = _frames_of(thread)
    if wait is None:
        doing = "waits on something outside" if thread.is_outside else "is running"
    else:
        doing = f"waits for {wait.what or _library_call(frames)}"
        if wait.deadline is not None:
            doing += f", until {wait.deadline / 1e9:.2f} s"
    tasks = (f"task {name} waits at {_place(chain)}" for name, chain in _tasks(frames))
    return "\n    ".join([f"thread {thread.name} {doing}, at {_place(frames)}", *tasks])


def standing_lines(thread: Thread) -> list[Line]:
    """Of its first task, if it runs an event loop."""
    frames = _frames_of(thread)
    return lines_of(next((chain for _, chain in _tasks(frames)), frames))


def crash_report(error: Any) -> dict[str, object]:
    while getattr(error, "exceptions", None):  # a group
        error = error.exceptions[0]
    name, text = type(error).__name__, str(error).strip().partition("\n")[0]
    if any(kind.__name__ == "RpcError" for kind in type(error).__mro__) and hasattr(error, "code"):
        name, text = f"gRPC's {error.code().name}", error.details() or ""
    stack = [(f.filename, f.lineno or 0, f.name) for f in traceback.extract_tb(error.__traceback__)]
    return {"error": name, "message": text[:_LONGEST_MESSAGE], "lines": own_lines(stack[::-1])}


def _frames_of(thread: Thread) -> list[FrameType]:
    return list(outward(sys._current_frames().get(thread.ident)))


def _place(frames: Sequence[FrameType]) -> str:
    for file, line, function in lines_of(frames):
        code = linecache.getline(file, line).strip()
        return f"{file}:{line} in {function}{code and ': '}{code}"
    return "no line of the application"


def _library_call(frames: Sequence[FrameType]) -> str:
    """All that `threading` and `queue` offer ends in a lock, so the outermost call says more."""
    name = "a lock"
    for frame in frames:
        owner, function = frame.f_locals.get("self"), frame.f_code.co_name
        is_entry = function in ("run", "_bootstrap_inner", "_worker")
        if is_entry or not is_standard(frame.f_code.co_filename):
            break
        name = f"{type(owner).__name__}.{function}" if owner is not None else function
    return name


def _tasks(frames: Sequence[FrameType]) -> Iterator[tuple[str, list[FrameType]]]:
    """Those of an event loop that the thread runs, each with its frames from the innermost."""
    loops = [f.f_locals.get("self") for f in frames if f.f_code.co_name == "_run_once"]
    if not loops or "asyncio" not in sys.modules:
        return
    for task in sorted(sys.modules["asyncio"].all_tasks(loops[0]), key=lambda t: t.get_name()):
        chain, awaited = [], task.get_coro()
        while frame := _frame_of(awaited):
            chain.append(frame)
            awaited = getattr(awaited, "cr_await", None) or getattr(awaited, "gi_yieldfrom", None)
        if lines_of(chain):
            yield task.get_name(), chain[::-1]


def _frame_of(awaitable: Any) -> Any:
    return getattr(awaitable, "cr_frame", None) or getattr(awaitable, "gi_frame", None)
