"""What parts cover of the floor, and whether two bodies overlap."""

import math

import shapely

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind, Part

_TOUCH = 1e-6  # m²: less overlap than this is rounding
_SUNK = 0.002  # m by which a parcel may sink into what it rests on


def part_outline(part: Part, body_pose: Pose) -> shapely.Polygon:
    """The shadow of an upright part, in the world frame."""
    pose = body_pose.compose(Pose(part.centre[0], part.centre[1], part.rpy[2]))
    if part.shape == "box":
        return shapely.Polygon(pose.points_to_parent(Rect.centred(0, 0, *part.size[:2]).corners()))
    return shapely.Point(pose.x, pose.y).buffer(part.size[0] / 2)


def overlap(one: Body, other: Body) -> bool:
    """Heights count, so a robot may stand under a shelf."""
    a, b = one.bounds, other.bounds
    if a[0] > b[2] or b[0] > a[2] or a[1] > b[3] or b[1] > a[3]:
        return False
    own, rivals = _within_reach(one, other), _within_reach(other, one)
    lift = one.z - other.z
    sunk = _SUNK if Kind.PARCEL in (one.kind, other.kind) else 0.0
    return any(
        part_outline(part, one.pose).intersection(part_outline(rival, other.pose)).area > _TOUCH
        for part in own
        for rival in rivals
        if part.bottom + lift < rival.top - sunk and rival.bottom < part.top + lift - sunk
    )


def reach_of(body: Body) -> float:
    """The radius of a circle around the body's origin that holds all that collides."""
    solids = (part_outline(part, Pose()) for part in body.parts if part.collides)
    return max(math.hypot(x, y) for solid in solids for x, y in solid.exterior.coords)


def _within_reach(body: Body, other: Body) -> list[Part]:
    """The solid parts of `body` that are near enough to `other` to be worth an exact test."""
    there = other.pose.relative_to(body.pose)[:2]
    return [
        part
        for part in body.parts
        if part.collides and math.dist(part.centre[:2], there) < other.radius + _radius(part)
    ]


def _radius(part: Part) -> float:
    return math.hypot(*part.size[:2]) / 2
