"""Rays from inside a body. PhysX's have no filter, and would see nothing but that body."""

import math
from collections.abc import Sequence

import numpy as np

from kachaka_isaac_sim.config.schema import BodyConfig, Config
from kachaka_isaac_sim.geometry import Floats, Placed, quaternion_from_rpy, rotation_matrix
from kachaka_isaac_sim.physics.isaac.runtime import Runtime
from kachaka_isaac_sim.scene.body import Body, Kind, Part, Role, ball
from kachaka_isaac_sim.scene.models.bodies import caster_balls, robot_wheels
from kachaka_isaac_sim.scene.optics import scan_rays

_SKIN = 0.0005  # m


def hull_bounds(body: BodyConfig) -> Floats:
    """The lowest and the highest corner."""
    side = body.width / 2
    return np.array([(body.rear, -side, body.ground_clearance), (body.front, side, body.height)])


def way_out(body: BodyConfig, origin: Floats, directions: Floats) -> Floats:
    """How far each ray (n, 3) goes until it has left the hull for good; in the robot's frame."""
    enters, leaves = _crossing(hull_bounds(body), origin, directions)
    return np.where(enters <= leaves, np.maximum(leaves, 0.0), 0.0)


def nominal_scan(config: Config) -> tuple[Floats, Floats]:
    """In the robot's frame: where each ray of the usual scan leaves the hull, and its direction."""
    lidar = config.lidar
    origin, directions = np.array(lidar.position), scan_rays(lidar, lidar.rays)[1]
    inside = way_out(config.body, origin, directions)
    return origin + directions * inside[:, np.newaxis], directions


def colliding_parts(body: Body, config: Config, is_flat: bool) -> list[Part]:
    """All of a body that stops PhysX's rays."""
    wheels = robot_wheels(config.body) if body.kind is Kind.ROBOT else []
    parts = [part for part in body.parts if part.collides or part.role is Role.COVER]
    parts += caster_balls(body, config, is_flat)
    return parts + [ball(wheel.centre, wheel.size[0], wheel.material) for wheel in wheels]


def cast_through(
    runtime: Runtime,
    mount: Placed,
    own: Sequence[Part],
    origin: Floats,
    directions: Floats,
    max_range: float,
) -> Floats:
    """As `Engine.cast_rays`. A ray that ends in one of the parts `own` goes on from behind it."""
    spans = np.empty((len(own), 2, len(directions)))
    for span, part in zip(spans, own, strict=True):
        into, half = rotation_matrix(quaternion_from_rpy(*part.rpy)), np.divide(part.size, 2)
        span[:] = _crossing(
            np.array([-half, half]), (origin - part.centre) @ into, directions @ into
        )
    turn = rotation_matrix(mount.orientation)
    start = turn @ origin + mount.position

    def cast(direction: Floats, inside: list[list[float]]) -> float:
        gone = 0.0
        while gone < max_range:
            origin = (start + gone * direction).tolist()
            hit = gone + runtime.cast_ray(origin, direction.tolist(), max_range - gone)
            behind = [leaves for enters, leaves in inside if enters <= hit < leaves]
            if not behind:
                return hit
            gone = max(behind)
        return math.inf

    return np.array([*map(cast, directions @ turn.T, spans.transpose(2, 0, 1).tolist())])


def _crossing(corners: Floats, origin: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """Where each ray enters and leaves a box. One that misses it leaves before it enters."""
    faces = corners + np.array([[-_SKIN], [_SKIN]]) - origin
    crossings = faces[:, np.newaxis] / np.where(directions == 0, 1e-12, directions)
    return crossings.min(axis=0).max(axis=1), crossings.max(axis=0).min(axis=1)
