"""Causes a scenario's faults, and tells of those that did not happen."""

import asyncio
from collections.abc import Iterator

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule, FaultStart
from kachaka_isaac_sim.sim.simulation import LoggedRequest, Simulation
from kachaka_isaac_sim.testing.calls import Call, CallLog
from kachaka_isaac_sim.testing.expectations.judging import Problem
from kachaka_isaac_sim.testing.scenarios.model import CallFault, Scenario


class ScenarioFaults:
    """A run in which one cannot happen, or never comes due, has not tested what it should."""

    def __init__(self, simulation: Simulation, scenario: Scenario, calls: CallLog) -> None:
        self._simulation, self._waiting = simulation, list(scenario.call_faults)
        self._on_their_way: list[tuple[Call, CallFault]] = []
        self.impossible: list[Problem] = []
        simulation.system(FaultSchedule).started.listen(self._on_started)
        for robot, fault in scenario.faults:
            self._cause(fault, robot)
        if self._waiting:
            calls.sending.listen(self._on_sending)
            calls.answered.listen(self._on_served)
            simulation.requested.listen(self._on_request)

    def never_due(self) -> Iterator[Problem]:
        schedule = self._simulation.system(FaultSchedule)
        names = [name for robot in self._simulation.robots for name in schedule.waiting(robot)]
        for name in (*names, *(each.fault.arguments["name"] for each in self._waiting)):
            yield Problem(f"the run ended before the fault {name} was due", "fault")

    def _cause(self, fault: Request[None], robot: int) -> None:
        try:
            self._simulation.apply(fault, robot)
        except RobotError as error:
            self._on_started(FaultStart(0.0, "", fault.arguments["name"], str(error)))

    def _on_started(self, start: FaultStart) -> None:
        if start.problem:
            text = f"the fault {start.fault} could not happen: {start.problem}"
            self.impossible.append(Problem(text, "fault"))

    def _on_sending(self, call: Call) -> None:
        for each in list(self._waiting):
            if (each.robot, each.method, each.nth) == (call.robot, call.method, call.nth):
                self._waiting.remove(each)
                if each.is_after:
                    self._on_their_way.append((call, each))
                else:
                    self._cause(each.fault, each.robot)

    def _on_request(self, request: LoggedRequest) -> None:
        """The robot is about to act. What is queued now runs before the reply is sent."""
        for call, _ in self._on_their_way:
            if call.robot == request.robot and request.request.name != "fault":
                asyncio.get_running_loop().call_soon(self._on_served, call)

    def _on_served(self, served: Call) -> None:
        for pair in [pair for pair in self._on_their_way if pair[0] is served]:
            self._on_their_way.remove(pair)
            self._cause(pair[1].fault, pair[1].robot)
