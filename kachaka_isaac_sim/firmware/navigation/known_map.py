"""What the robot was taught and remembers of the floor: the map and the parked shelves."""

from collections.abc import Iterable

import numpy as np

from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.fleet import Broadcast
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint, robot_footprint
from kachaka_isaac_sim.firmware.navigation.kernels import ROOMY
from kachaka_isaac_sim.geometry import NO_POINTS, Pose, Rect
from kachaka_isaac_sim.scene.maps.occupancy import Outline
from kachaka_isaac_sim.scene.models.bodies import shelf_legs, shelf_outline
from kachaka_isaac_sim.scene.site import Shelf

_FIRST_DETOUR = 8.0  # m around the start and the goal in which a way is first sought
_WIDENING = 4
_JUST_OUT = 0.03  # m from a shelf, within which the robot is not yet clear of it


class KnownMap:
    """Looks at no more of the map than a journey needs, as a site can be vast."""

    def __init__(self, robot: MobileBase, ends: Iterable[Pose]) -> None:
        self._robot, navigation = robot, robot.config.navigation
        room = max(navigation.preferred_clearance, navigation.margin, ROOMY)
        self.reach = robot_footprint(robot.config, towing=True).radius + room  # of an obstacle
        self._whole = ClearanceField.of_map(
            robot.memory.floor_plan, robot.memory.outlines, self.reach
        )
        points = np.array([end[:2] for end in ends])
        self._window = Rect(*points.min(axis=0), *points.max(axis=0))
        self._detour = _FIRST_DETOUR
        self.bare = self._whole.cropped(self._window.grown(self._detour))  # with no shelves

    def widen(self) -> bool:
        """False if the whole map is in view already."""
        if self.bare.values.shape == self._whole.values.shape:
            return False
        self._detour *= _WIDENING
        self.bare = self._whole.cropped(self._window.grown(self._detour))
        return True

    def peers_in_view(self) -> list[Broadcast]:
        x_min, y_min, x_max, y_max = self._window
        corners = np.array([(x_min, y_min, 0.0), (x_max, y_max, 0.0)])
        return self._robot.peers_near(corners, self._detour + 2 * self.reach)

    def parked(self, carried: str) -> list[Shelf]:
        towed = {carried, *(peer.carried for peer in self._robot.peers)}
        return [shelf for shelf in self._robot.memory.shelves_here() if shelf.id not in towed]

    def shelves_over(self, footprint: Footprint, pose: Pose, carried: str) -> list[Shelf]:
        """The parked ones that the footprint is under, or all but touches."""
        outline = shelf_outline(self._robot.config.shelf)
        body, near = pose.points_to_parent(footprint.disc_centres), 3 * footprint.radius
        return [
            shelf
            for shelf in self.parked(carried)
            if shelf.pose.distance_to(pose) < near
            and outline.signed_distance(shelf.pose.points_from_parent(body)).min() < _JUST_OUT
        ]

    def field(self, carried: str, open_below: Iterable[Shelf]) -> ClearanceField:
        """A parked shelf counts whole. Of those in `open_below`, only the legs do."""
        config, opened = self._robot.config.shelf, {shelf.id for shelf in open_below}
        legs, whole = shelf_legs(config), [shelf_outline(config)]
        outlines: list[Outline] = [
            (shelf.pose, piece)
            for shelf in self.parked(carried)
            for piece in (legs if shelf.id in opened else whole)
        ]
        return self.bare.with_obstacles(outlines, NO_POINTS, self.reach)
