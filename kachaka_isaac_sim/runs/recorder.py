"""What the robots of a run truly did."""

import collections
from dataclasses import dataclass, field

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.robot.safety import Collision
from kachaka_isaac_sim.simulation.commentary import Remark, commentary
from kachaka_isaac_sim.simulation.gate.report import Report
from kachaka_isaac_sim.simulation.simulation import Simulation

_SPACING = 0.05  # m between the kept poses
_KEPT_REFUSALS = 50
_JUMP = 0.2  # m in a control period, which only a teleport covers


@dataclass
class Journey:
    """A new stretch begins with each teleport."""

    stretches: list[list[Pose]]
    distance: float = 0.0  # m
    collisions: list[Collision] = field(default_factory=list)


class Recorder:
    def __init__(self, simulation: Simulation) -> None:
        self._robots = [firmware.robot for firmware in simulation.robots]
        self._last = [robot.truth.pose for robot in self._robots]
        self.journeys = [Journey([[pose]]) for pose in self._last]
        self.remarks: list[Remark] = []
        self.refusals = collections.deque[Report](maxlen=_KEPT_REFUSALS)
        simulation.gate.refused.listen(self.refusals.append)
        for robot, journey in zip(self._robots, self.journeys, strict=True):
            robot.safety.collided.listen(journey.collisions.append)
        commentary(simulation).listen(self.remarks.append)
        simulation.advanced.listen(self._note)

    def _note(self, _: None) -> None:
        poses = [robot.truth.pose for robot in self._robots]
        for journey, before, pose in zip(self.journeys, self._last, poses, strict=True):
            if (step := pose.distance_to(before)) > _JUMP:
                journey.stretches.append([pose])
                continue
            journey.distance += step
            if pose.distance_to(journey.stretches[-1][-1]) >= _SPACING:
                journey.stretches[-1].append(pose)
        self._last = poses
