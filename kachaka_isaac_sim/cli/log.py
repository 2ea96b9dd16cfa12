"""The running commentary on standard error."""

import contextlib
import logging
import os
import queue
import sys
import threading
from collections.abc import Iterator

from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.sim.story import commentary

_log = logging.getLogger(__name__)

_STDERR = 2
_BACKLOG = 1000  # lines
_LAST_WRITES = 0.3  # s


class _DroppingHandler(logging.Handler):
    def __init__(self, lines: queue.Queue[bytes]) -> None:
        super().__init__()
        self._lines = lines

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(queue.Full):
            self._lines.put_nowait(f"{self.format(record)}\n".encode(errors="replace"))


@contextlib.contextmanager
def background_log() -> Iterator[None]:
    """Writes from a thread of its own, so that a pipe that nobody reads cannot stop the robot."""
    lines: queue.Queue[bytes] = queue.Queue(_BACKLOG)

    def write() -> None:
        with contextlib.suppress(OSError):
            while line := lines.get():
                if sys.platform == "win32":  # only Python's stream can write any text to a console
                    print(line.decode(), end="", file=sys.stderr, flush=True)
                else:
                    os.write(_STDERR, line)

    writer = threading.Thread(target=write, name="log", daemon=True)
    writer.start()
    logger, handler = logging.getLogger("kachaka_isaac_sim"), _DroppingHandler(lines)
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        with contextlib.suppress(queue.Full):
            lines.put_nowait(b"")
        writer.join(_LAST_WRITES)


def narrate(simulation: Simulation) -> None:
    """Log what a person beside the robots would notice."""
    several = len(simulation.robots) > 1
    commentary(simulation).listen(lambda remark: _log.info("%s", remark.line(several)))
