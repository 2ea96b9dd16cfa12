"""`kachaka-sim scenario` as a process, and what it leaves behind."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

from tests.process import KACHAKA_SIM
from tests.testing.scenarios.files import program

_PATIENCE = 90  # s: a watchdog against hangs

# It notes its own id, its child's and the simulator's. Once `go` exists, it ends at once instead.
LINGERING = program(
    "sh", "-c", "test -e go && exit; sleep 600 & echo $$ $! $PPID >ids.new; mv ids.new ids; wait"
)
KILLS_ITS_SIMULATOR = program("sh", "-c", "echo $$ >orphan; kill -s KILL $PPID; exec sleep 600")


@contextlib.contextmanager
def sweeping(folder, *arguments, output="out"):
    """In a process group of its own, as under a shell."""
    command = [*KACHAKA_SIM, "scenario", *arguments, "--output", folder / output]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, process_group=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def swept(folder, *arguments, output="out"):
    """Its status, and all that it printed."""
    with sweeping(folder, *arguments, output=output) as process:
        printed = "".join(process.communicate())
    return process.returncode, printed


def statuses(output):
    return [run["status"] for run in json.loads((output / "results.json").read_text())["runs"]]


def contents(output):
    files = (path for path in output.rglob("*") if path.is_file())
    return {path.relative_to(output): path.read_bytes() for path in files}


def until(condition):
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def noted_ids(path):
    until(path.exists)
    return [*map(int, path.read_text().split())]


def parent_of(pid):
    return int(_stat(pid)[1])


def assert_all_end(pids):
    until(lambda: not any(map(_is_alive, pids)))


def press_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def _is_alive(pid):
    try:
        return _stat(pid)[0] != "Z"
    except OSError:
        return False


def _stat(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
