"""Poses on the floor, worked out apart from the simulator's own geometry."""

import cmath
import math
from typing import NamedTuple


class Pose(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def compose(self, other):
        """Where `other`, which is given in this pose's frame, lies."""
        shift = complex(other.x, other.y) * cmath.exp(1j * self.yaw)
        yaw = math.remainder(self.yaw + other.yaw, math.tau)
        return Pose(self.x + shift.real, self.y + shift.imag, yaw)

    def inverse(self):
        return Pose(yaw=-self.yaw).compose(Pose(-self.x, -self.y))

    def ahead(self, distance):
        return self.compose(Pose(distance))

    def distance_to(self, other):
        return math.dist(self[:2], other[:2])


def assert_near(pose, goal, metres=0.03, radians=0.05):
    pose, goal = Pose(*pose), Pose(*goal)
    assert pose.distance_to(goal) <= metres, (pose, goal)
    assert abs(math.remainder(pose.yaw - goal.yaw, math.tau)) <= radians, (pose, goal)


def assert_shelf_near(pose, goal):
    """A shelf is the same either way round."""
    x, y, yaw = pose
    assert_near((x, y, goal[2] + math.remainder(yaw - goal[2], math.pi)), goal)
