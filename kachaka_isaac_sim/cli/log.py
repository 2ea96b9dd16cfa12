"""The running commentary on standard error."""

import contextlib
import logging
import os
import queue
import threading
from collections.abc import Iterator

from kachaka_isaac_sim.commands.model import Outcome, Running
from kachaka_isaac_sim.robot.error_codes import ErrorCode
from kachaka_isaac_sim.simulation.firmware import Firmware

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


def narrate(firmware: Firmware) -> None:
    """Log what a person beside the robot would notice."""
    robot = firmware.robot

    def say(text: str) -> None:
        _log.info("[%8.2f s] %s", robot.clock.time, text)

    def on_running(running: Running | None) -> None:
        if running:
            say(f"{running.id} started: {running.command}")

    def on_finished(outcome: Outcome) -> None:
        failure = outcome.error and f"failed with {outcome.error:d}: {outcome.message}"
        say(f"{outcome.id} {failure or 'succeeded'}")

    def on_errors(errors: tuple[ErrorCode, ...]) -> None:
        say(", ".join(f"{code:d} {code.title_en}" for code in errors) or "resumed")

    firmware.commands.running.listen(on_running)
    firmware.commands.finished.listen(on_finished)
    robot.safety.errors.listen(on_errors)
    robot.safety.collided.listen(lambda collision: say(f"collided with {collision.other}"))
    robot.speaker.spoke.listen(lambda text: say(f"says {text!r}"))
