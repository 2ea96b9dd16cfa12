"""The obstacles that the robot knows of without looking: its map and the parked shelves."""

import numpy as np

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.navigation.clearance import ClearanceField
from kachaka_isaac_sim.navigation.footprint import Footprint
from kachaka_isaac_sim.robot.robot import Robot
from kachaka_isaac_sim.world.bodies import shelf_legs, shelf_outline

_FIRST_DETOUR = 8.0  # m around the start and the goal in which a way is first sought
_WIDENING = 4


class KnownMap:
    """Looks at no more of the map than a journey needs, as a site can be vast."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._window = robot, Rect(0, 0, 0, 0)
        self._detour = _FIRST_DETOUR
        self._crop()

    def survey(self, start: Pose, goal: Pose) -> None:
        ends = np.array([start[:2], goal[:2]])
        self._window, self._detour = Rect(*ends.min(axis=0), *ends.max(axis=0)), _FIRST_DETOUR
        self._crop()

    def widen(self) -> bool:
        """False if the whole map is in view already."""
        if self._field.values.shape == self._whole.values.shape:
            return False
        self._detour *= _WIDENING
        self._crop()
        return True

    def field(self, footprint: Footprint, reach: float, pose: Pose, carried: str) -> ClearanceField:
        """For a robot that stands at `pose` and tows the shelf `carried`, if any."""
        robot, shelf_config = self._robot, self._robot.config.shelf
        outline = shelf_outline(shelf_config)
        body = pose.points_to_parent(footprint.disc_centres)
        rects: list[tuple[Pose, Rect]] = []
        towed = {carried, *(peer.coupling.shelf_id.value for peer in robot.peers)}
        for shelf in robot.memory.shelves.value:
            if shelf.id not in towed:
                # A shelf counts whole, unless the robot has to get out from under it.
                under = outline.signed_distance(shelf.pose.points_from_parent(body)).min() < 0
                pieces = shelf_legs(shelf_config) if under else [outline]
                rects += [(shelf.pose, piece) for piece in pieces]
        return self._field.with_obstacles(rects, np.empty((0, 2)), reach)

    def _crop(self) -> None:
        self._whole = ClearanceField.of_map(self._robot.memory.floor_plan)
        self._field = self._whole.cropped(self._window.grown(self._detour))
