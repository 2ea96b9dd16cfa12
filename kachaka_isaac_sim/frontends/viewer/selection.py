"""The viewer's way to the simulation thread."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.sim.runner import Runner
from kachaka_isaac_sim.sim.simulation import Request

T = TypeVar("T")

_log = logging.getLogger(__name__)

_CLOSE_CHECK = 0.1  # s


class ClosedError(KachakaSimError):
    """The viewer is shutting down, and the simulation may never answer."""


class Link:
    def __init__(self, runner: Runner) -> None:
        self.runner, self.simulation = runner, runner.simulation
        self.closed = threading.Event()
        self.chosen = 0  # the robot that the panels show and command
        self.refusal: RobotError | None = None  # of the last request

    @property
    def firmware(self) -> Firmware:
        return self.simulation.robots[self.chosen]

    def post(self, request: Request[Any]) -> None:
        self.runner.post(request, self.chosen).add_done_callback(self._note_answer)

    def call(self, function: Callable[[], T]) -> T:
        """Waits for `function` to have run on the simulation thread."""
        future = self.runner.call(function)
        while not wait([future], _CLOSE_CHECK).done:
            self.raise_if_closed()
        return future.result()

    def raise_if_closed(self) -> None:
        if self.closed.is_set():
            raise ClosedError

    def _note_answer(self, answer: Future[Any]) -> None:
        error = answer.exception()
        if error is None or isinstance(error, RobotError):
            self.refusal = error
        else:
            _log.error("a request from the viewer failed", exc_info=error)
            self.refusal = RobotError(ErrorCode.INTERNAL)
