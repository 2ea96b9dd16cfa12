"""A simulator in a process of its own, as a user runs it."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kachaka_isaac_sim.frontends.grpc.control_client import call_control

ROOT = Path(__file__).resolve().parents[1]


class Server(NamedTuple):
    address: str
    pid: int
    start_seconds: float

    def simulated_time(self) -> float:
        return float(call_control(self.address, "State")["time"])

    def peak_megabytes(self) -> float:
        """Linux only."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def server(*options: str, code: Path = ROOT) -> Iterator[Server]:
    """`code` is the checkout that it runs from."""
    command = [sys.executable, "-m", "kachaka_isaac_sim", "serve", "--headless", "--port", "0"]
    command += options
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=code, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        try:
            assert process.stdout is not None
            address = process.stdout.readline().split()[-1].decode()
            yield Server(address, process.pid, time.perf_counter() - started)
        finally:
            process.terminate()
