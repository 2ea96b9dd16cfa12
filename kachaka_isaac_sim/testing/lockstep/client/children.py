"""Notices the processes that the application starts, which may be about to join the clock."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import real
from .connection import Connection
from .native import Undo, copy_of, redirect

_PYTHON_START, _OTHER_START = 10.0, 0.5  # s of wall time; another program may be a Python script


class Launch:
    def __init__(self, pid: int, is_python: bool, joined: int) -> None:
        """`joined` is the count of processes on the clock that it would make."""
        self._pid, self.joined = pid, joined
        self._give_up_at = real.monotonic() + (_PYTHON_START if is_python else _OTHER_START)

    def is_starting(self, connection: Connection) -> bool:
        if connection.joined >= self.joined or real.monotonic() > self._give_up_at:
            return False
        if sys.platform == "linux":  # the others cannot say without reaping it
            with contextlib.suppress(ChildProcessError):
                return not os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return False


def patch_launches(on_launch: Callable[[int, bool], None]) -> Iterator[Undo]:
    """`on_launch` gets the child's id, and whether it is Python."""

    def telling(original: Callable[..., int]) -> Callable[..., int]:
        def launch(*arguments: Any, **named: Any) -> int:
            if pid := original(*arguments, **named):
                program = arguments[0] if arguments else "python"  # a fork
                on_launch(pid, "python" in str(program[0] if type(program) is list else program))
            return pid

        return launch

    if sys.platform != "win32":
        import _posixsubprocess

        for function in (_posixsubprocess.fork_exec, os.posix_spawn, os.fork):
            yield redirect(function, telling(copy_of(function)))
    yield from ()
