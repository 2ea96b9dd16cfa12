"""Runs a user's own program against a simulation."""

import contextlib
import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.grpc.server import serving
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.sim.runner import AUTO_PACE, Runner
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.application import environment_for, process_group, with_address
from kachaka_isaac_sim.testing.lockstep.runner import LockstepRunner
from kachaka_isaac_sim.testing.scenarios.model import Scenario

_KEPT_OUTPUT = 8000  # bytes


class Ending(NamedTuple):
    status: int | None  # None: it was still running
    output: str
    verdict: str = ""  # in lockstep: why it could not go on, and where its threads stood


def run_program(simulation: Simulation, scenario: Scenario, timeout: float) -> Ending:
    """Until it ends, the scenario's time is up, or `timeout` seconds of wall time have passed."""
    with contextlib.ExitStack() as stack:
        maps = MapStore(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        output = stack.enter_context(tempfile.TemporaryFile())
        lockstep = None
        if scenario.lockstep:
            lockstep = LockstepRunner(simulation, scenario.start, scenario.time_limit)
            addresses = stack.enter_context(lockstep.serving(maps, "127.0.0.1", 0)).addresses
        runner = lockstep or _limited_runner(simulation, scenario.time_limit)
        if not lockstep:
            addresses = stack.enter_context(serving(runner, maps, "127.0.0.1", 0)).addresses
        stack.enter_context(_log_into(output))
        words = with_address(scenario.program, addresses)
        environment = environment_for(addresses, lockstep.address if lockstep else "")
        group = stack.enter_context(process_group())
        try:
            process = subprocess.Popen(
                [sys.executable, *words[1:]] if words[0] == "python" else words,
                cwd=scenario.file.parent,
                env=environment | {"PYTHONUNBUFFERED": "1"},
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
            try:
                process.wait(timeout)
            except subprocess.TimeoutExpired:
                if lockstep:
                    lockstep.call(lambda: lockstep.end(f"{timeout:g} s of wall time have passed"))
                    return
            runner.stop()

        threading.Thread(target=await_end, daemon=True).start()
        runner.run()
        if lockstep:
            lockstep.say_if_never_joined()
        output.seek(max(os.fstat(output.fileno()).st_size - _KEPT_OUTPUT, 0))
        text = output.read(_KEPT_OUTPUT).decode(errors="replace")
        return Ending(process.returncode, text, lockstep.verdict if lockstep else "")


def _limited_runner(simulation: Simulation, time_limit: float) -> Runner:
    runner, last_tick = Runner(simulation, AUTO_PACE), simulation.clock.deadline(time_limit)
    simulation.advanced.listen(
        lambda _: runner.stop() if simulation.clock.tick >= last_tick else None
    )
    return runner


@contextlib.contextmanager
def _log_into(output: IO[bytes]) -> Iterator[None]:
    """What lockstep has to say about the program goes among the program's own lines."""
    logger = logging.getLogger("kachaka_isaac_sim.testing.lockstep")
    with os.fdopen(os.dup(output.fileno()), "w", encoding="utf-8") as stream:
        handler = logging.StreamHandler(stream)
        handler.setFormatter(logging.Formatter("kachaka-sim: %(message)s"))
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
