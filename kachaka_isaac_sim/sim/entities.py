"""Each thing in the world as a whole: where it truly is, how it moves, and how large it is."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from kachaka_isaac_sim.geometry import (
    Floats,
    Pose3,
    Rect,
    Vector3,
    placed_points,
    quaternion_from_rpy,
)
from kachaka_isaac_sim.physics.engine import Twist
from kachaka_isaac_sim.scene.body import Body, Kind, Part
from kachaka_isaac_sim.systems.system import LiveWorld
from kachaka_isaac_sim.systems.walkers import Walkers

_CUBE = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


class Entity(NamedTuple):
    body: Body
    placed: Pose3
    twist: Twist

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of the box around it, in its own frame."""
        corners = np.concatenate([_corners(part) for part in self.body.solids])
        return corners.min(axis=0), corners.max(axis=0)

    def distance_to_box(self, low: Vector3, high: Vector3) -> float:
        """From its bounds to a box along the world's axes, which may be as small as a point."""
        least, most = self.bounds
        corners = placed_points(self.placed, (least + most) / 2 + _CUBE * (most - least))
        ours, theirs = corners[:, :2], Rect(*low[:2], *high[:2]).corners()
        across = shapely.MultiPoint(ours).convex_hull.distance(
            shapely.MultiPoint(theirs).convex_hull
        )
        above = max(low[2] - corners[:, 2].max(), corners[:, 2].min() - high[2], 0.0)
        return math.hypot(across, above)


def entities(live: LiveWorld) -> dict[str, Entity]:
    """By name. Walls, the ceiling and what is only drawn are none."""
    engine, walkers = live.engine, live.system(Walkers).walkers
    return {
        body.name: Entity(
            body,
            engine.placement(body.name),
            walkers[body.name].twist if body.name in walkers else engine.velocity(body.name),
        )
        for body in live.world.bodies
        if body.solids and not body.owner and body.kind not in (Kind.WALL, Kind.CEILING)
    }


def _corners(part: Part) -> Floats:
    return placed_points(Pose3(part.centre, quaternion_from_rpy(*part.rpy)), _CUBE * part.size)
