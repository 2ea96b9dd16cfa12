"""The lane through a shelf: how to line up with it, and whether there is room in it."""

import math
from collections.abc import Iterable

import numpy as np

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.legs import Straight
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.models.bodies import shelf_outline

ANY_SIDE = (0.0, math.pi, math.pi / 2, -math.pi / 2)  # each gives a view of a shelf
_STEP = 0.02  # m
_LINED_UP_OFFSET = 0.04  # m from the shelf's axis, within which the robot drives straight in
_LINED_UP_ANGLE = 0.12  # rad


class ShelfLane:
    """Each pose is the robot's, centred under the shelf."""

    def __init__(self, robot: MobileBase) -> None:
        self._robot, self._config = robot, robot.config
        body, margin = robot.config.body, robot.config.navigation.margin
        half_depth = robot.config.shelf.depth / 2
        self._nose, self._tail = body.front + robot.config.front_stop.margin, margin - body.rear
        # How far to drive to be clear of the shelf, and to have room to spin as well.
        self._clear_ahead, self._clear_behind = half_depth + self._tail, half_depth + self._nose
        self._free_to_spin = half_depth + math.hypot(body.front, body.width / 2) + 2 * margin

    def approaches(
        self, shelf: Pose, here: Pose, sides: Iterable[float] = (0.0, math.pi)
    ) -> list[Pose]:
        """Poses from which to drive in, the best first for a robot that is `here`."""
        back = -self._config.docking.shelf_approach

        def rank(entry: Pose) -> tuple[bool, bool, float]:
            across = abs(math.remainder(entry.yaw - shelf.yaw, math.pi)) > math.pi / 4
            return across, self._is_too_shallow(entry), here.distance_to(entry.ahead(back))

        entries = sorted((shelf.compose(Pose(yaw=side)) for side in sides), key=rank)
        return [entry.ahead(back) for entry in entries]

    def is_lined_up(self, shelf: Pose) -> bool:
        """`shelf` is in the robot's frame."""
        along, offset, angle = shelf.facing_like(0.0).inverse()
        near = -self._config.docking.shelf_approach - 0.1 < along < self._config.shelf.depth / 2
        return near and abs(offset) < _LINED_UP_OFFSET and abs(angle) < _LINED_UP_ANGLE

    def _is_too_shallow(self, pose: Pose) -> bool:
        """To drive in: the nose sticks out beyond the shelf."""
        return self._known_room(pose, self._nose) < self._nose

    def is_dead_end(self, pose: Pose) -> bool:
        needed = self._clear_ahead + self._nose + 2 * _STEP
        return self._known_room(pose, needed) < needed

    def way_out(self) -> Straight:
        """Out of the carried shelf, from where the robot stands."""
        return Straight(self._distance_out(), self._config.docking.speed, leaves_shelf=True)

    def _distance_out(self) -> float:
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
            towed = shelf.id == self._robot.carried
            if not towed and shelf.pose.distance_to(pose) > outline.x_max:
                blocked |= outline.signed_distance(shelf.pose.points_from_parent(lane)) < 0
        return float(along[blocked.any(axis=1).argmax()]) if blocked.any() else far
