"""Whether a body can stand where a user wants it."""

from collections.abc import Iterable

import numpy as np

from kachaka_isaac_sim.world.outlines import overlap
from kachaka_isaac_sim.world.parts import Body, Kind, Role
from kachaka_isaac_sim.world.world import World


def placement_problem(body: Body, world: World, others: Iterable[Body]) -> str | None:
    """Why `body` cannot stand at its pose among `others`, to follow its name in a sentence."""
    floor = world.floor
    for other in others:
        if other.whole != body.whole and overlap(body, other):
            return f"is inside {other.whole}"
    feet = [(0.0, 0.0), *(part.centre[:2] for part in body.parts if part.role is Role.CASTER)]
    standing = body.pose.points_to_parent(np.array(feet)).tolist()
    if not all(floor.contains(x, y) for x, y in standing):
        return (
            f"is off the floor, which spans x {floor.x_min:g} to {floor.x_max:g}"
            f" and y {floor.y_min:g} to {floor.y_max:g}"
        )
    over_drop = any(drop.contains(x, y) for drop in world.drops for x, y in standing)
    if over_drop and body.kind is not Kind.PERSON:
        return "is over a drop"
    return None
