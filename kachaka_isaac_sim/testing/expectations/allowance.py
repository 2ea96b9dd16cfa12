"""Judges an application under faults: only by what it could have known and prevented."""

import math
from collections.abc import Sequence

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.faults.catalogue import FAULTS
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.testing.clearance import Closest
from kachaka_isaac_sim.testing.events import EventLog, RunEvent
from kachaka_isaac_sim.testing.expectations.judging import Judge, Problem
from kachaka_isaac_sim.testing.expectations.schema import Expectations

_CONTACT = ("collided", "came_near")


def application_problems(
    expect: Expectations,
    simulation: Simulation,
    log: EventLog,
    closest: Sequence[Closest],
    grace: float,
) -> list[Problem]:
    """Those that are true, and that the robot's own reports would not have hidden."""
    fair, trusting = (kind(expect, simulation, log, closest) for kind in (_Fair, _Trusting))
    fair.grace = trusting.grace = grace
    known = {problem.key for problem in trusting.problems()}
    return [problem for problem in fair.problems() if problem.key in known]


class _Fair(Judge):
    """It leaves out the harm that a fault does by itself."""

    def problems(self) -> list[Problem]:
        direct = ("min_battery", "errors") if self._faults_until(math.inf) else ()
        return [problem for problem in super().problems() if problem.key not in direct]

    def counts(self, event: RunEvent) -> bool:
        faults = self._faults_until(event.time)
        if event.kind in _CONTACT:  # under a command, the robot's navigator answers for it
            return event.is_ordered and "wheel_slip" not in faults
        if event.kind == "battery_below":
            return not faults
        is_meant = event.is_ordered and event.kind != "failed"
        return is_meant or not any(map(_acts_on_the_robot, faults))

    def _faults_until(self, time: float) -> set[str]:
        noted = self.log.noted
        return {each.subject for each in noted if each.kind == "fault" and each.time <= time}


class _Trusting(_Fair):
    """It takes the robot's word for where things are."""

    def __init__(
        self,
        expect: Expectations,
        simulation: Simulation,
        log: EventLog,
        closest: Sequence[Closest],
    ) -> None:
        super().__init__(expect, simulation, log, closest)
        self.events, self._end = log.events(self.tolerance, as_reported=True), _end_of_work(log)

    def pose_of(self, body: str) -> Pose:
        log = self.log
        last = next((s for s in log.stops[::-1] if s.body == body and s.time <= self._end), None)
        if last is None:
            is_robot = body in log.watches
            return super().pose_of(body) if is_robot else self.simulation.world.body(body).pose
        is_under_way = log.travelled[body] - last.travelled > self.tolerance
        return super().pose_of(body) if is_under_way and math.isinf(self._end) else last.reported

    def is_charging(self, robot: Robot) -> bool:
        if math.isinf(self._end):
            return super().is_charging(robot)
        own = [e.kind for e in self.events if e.robot == robot.name and e.time <= self._end]
        return own.count("charging") > own.count("left_charger")


def _acts_on_the_robot(fault: str) -> bool:
    """And not only on what its clients are shown."""
    return not FAULTS[fault].needs_client and fault != "slow_pending"


def _end_of_work(log: EventLog) -> float:
    """When somebody else took the robot after the application's last command; or never."""
    end = math.inf
    for event in reversed(log.noted):
        if event.kind in ("started", "succeeded") and event.is_ordered:
            break
        if (event.kind, event.subject) == ("fault", "app_command"):
            end = event.time
    return end
