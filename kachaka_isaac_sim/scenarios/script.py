"""Carries out a scenario's steps: each robot's in order, and all robots at once."""

from collections.abc import Generator, Iterator, Sequence

from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.scenarios.model import Step
from kachaka_isaac_sim.simulation.requests import StartCommand
from kachaka_isaac_sim.simulation.simulation import Simulation

_DONE = object()


class Script:
    def __init__(self, simulation: Simulation, steps: Sequence[Step]) -> None:
        self._simulation = simulation
        self.problems: list[str] = []
        self.under_way: dict[int, str] = {}  # each robot's present step
        self._parts = [self._play(steps, robot) for robot in sorted({step.robot for step in steps})]

    def goes_on(self) -> bool:
        """Call before each control period."""
        self._parts = [part for part in self._parts if next(part, _DONE) is not _DONE]
        return bool(self._parts)

    def _play(self, steps: Sequence[Step], robot: int) -> Iterator[None]:
        """It ends at the first step that goes otherwise than expected."""
        for number, step in enumerate(steps, 1):
            if step.robot != robot:
                continue
            title = self.under_way[robot] = f"step {number}, {step.title}"
            code, reason = yield from self._do(step)
            if step.expected not in ("any", code or "success"):
                happened = f"failed with {code:d}: {reason}" if code else "succeeded"
                self.problems.append(f"{title}: expected {step.expected}, but it {happened}")
                break
        del self.under_way[robot]

    def _do(self, step: Step) -> Generator[None, None, tuple[ErrorCode | None, str]]:
        simulation, action = self._simulation, step.action
        if isinstance(action, float):
            yield from (None for _ in range(simulation.clock.ticks_in(action)))
            return None, ""
        try:
            command_id = simulation.apply(action, step.robot)
        except RobotError as error:
            return error.code, str(error)
        if not isinstance(action, StartCommand):
            return None, ""
        history = simulation.robots[step.robot].commands.history
        while not (ended := [each for each in history.value if each.id == command_id]):
            yield None
        return ended[0].error, ended[0].message
