"""Whether there is room to drive into a shelf, or out of it."""

import math

import numpy as np

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.models.bodies import shelf_outline

_STEP = 0.02  # m


class ShelfLane:
    """Each pose is the robot's, centred under the shelf."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._config = robot, robot.config
        body, margin = robot.config.body, robot.config.navigation.margin
        half_depth = robot.config.shelf.depth / 2
        self._nose, self._tail = body.front + robot.config.front_stop.margin, margin - body.rear
        # How far to drive to be clear of the shelf, and to have room to spin as well.
        self._clear_ahead, self._clear_behind = half_depth + self._tail, half_depth + self._nose
        self._free_to_spin = half_depth + math.hypot(body.front, body.width / 2) + 2 * margin

    def is_too_shallow(self, pose: Pose) -> bool:
        """To drive in: the nose sticks out beyond the shelf."""
        return self._known_room(pose, self._nose) < self._nose

    def is_dead_end(self, pose: Pose) -> bool:
        needed = self._clear_ahead + self._nose + 2 * _STEP
        return self._known_room(pose, needed) < needed

    def way_out(self) -> float:
        """The distance to drive out of the carried shelf; negative is backwards."""
        robot, pose = self._robot, self._robot.localization.pose
        seen = robot.front_stop.clearance - self._config.front_stop.margin - _STEP
        known = self._known_room(pose, self._free_to_spin + self._nose) - self._nose
        if (room := min(seen, known)) >= self._clear_ahead:
            return room
        if self._config.docking.exit_either_way:
            x, y = robot.surroundings.points(robot.localization.local_pose).T
            behind = -x[(x < 0) & (np.abs(y) < self._config.front_stop.lane_width / 2)]
            known = self._known_room(pose.flipped(), self._free_to_spin + self._tail)
            if (room := float(behind.min(initial=known)) - self._tail) >= self._clear_behind:
                return -room
        raise RobotError(ErrorCode.BLOCKED, "there is no room to drive out of the shelf")

    def _known_room(self, pose: Pose, far: float) -> float:
        """How far ahead, up to `far`, the map and the other shelves leave the lane free."""
        memory, half_lane = self._robot.memory, self._config.front_stop.lane_width / 2
        along = np.arange(0.0, far, _STEP)
        across = np.arange(-half_lane, half_lane + _STEP / 2, _STEP)
        lane = pose.points_to_parent(np.stack(np.meshgrid(along, across, indexing="ij"), axis=-1))
        blocked = ~memory.floor_plan.is_free(lane)
        outline = shelf_outline(self._config.shelf)
        for shelf in memory.shelves.value:
            towed = shelf.id == self._robot.coupling.shelf_id.value
            if not towed and shelf.pose.distance_to(pose) > outline.x_max:
                blocked |= outline.signed_distance(shelf.pose.points_from_parent(lane)) < 0
        return float(along[blocked.any(axis=1).argmax()]) if blocked.any() else far
