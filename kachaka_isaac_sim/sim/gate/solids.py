"""A world's bodies as collision shapes, each built when it is first needed."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.collision.shape import Piece, Shape
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Part
from kachaka_isaac_sim.scene.world import World

_UNIT_SQUARE = Rect.centred(0, 0, 1, 1).corners()


class Source(NamedTuple):
    body: Body
    part: Part


class Solid(Shape):
    """The parts that collide, so it meets what the physics meets."""

    def __init__(self, placed: Iterable[tuple[Body, Pose]]) -> None:
        pieces, self.sources = [], list[Source]()
        for body, pose in placed:
            for part in body.parts:
                if part.collides:
                    pieces.append(_piece(part, pose))
                    self.sources.append(Source(body, part))
        super().__init__(pieces)
        self.kinds = np.array([source.body.kind.value for source in self.sources], dtype=str)


class Solids:
    def __init__(self, world: World) -> None:
        self.world = world
        self.movable: Sequence[Body] = [b for b in world.bodies if b.can_move and not b.owner]
        self._built: dict[tuple[str, str], Solid] = {}

    @functools.cached_property
    def fixed(self) -> Solid:
        """In the world frame."""
        return Solid((body, body.pose) for body in self.world.bodies if not body.can_move)

    def of(self, name: str, shelf: str = "") -> Solid:
        """In its own frame: with its limbs at rest, and with the shelf that it tows."""
        if (name, shelf) not in self._built:
            bodies = (body for body in self.world.bodies if body.whole in (name, shelf))
            self._built[name, shelf] = Solid((body, Pose()) for body in bodies)
        return self._built[name, shelf]


def _piece(part: Part, body_pose: Pose) -> Piece:
    pose = body_pose.compose(Pose(*part.centre[:2], part.rpy[2]))
    if part.shape == "box":
        return Piece(pose.points_to_parent(_UNIT_SQUARE * part.size[:2]), part.bottom, part.top)
    return Piece(np.array([pose[:2]]), part.bottom, part.top, radius=part.size[0] / 2)
