"""The robot that the panels show and command."""

import logging
from concurrent.futures import Future
from typing import Any

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.sim.runner import Handle, Runner
from kachaka_isaac_sim.sim.simulation import Simulation

_log = logging.getLogger(__name__)


class Selection:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.choose(0)

    @property
    def simulation(self) -> Simulation:
        """Do not keep it, or the handle: a replay that goes back starts another."""
        return self.runner.simulation

    @property
    def handle(self) -> Handle:
        return Handle(self.runner, self.index)

    def choose(self, index: int) -> None:
        self.index = index
        self.refusal: RobotError | None = None  # of the last request

    def post(self, request: Request[Any]) -> None:
        self.handle.post(request).add_done_callback(self._note_answer)

    def _note_answer(self, answer: Future[Any]) -> None:
        error = answer.exception()
        if error is None or isinstance(error, RobotError):
            self.refusal = error
        else:
            _log.error("a request from the viewer failed", exc_info=error)
            self.refusal = RobotError(ErrorCode.INTERNAL)
