"""Starts a user's program against a simulator, and leaves no process of it behind."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

_BOOT = Path(__file__).with_name("lockstep") / "boot"
# The leader of the program's process group. It kills the group when its input ends, which it does
# however we end. The terminal's Ctrl-C and Ctrl-Z reach only that group, so it tells us of them.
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


def environment_for(addresses: Sequence[str], lockstep_address: str = "") -> dict[str, str]:
    environment = os.environ | {
        "KACHAKA_SIM_ADDRESS": addresses[0],
        "KACHAKA_SIM_ADDRESSES": " ".join(addresses),
    }
    if lockstep_address:
        environment["KACHAKA_SIM_LOCKSTEP"] = lockstep_address
        path = filter(None, (str(_BOOT), environment.get("PYTHONPATH")))
        environment["PYTHONPATH"] = os.pathsep.join(path)
        environment.setdefault("PYTHONHASHSEED", "0")  # so that the order of a set repeats
    return environment


def with_address(words: Iterable[str], addresses: Sequence[str]) -> list[str]:
    return [word.replace("{address}", addresses[0]) for word in words]


@contextlib.contextmanager
def process_group(tell_of_keys: bool = False) -> Iterator[int]:
    """A new group, which is killed afterwards.

    With `tell_of_keys`, we get SIGUSR1 when the group gets SIGINT, and stop when it is stopped.
    """
    command = ["/bin/sh", "-c", _LEADER, "tell" * tell_of_keys]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, process_group=0, **pipes) as leader:
        try:
            assert leader.stdout
            leader.stdout.readline()  # its traps are set
            yield leader.pid
        finally:
            os.killpg(leader.pid, signal.SIGKILL)


def how_it_ended(returncode: int) -> str:
    if returncode < 0:
        return f"was ended by signal {-returncode} ({signal.strsignal(-returncode)})"
    return f"ended with status {returncode}"
