"""Runs a user's own program against a simulation."""

import bisect
import collections
import contextlib
import functools
import logging
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.grpc.server import serving
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.sim.runner import AUTO_PACE, Runner
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.application import environment_for, with_address
from kachaka_isaac_sim.testing.calls import CallLog, CodeLine, Moment
from kachaka_isaac_sim.testing.lockstep.client.lines import own_lines
from kachaka_isaac_sim.testing.lockstep.runner import LockstepRunner
from kachaka_isaac_sim.testing.process_group import ProcessGroup
from kachaka_isaac_sim.testing.scenarios.model import Scenario

_KEPT_OUTPUT = 8000  # bytes
_TIMED_OUTPUT = 200_000  # bytes
_PYTHON_START_UP = 60.0  # s of wall time
_FRAME = re.compile(r'^[ |]+File "(.+)", line (\d+), in (.+)$', re.MULTILINE)


@dataclass
class Ending:
    status: int | None = None  # None: it was still running
    output: str = ""
    printed: list[tuple[Moment, str]] = field(default_factory=list)
    verdict: str = ""  # in lockstep: why it could not go on, and where its threads stood
    error: str = ""  # the kind of its uncaught exception
    message: str = ""  # of that
    lines: tuple[CodeLine, ...] = ()  # where it crashed or hung, from the innermost


def run_program(
    simulation: Simulation, scenario: Scenario, calls: CallLog, timeout: float
) -> Ending:
    """Until it ends, the scenario's time is up, or `timeout` seconds of wall time have passed."""
    with contextlib.ExitStack() as stack:
        maps = MapStore(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        output = stack.enter_context(tempfile.TemporaryFile())
        printer, ending, lockstep = _Printer(output, calls), Ending(), None
        if scenario.lockstep:
            lockstep = LockstepRunner(simulation, scenario.start, scenario.longest)
            lockstep.calls = calls
            if scenario.program[0] == "python":  # it will join, however busy the machine is
                lockstep.start_up = _PYTHON_START_UP
            lockstep.heard.listen(printer.look)
            lockstep.heard.listen(functools.partial(_note_lines, ending))
            addresses = stack.enter_context(lockstep.serving(maps, "127.0.0.1", 0)).addresses
        runner = lockstep or _limited_runner(simulation, scenario.longest)
        if not lockstep:
            server = stack.enter_context(serving(runner, maps, "127.0.0.1", 0))
            server.wrap_unary(calls.around)
            addresses = server.addresses
            simulation.advanced.listen(printer.look)
        stack.enter_context(_log_into(output))
        words = with_address(scenario.program, addresses)
        environment = environment_for(addresses, lockstep.address if lockstep else "")
        group = stack.enter_context(contextlib.closing(ProcessGroup()))
        try:
            process = group.start(
                [sys.executable, *words[1:]] if words[0] == "python" else words,
                cwd=scenario.directory,
                env=environment | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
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
            ending.verdict = lockstep.verdict
        ending.status, (ending.output, ending.printed) = process.returncode, printer.read()
        if ending.status == 1 and not lockstep:
            _read_traceback(ending, scenario.directory)
        elif ending.status not in (1, None):  # it was a child that crashed
            ending.error, ending.message, ending.lines = "", "", ()
        return ending


class _Printer:
    """Notes how long the program's output is at each moment."""

    def __init__(self, output: IO[bytes], calls: CallLog) -> None:
        self._output, self._calls = output, calls
        self._marks = collections.deque[tuple[int, Moment]](maxlen=_TIMED_OUTPUT)
        self._size = 0

    def look(self, _: object = None) -> None:
        if (size := os.fstat(self._output.fileno()).st_size) > self._size:
            self._size = size
            self._marks.append((size, self._calls.now()))

    def read(self) -> tuple[str, list[tuple[Moment, str]]]:
        """Its end as it stands, and its last lines with the moment at which each was whole."""
        self.look()
        self._output.seek(position := max(self._size - _TIMED_OUTPUT, 0))
        data, marks, printed = self._output.read(self._size - position), list(self._marks), []
        for line in data.splitlines(keepends=True):
            position += len(line)
            moment = marks[bisect.bisect_left(marks, position, key=lambda mark: mark[0])][1]
            printed.append((moment, line.decode(errors="replace").rstrip()))
        return data[-_KEPT_OUTPUT:].decode(errors="replace"), printed


def _note_lines(ending: Ending, message: dict[str, Any]) -> None:
    if crash := message.get("crash"):
        ending.error, ending.message = crash["error"], crash["message"]
    if crash or ("report" in message and not ending.error):
        ending.lines = tuple(CodeLine(*line) for line in (crash or message)["lines"])


def _read_traceback(ending: Ending, folder: Path) -> None:
    """Without lockstep, all that is known of a crash is what Python has printed."""
    _, found, text = ending.output.rpartition("Traceback (most recent call last):")
    if found and (told := re.search(r"^([\w.]+)(?:: (.*))?$", text, re.MULTILINE)):
        ending.error, ending.message = told[1], told[2] or ""
        lines = [(str(folder / file), int(n), name) for file, n, name in _FRAME.findall(text)]
        ending.lines = tuple(CodeLine(*line) for line in own_lines(lines[::-1]))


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
