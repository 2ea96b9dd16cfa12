"""The robot that the panels show and command."""

import logging
from concurrent.futures import Future
from typing import Any

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.sim.runner import Handle, Runner
from kachaka_isaac_sim.sim.simulation import Simulation

_log = logging.getLogger(__name__)

_IN_PAUSE = (ErrorCode.PAUSED, ErrorCode.ISSUED_IN_PAUSE, ErrorCode.MANUAL_IN_PAUSE)


class Selection:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.body = ""  # the name of what was last clicked
        self.choose(0)

    @property
    def simulation(self) -> Simulation:
        """Do not keep it, or the handle: a replay that goes back starts another."""
        return self.runner.simulation

    @property
    def handle(self) -> Handle:
        return Handle(self.runner, self.index)

    @property
    def refusal(self) -> RobotError | None:
        """Of the last request, until a reset or the end of the pause that it was due to."""
        error, resets = self._refusal
        base = self.handle.base
        is_over = error and error.code in _IN_PAUSE and not base.safety.paused
        return None if is_over or resets != base.relocations else error

    def choose(self, index: int) -> None:
        self.index = index
        self.refuse(None)

    def refuse(self, error: RobotError | None) -> None:
        self._refusal = error, self.handle.base.relocations

    def post(self, request: Request[Any], robot: int | None = None) -> None:
        answer = self.runner.post(request, self.index if robot is None else robot)
        answer.add_done_callback(self._note_answer)

    def _note_answer(self, answer: Future[Any]) -> None:
        error = answer.exception()
        if isinstance(error, InputError):
            error = RobotError(ErrorCode.INVALID_REQUEST, str(error))
        elif not (error is None or isinstance(error, RobotError)):
            _log.error("a request from the viewer failed", exc_info=error)
            error = RobotError(ErrorCode.INTERNAL)
        self.refuse(error)
