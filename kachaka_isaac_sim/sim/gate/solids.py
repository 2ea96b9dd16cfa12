"""A world's bodies as collision shapes, each built when it is first needed."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import shapely

from kachaka_isaac_sim.collision.shape import Piece, Shape
from kachaka_isaac_sim.geometry import Placed, Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind, Part
from kachaka_isaac_sim.scene.models.parcels import parcel_corners, parcel_outline
from kachaka_isaac_sim.systems.system import LiveWorld

_UNIT_SQUARE = Rect.centred(0, 0, 1, 1).corners()
_FLAT = 1e-4  # m by which a corner must stand out to be kept
_HEIGHT_STEP = 0.005  # m


class Source(NamedTuple):
    body: Body
    part: Part


class Solid(Shape):
    """The parts that collide, so it meets what the physics meets."""

    def __init__(self, pieces: Sequence[tuple[Piece, Source]]) -> None:
        super().__init__([piece for piece, _ in pieces])
        self.sources = [source for _, source in pieces]
        self.kinds = np.array([source.body.kind.value for source in self.sources], dtype=str)

    @classmethod
    def of_upright(cls, placed: Iterable[tuple[Body, Pose]]) -> Self:
        return cls(
            [
                (_piece(part, pose, body.z), Source(body, part))
                for body, pose in placed
                for part in body.parts
                if part.collides
            ]
        )

    @classmethod
    def of_tumbled(cls, parcel: Body, placed: Placed) -> Self:
        """In the world frame: the prism around a box that may lie any way round."""
        part = parcel.parts[0]
        corners = parcel_corners(parcel, placed)
        outline = shapely.orient_polygons(parcel_outline(parcel, placed))
        points = np.array(outline.simplify(_FLAT).exterior.coords[:-1])
        piece = Piece(points, float(corners[:, 2].min()), float(corners[:, 2].max()))
        return cls([(piece, Source(parcel, part))])


class Solids:
    def __init__(self, live: LiveWorld) -> None:
        self.world, self._config, self._engine = live.world, live.config, live.engine
        self.movable: Sequence[Body] = [
            body
            for body in live.world.bodies
            if body.can_move and not body.owner and body.kind is not Kind.LIFT
        ]
        self._built: dict[tuple[str, str, int], Solid] = {}

    @functools.cached_property
    def fixed(self) -> Solid:
        """In the world frame. What the robot drives over is left out."""
        world = self.world
        fixed = (
            b for b in world.bodies if not (b.can_move or world.is_driven_over(b, self._config))
        )
        return Solid.of_upright((body, body.pose) for body in fixed)

    def of(self, name: str, shelf: str = "") -> Solid:
        """In its own frame, at its present height: with its limbs at rest, and its shelf."""
        steps = round(self._engine.placement(name).position[2] / _HEIGHT_STEP)
        if (key := (name, shelf, steps)) not in self._built:
            bodies = (body for body in self.world.bodies if body.whole in (name, shelf))
            raised = (dataclasses.replace(body, z=steps * _HEIGHT_STEP) for body in bodies)
            self._built[key] = Solid.of_upright((body, Pose()) for body in raised)
        return self._built[key]


def _piece(part: Part, body_pose: Pose, z: float) -> Piece:
    bottom, top = z + part.bottom, z + part.top
    pose = body_pose.compose(Pose(*part.centre[:2], part.rpy[2]))
    if part.shape == "box":
        return Piece(pose.points_to_parent(_UNIT_SQUARE * part.size[:2]), bottom, top)
    return Piece(np.array([pose[:2]]), bottom, top, radius=part.size[0] / 2)
