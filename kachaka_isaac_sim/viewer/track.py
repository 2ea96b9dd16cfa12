"""Where a robot has been, and where it stood for its last scan."""

import collections

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.robot.lidar import Scan
from kachaka_isaac_sim.robot.robot import Robot

_STRIDE = 0.08  # m
_LENGTH = 500  # strides


class Track:
    """Lives on the simulation thread, so that it misses nothing at any speed."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._teleports = robot.teleports
        self.trail: collections.deque[Pose] = collections.deque(maxlen=_LENGTH)
        self.scanned_from = robot.truth.pose

    def start(self) -> None:
        self.trail.clear()
        self._note(self._robot.lidar.scan.value)
        self._robot.lidar.scan.listen(self._note)

    def stop(self) -> None:
        self._robot.lidar.scan.unlisten(self._note)

    def _note(self, _: Scan) -> None:
        self.scanned_from = pose = self._robot.truth.pose
        if self._teleports != self._robot.teleports:
            self._teleports = self._robot.teleports
            self.trail.clear()
        if not self.trail or self.trail[-1].distance_to(pose) >= _STRIDE:
            self.trail.append(pose)
