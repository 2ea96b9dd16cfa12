"""Starts a program so that it, and all that it starts, ends when we do, however we end."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

if sys.platform == "win32":
    from ctypes import wintypes

    _KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
    _KERNEL.CreateJobObjectW.restype = wintypes.HANDLE
    _EXTENDED_LIMITS, _LIMITS_WORDS, _FLAGS_WORD = 9, 36, 4  # of that structure, with 64 bits
    _KILL_ON_CLOSE = 0x2000

    class ProcessGroup:
        """A job object. The console itself gives Ctrl-C to every process."""

        def __init__(self, on_ctrl_c: Callable[[], None] | None = None) -> None:
            self._job = wintypes.HANDLE(_KERNEL.CreateJobObjectW(None, None))
            limits = (wintypes.DWORD * _LIMITS_WORDS)()
            limits[_FLAGS_WORD] = _KILL_ON_CLOSE
            size = ctypes.sizeof(limits)
            if not _KERNEL.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, size):
                raise ctypes.WinError(ctypes.get_last_error())

        def start(self, words: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
            process = subprocess.Popen(words, **options)
            _KERNEL.AssignProcessToJobObject(self._job, wintypes.HANDLE(vars(process)["_handle"]))
            return process

        def send(self, number: int) -> None:
            if number != signal.SIGINT:
                _KERNEL.TerminateJobObject(self._job, 128 + number)

        @contextlib.contextmanager
        def with_the_terminal(self) -> Iterator[None]:
            yield

        def close(self) -> None:
            _KERNEL.CloseHandle(self._job)

else:
    _STDIN = 0
    # The group's leader. It kills the group when its input ends, which it does however we end.
    # The terminal's Ctrl-C and Ctrl-Z reach only that group, so it tells us of them.
    _LEADER = """
    trap '' HUP PIPE TERM QUIT TTIN TTOU
    trap 'again=1; [ -z "$0" ] || kill -s USR1 $PPID' INT
    trap 'again=1; [ -z "$0" ] || kill -s TSTP $PPID' TSTP
    echo ready
    while again=; read line || [ -n "$again" ]; do :; done
    [ -z "$0" ] || echo "kachaka-sim: the simulator has stopped, so the application is ended" >&2
    sleep 0.2 # for it to flush its output
    kill -s KILL 0
    """

    class ProcessGroup:
        def __init__(self, on_ctrl_c: Callable[[], None] | None = None) -> None:
            """With `on_ctrl_c`, this process also stops when the group is stopped."""
            if on_ctrl_c:
                signal.signal(signal.SIGUSR1, lambda *_: on_ctrl_c())
            command = ["/bin/sh", "-c", _LEADER, "tell" * bool(on_ctrl_c)]
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._leader = subprocess.Popen(command, process_group=0, **pipes)
            assert self._leader.stdout
            self._leader.stdout.readline()  # its traps are set

        def start(self, words: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
            return subprocess.Popen(words, process_group=self._leader.pid, **options)

        def send(self, number: int) -> None:
            # macOS refuses a group whose processes have all ended.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._leader.pid, number)

        @contextlib.contextmanager
        def with_the_terminal(self) -> Iterator[None]:
            """Only the terminal's foreground group may read from it."""

            def resume(*_: object) -> None:
                _hand_over(os.getpgrp(), self._leader.pid)
                self.send(signal.SIGCONT)

            signal.signal(signal.SIGCONT, resume)
            resume()
            try:
                yield
            finally:
                signal.signal(signal.SIGCONT, signal.SIG_DFL)
                _hand_over(self._leader.pid, os.getpgrp())

        def close(self) -> None:
            with self._leader:
                self.send(signal.SIGKILL)

    def _hand_over(giver: int, taker: int) -> None:
        with contextlib.suppress(OSError):  # there is no terminal
            if os.tcgetpgrp(_STDIN) == giver:
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
                os.tcsetpgrp(_STDIN, taker)
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
