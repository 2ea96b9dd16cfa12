"""What the robots of a run truly did."""

import collections
from dataclasses import dataclass, field

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.sim.story import Remark, commentary
from kachaka_isaac_sim.systems.robot.contacts import Collision
from kachaka_isaac_sim.testing.events import EventLog

_SPACING = 0.05  # m between the kept poses
_KEPT_REFUSALS = 50
_JUMP = 0.2  # m in a control period, which only a teleport covers


@dataclass
class Journey:
    """A new stretch begins with each teleport, and on each level."""

    stretches: list[list[tuple[float, Pose]]]  # each with its time
    levels: list[str]  # of each stretch
    distance: float = 0.0  # m
    collisions: list[Collision] = field(default_factory=list)

    def level_at(self, time: float) -> str:
        begun = sum(stretch[0][0] <= time for stretch in self.stretches)
        return self.levels[max(begun - 1, 0)]


class Recorder:
    def __init__(self, simulation: Simulation, keeps_track: bool = True) -> None:
        """Without `keeps_track` it keeps no robot's way, which would grow with the hours."""
        self._robots, self._clock, self.keeps_track = (
            simulation.robots,
            simulation.clock,
            keeps_track,
        )
        self._last = [robot.pose for robot in self._robots]
        self._simulation = simulation
        self.journeys = [
            Journey([[(self._clock.time, robot.pose)]], [simulation.level_of(robot.name).id])
            for robot in self._robots
        ]
        self.remarks: list[Remark] = []
        self.refusals = collections.deque[Report](maxlen=_KEPT_REFUSALS)
        simulation.system(Gate).refused.listen(self.refusals.append)
        for robot, journey in zip(self._robots, self.journeys, strict=True):
            robot.hardware.collisions.collided.listen(journey.collisions.append)
        self.log, told = EventLog(simulation, keeps_track), commentary(simulation)
        told.listen(self.remarks.append)
        told.listen(self.log.hear)
        simulation.advanced.listen(self._note)

    def _note(self, _: None) -> None:
        level_of = self._simulation.level_of
        for index, robot in enumerate(self._robots):
            if (pose := robot.hardware.truth.pose) is (before := self._last[index]):
                continue
            journey, level, self._last[index] = self.journeys[index], level_of(robot.name).id, pose
            if (step := pose.distance_to(before)) > _JUMP or level != journey.levels[-1]:
                journey.stretches.append([(self._clock.time, pose)])
                journey.levels.append(level)
                continue
            journey.distance += step
            if self.keeps_track and pose.distance_to(journey.stretches[-1][-1][1]) >= _SPACING:
                journey.stretches[-1].append((self._clock.time, pose))
