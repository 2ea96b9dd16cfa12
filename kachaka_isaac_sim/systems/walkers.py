"""A person or a box that goes from point to point, and gives way."""

import math
from collections.abc import Callable

from kachaka_isaac_sim.geometry import Pose, clamp, wrap_angle
from kachaka_isaac_sim.scene.body import Patrol

_TURN_RATE = 4.0  # rad/s
_FACING = 0.3  # rad off the way, within which a person sets off
_EFFORT_TIME = 0.2  # s to get into a stride, or out of it


class Patroller:
    def __init__(self, start: Pose, patrol: Patrol, turns: bool, patience: float) -> None:
        """After `patience` seconds of being blocked, it goes back the way that it came."""
        self.pose, self._patrol, self._turns, self._patience = start, patrol, turns, patience
        self._loops = patrol.points[0] == patrol.points[-1]
        self._points = patrol.points[:-1] if self._loops else patrol.points
        self._target, self._way = 1, 1
        self._resting = self._blocked = 0.0  # s left; s so far
        self.walked = self.effort = 0.0  # m; from 0, standing, to 1

    def advance(self, seconds: float, allowed: Callable[[Pose, Pose], bool]) -> bool:
        """Whether anything about it changed. `allowed` judges a step from one pose to another."""
        before = self.pose, self.effort
        stepped = self._resting <= 0 and self._step(seconds, allowed)
        self._resting -= seconds
        self.effort += clamp(float(stepped) - self.effort, seconds / _EFFORT_TIME)
        return before != (self.pose, self.effort)

    def _step(self, seconds: float, allowed: Callable[[Pose, Pose], bool]) -> bool:
        x, y, yaw = self.pose
        goal = Pose(*self._points[self._target])
        left, bearing = self.pose.distance_to(goal), self.pose.bearing_to(goal)
        length = min(left, self._patrol.speed * seconds)
        if self._turns and left:
            yaw = wrap_angle(yaw + clamp(wrap_angle(bearing - yaw), _TURN_RATE * seconds))
            if abs(wrap_angle(bearing - yaw)) > _FACING:
                self.pose = Pose(x, y, yaw)
                return False
        moved = Pose(x + length * math.cos(bearing), y + length * math.sin(bearing), yaw)
        if not allowed(self.pose, moved):
            self._blocked += seconds
            if self._blocked > self._patience:
                self._blocked, self._way = 0.0, -self._way
                self._target = (self._target + self._way) % len(self._points)
            return False
        self.pose, self.walked, self._blocked = moved, self.walked + length, 0.0
        if length == left:
            self._arrive()
        return True

    def _arrive(self) -> None:
        at_end = not self._loops and not 0 <= self._target + self._way < len(self._points)
        if at_end:
            self._way = -self._way
        if at_end or (self._loops and self._target == 0):
            self._resting = self._patrol.pause
        self._target = (self._target + self._way) % len(self._points)
