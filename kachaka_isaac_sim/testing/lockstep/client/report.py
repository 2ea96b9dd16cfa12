"""Says where a thread stands in the user's code, and what it waits for."""

import linecache
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import Any

from .threads import Thread, Wait

_OURS, _PACKAGE = str(Path(__file__).parent), str(Path(__file__).parents[3]) + os.sep


def describe(thread: Thread, wait: Wait | None) -> str:
    """With no `wait`, the thread is running, or blocked where we cannot see."""
    frames = list(_outward(sys._current_frames().get(thread.ident)))
    if wait is None:
        doing = "waits on something outside" if thread.is_outside else "is running"
    else:
        doing = f"waits for {wait.what or _library_call(frames)}"
        if wait.deadline is not None:
            doing += f", until {wait.deadline / 1e9:.2f} s"
    return "\n    ".join([f"thread {thread.name} {doing}, at {_place(frames)}", *_tasks(frames)])


def _outward(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        if not frame.f_code.co_filename.startswith(_OURS):
            yield frame
        frame = frame.f_back


def _is_users(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not (_is_standard(frame) or "-packages" in file or file.startswith(_PACKAGE))


def _place(frames: Sequence[FrameType]) -> str:
    """The innermost line of the user's own code; or, if all is installed, of any library."""
    library = (f for f in frames if not _is_standard(f))
    frame = next(filter(_is_users, frames), None) or next(library, None)
    if frame is None:
        return "no line of the application"
    file, line = frame.f_code.co_filename, frame.f_lineno
    code = linecache.getline(file, line).strip()
    return f"{file}:{line} in {frame.f_code.co_name}{code and ': '}{code}"


def _is_standard(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith((sysconfig.get_path("stdlib"), "<frozen")) and "-packages" not in file


def _library_call(frames: Sequence[FrameType]) -> str:
    """All that `threading` and `queue` offer ends in a lock, so the outermost call says more."""
    name = "a lock"
    for frame in frames:
        owner, function = frame.f_locals.get("self"), frame.f_code.co_name
        if not _is_standard(frame) or function in ("run", "_bootstrap_inner", "_worker"):
            break
        name = f"{type(owner).__name__}.{function}" if owner is not None else function
    return name


def _tasks(frames: Sequence[FrameType]) -> Iterator[str]:
    """Those of an event loop that the thread runs."""
    loops = [f.f_locals.get("self") for f in frames if f.f_code.co_name == "_run_once"]
    if not loops or "asyncio" not in sys.modules:
        return
    for task in sorted(sys.modules["asyncio"].all_tasks(loops[0]), key=lambda t: t.get_name()):
        chain, awaited = [], task.get_coro()
        while frame := _frame_of(awaited):
            chain.append(frame)
            awaited = getattr(awaited, "cr_await", None) or getattr(awaited, "gi_yieldfrom", None)
        own = [f for f in chain[::-1] if not f.f_code.co_filename.startswith(_OURS)]
        if own:
            yield f"task {task.get_name()} waits at {_place(own)}"


def _frame_of(awaitable: Any) -> Any:
    return getattr(awaitable, "cr_frame", None) or getattr(awaitable, "gi_frame", None)
