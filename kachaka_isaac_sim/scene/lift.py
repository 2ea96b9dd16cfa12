"""A lift: its shaft, its car, the doors of its landings and the hole that it needs in a floor."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Joint, Kind, Part, Role, Sliding, box

SHAFT_WALL = 0.12  # m thick
DOOR_HEIGHT = 1.9  # m

_LEAF_THICKNESS = 0.04  # m
_PLATE_THICKNESS = 0.05  # m
_OVERLAP = 0.005  # m of the car's floor under each wall: a gap would set off the step sensors
_LINING = 0.002  # m
# So heavy and so stiffly held that 100 kg of load lower the car by half a millimetre.
_CAR_MASS, _CAR_FREQUENCY = 20_000.0, 10.0  # kg, rad/s
_OVERRUN = 0.1  # m past the lowest and the highest level
_STRIP, _SLIVER = 0.08, 0.02  # m; the two together stay under the shaft's walls


@dataclass(frozen=True)
class Lift:
    id: str  # and the name of its car
    pose: Pose  # of the car's centre; the door faces along the yaw
    size: tuple[float, float]  # m: the car's depth and width inside
    door_width: float  # m
    levels: tuple[str, ...]  # those that it serves, the lowest first
    start: str  # the level at which the car waits at first

    @property
    def inside(self) -> Rect:
        return Rect.centred(0, 0, *self.size)

    @property
    def outside(self) -> Rect:
        return self.inside.grown(SHAFT_WALL)

    def doorway(self, before: float = 0.0, behind: float = 0.0) -> Rect:
        """The opening in the shaft, with that many metres of the landing and of the car."""
        face, half = self.inside.x_max, self.door_width / 2
        return Rect(face - behind, -half, face + SHAFT_WALL + before, half)

    def shape(self, rect: Rect) -> shapely.Polygon:
        """A rectangle of its frame, in the world's."""
        return shapely.Polygon(self.pose.points_to_parent(rect.corners()))

    def shaft_body(self, height: float, has_door: bool) -> Body:
        """The walls of one storey."""
        walls = self.outside.without(self.inside)
        if has_door:
            walls = [piece for wall in walls for piece in wall.without(self.doorway())]
        parts = [box(wall, 0.0, height, "wall") for wall in walls]
        if has_door and height > DOOR_HEIGHT:
            parts.append(box(self.doorway(), DOOR_HEIGHT, height, "wall"))
        return Body(f"{self.id}/shaft", Kind.WALL, self.pose, tuple(parts))

    def door_bodies(self) -> Iterator[Body]:
        """Leaves that part in the middle, as many as it takes to hide them in the shaft's walls.

        They are flush with the inside of the shaft, so nothing in the car can catch on a landing.
        """
        half = self.door_width / 2
        count = math.ceil(half / (self.outside.y_max - half - _SLIVER))
        length, face = half / count, self.inside.x_max + _LINING + _LEAF_THICKNESS / 2
        leaf = box(Rect.centred(0, 0, length, _LEAF_THICKNESS), 0.0, DOOR_HEIGHT, "metal")
        for number, (side, index) in enumerate(itertools.product((1, -1), range(count)), 1):
            pose = self.pose.compose(Pose(face, side * (index + 0.5) * length, side * math.pi / 2))
            sliding = Sliding(half - index * length, False, False, self.id)
            yield Body(f"{self.id}/door_{number}", Kind.DOOR, pose, (leaf,), sliding)

    def car_body(self, travel: tuple[float, float]) -> Body:
        """`travel` is how far the lowest and the highest level lie above its start."""
        inside, lined = self.inside, self.inside.grown(-_LINING)
        lining = [wall for wall in inside.without(lined) if wall.x_min < lined.x_max]
        parts = (
            box(inside.grown(_OVERLAP), -_PLATE_THICKNESS, 0.0, "slate", Role.FLOOR),
            *(box(wall, 0.0, DOOR_HEIGHT, "painted_wood", Role.TRIM) for wall in lining),
            box(inside, DOOR_HEIGHT, DOOR_HEIGHT + _LINING, "ceiling", Role.TRIM),
        )
        joint = Joint(
            "slide",
            (0.0, 0.0, 1.0),
            (travel[0] - _OVERRUN, travel[1] + _OVERRUN),
            stiffness=_CAR_MASS * _CAR_FREQUENCY**2,
            damping=2 * _CAR_MASS * _CAR_FREQUENCY,
            max_force=10 * _CAR_MASS,
        )
        return Body(self.id, Kind.LIFT, self.pose, parts, joint, mass=_CAR_MASS)

    def cut_from(self, tile: Rect) -> list[Rect]:
        """What is left of a piece of floor. Around a turned shaft that is a staircase of strips."""
        hole = self.shape(self.inside)
        bounds = Rect(*hole.bounds)
        if (left := tile.without(bounds)) == [tile]:
            return left
        edges = np.linspace(bounds.x_min, bounds.x_max, math.ceil(bounds.size[0] / _STRIP) + 1)
        for x_min, x_max in itertools.pairwise(edges.tolist()):
            _, low, _, high = hole.intersection(shapely.box(x_min, -1e6, x_max, 1e6)).bounds
            for y_min, y_max in ((bounds.y_min, low), (high, bounds.y_max)):
                low_corner = max(x_min, tile.x_min), max(y_min, tile.y_min)
                strip = Rect(*low_corner, min(x_max, tile.x_max), min(y_max, tile.y_max))
                if strip.size[0] > 0 and strip.size[1] > _SLIVER:
                    left.append(strip)
        return left

    def sill(self, bottom: float, top: float) -> Part:
        """In the world frame: the floor of a landing's doorway."""
        doorway = self.doorway()
        x, y, yaw = self.pose.compose(Pose(*doorway.centre))
        size, centre = (*doorway.size, top - bottom), (x, y, (bottom + top) / 2)
        return Part("box", size, centre, "metal", rpy=(0.0, 0.0, yaw))
