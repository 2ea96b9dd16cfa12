"""Finds the body that a click meets."""

import math

import numpy as np

from kachaka_isaac_sim.frontends.viewer.scene.bodies import shown_parts
from kachaka_isaac_sim.frontends.viewer.state import SceneState
from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.scene.body import Body, Kind, Role

KIND_NAMES = {
    Kind.ROBOT: "a robot",
    Kind.SHELF: "a shelf",
    Kind.PERSON: "a person",
    Kind.DOOR: "a door",
    Kind.BOX: "a box",
    Kind.PARCEL: "a parcel",
    Kind.FURNITURE: "furniture",
}
_FLAT = 0.05  # m: what is lower counts as floor


def body_on_ray(state: SceneState, origin: Floats, direction: Floats) -> Body | None:
    """Each counts as the box around it, so that a click between a shelf's legs finds the shelf."""
    bodies = (body for body in state.world.bodies if body.kind in KIND_NAMES)
    reached = ((_distance(state, body, origin, direction), body) for body in bodies)
    distance, body = min(reached, key=lambda pair: pair[0], default=(math.inf, None))
    return state.world.body(body.whole) if body and distance < math.inf else None


def _distance(state: SceneState, body: Body, origin: Floats, direction: Floats) -> float:
    parts, placed = shown_parts(body), state.placements.get(body.name, body.start)
    if not any(part.top > _FLAT and part.role is not Role.FLOOR for part in parts):
        return math.inf
    centres, sizes = np.array([(part.centre, part.size) for part in parts]).transpose(1, 0, 2)
    box = np.array([(centres - sizes / 2).min(axis=0), (centres + sizes / 2).max(axis=0)])
    ends = np.array([origin, origin + direction])
    start, onward = np.column_stack(
        [placed.planar.points_from_parent(ends[:, :2]), ends[:, 2] - placed.position[2]]
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = (box - start) / (onward - start)
    enters, leaves = crossings.min(axis=0).max(), crossings.max(axis=0).min()
    return float(enters) if 0 <= enters <= leaves else math.inf
