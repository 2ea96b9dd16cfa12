"""A simulation that runs on a thread of its own and serves its robots, until it is closed."""

import contextlib
import io
import logging
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path
from typing import TypeVar

from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.frontends.grpc.server import serving
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.sim.log import LogWriter, ending_line
from kachaka_isaac_sim.sim.runner import Pace, Runner
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.testing.recorder import Recorder

T = TypeVar("T")

_ALIVE_CHECK = 0.5  # s


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Every gRPC loop in a process wakes for an event, and those that find it gone complain."""
    error = record.exc_info and record.exc_info[1]
    return not (isinstance(error, BlockingIOError) and "PollerCompletionQueue" in str(record.msg))


class Session:
    def __init__(self, setup: Setup, pace: Pace, port: int) -> None:
        logging.getLogger("asyncio").addFilter(_is_worth_logging)
        self.simulation = simulation = setup.start()
        self.runner, self.recorder = Runner(simulation, pace), Recorder(simulation)
        self._log = io.StringIO()
        LogWriter(self._log, setup, simulation)
        self._failure: Exception | None = None
        with contextlib.ExitStack() as stack:
            maps = MapStore(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            self.server = stack.enter_context(serving(self.runner, maps, "127.0.0.1", port))
            self._opened = stack.pop_all()
        self._thread = threading.Thread(target=self._run, name="simulation", daemon=True)
        self._thread.start()

    def call(self, function: Callable[[], T]) -> T:
        """Runs `function` on the simulation thread, and waits for it."""
        future = self.runner.call(function)
        while not wait([future], _ALIVE_CHECK * self._thread.is_alive()).done:
            if not self._thread.is_alive():
                raise KachakaSimError("the simulator has stopped") from self._failure
        return future.result()

    def log_so_far(self) -> str:
        return self.call(lambda: self._log.getvalue() + ending_line(self.simulation))

    def close(self) -> None:
        self.runner.stop()
        self.runner.call(lambda: None)  # wakes it
        self._thread.join()
        self._opened.close()

    def _run(self) -> None:
        with contextlib.closing(self.simulation.engine):  # its OpenGL context is this thread's
            try:
                self.runner.run()
            except Exception as error:
                self._failure = error
                self._opened.close()  # or the clients would wait for ever
                raise
