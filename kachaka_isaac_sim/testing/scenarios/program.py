"""Runs a user's own program against a simulation."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.grpc.server import serving
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.sim.runner import AUTO_PACE, Runner
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.scenarios.model import Scenario

_KEPT_OUTPUT = 8000  # bytes


class Ending(NamedTuple):
    status: int | None  # None: it was still running
    output: str


def run_program(simulation: Simulation, scenario: Scenario, timeout: float) -> Ending:
    """Until it ends, the scenario's time is up, or `timeout` seconds of wall time have passed."""
    runner = Runner(simulation, AUTO_PACE)
    last_tick = simulation.clock.deadline(scenario.time_limit)
    simulation.advanced.listen(
        lambda _: runner.stop() if simulation.clock.tick >= last_tick else None
    )
    with contextlib.ExitStack() as stack:
        maps = MapStore(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        output = stack.enter_context(tempfile.TemporaryFile())
        addresses = stack.enter_context(serving(runner, maps, "127.0.0.1", 0)).addresses
        words = [word.replace("{address}", addresses[0]) for word in scenario.program]
        group = stack.enter_context(_process_group())
        try:
            process = subprocess.Popen(
                [sys.executable, *words[1:]] if words[0] == "python" else words,
                cwd=scenario.file.parent,
                env=os.environ
                | {
                    "KACHAKA_SIM_ADDRESS": addresses[0],
                    "KACHAKA_SIM_ADDRESSES": " ".join(addresses),
                    "PYTHONUNBUFFERED": "1",
                },
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=group,
            )
        except OSError as error:
            raise InputError(f"the program could not be started: {error}") from None
        stack.callback(process.wait)
        stack.callback(process.kill)

        def await_end() -> None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout)
            runner.stop()

        threading.Thread(target=await_end, daemon=True).start()
        runner.run()
        output.seek(max(os.fstat(output.fileno()).st_size - _KEPT_OUTPUT, 0))
        return Ending(process.returncode, output.read(_KEPT_OUTPUT).decode(errors="replace"))


@contextlib.contextmanager
def _process_group() -> Iterator[int]:
    """A new group, which is killed afterwards. Its leader sees to that if we are killed first."""
    leader = ["/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]
    with subprocess.Popen(leader, stdin=subprocess.PIPE, process_group=0) as guard:
        try:
            yield guard.pid
        finally:
            os.killpg(guard.pid, signal.SIGKILL)
