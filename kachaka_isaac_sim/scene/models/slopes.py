"""Ramps and platforms: floor that lies above the rest of its level."""

import math
from collections.abc import Iterable, Iterator

from kachaka_isaac_sim.geometry import Pose, Rect, Vector3
from kachaka_isaac_sim.scene.body import Body, Kind, Part, Role, box

STEEPEST = math.radians(8)
_THINNEST = 0.02  # m
_EDGE = 0.03  # m: the width of an edge on the map
_PROBE_STEP = 0.05  # m


def ramp_body(name: str, pose: Pose, size: Vector3) -> Body:
    """It rises along its yaw. It is a tilted box, whose low end lies in the floor."""
    length, width, rise = size
    angle, thickness = math.atan2(rise, length), max(rise, _THINNEST)
    centre = (thickness / 2 * math.sin(angle), 0.0, (rise - thickness * math.cos(angle)) / 2)
    extents = (math.hypot(length, rise), width, thickness)
    part = Part("box", extents, centre, "slate", Role.FLOOR, rpy=(0.0, -angle, 0.0))
    return Body(name, Kind.FLOOR, pose, (part,))


def platform_body(name: str, pose: Pose, size: Vector3) -> Body:
    part = box(Rect.centred(0, 0, *size[:2]), 0.0, size[2], "dark_wood", Role.FLOOR)
    return Body(name, Kind.FLOOR, pose, (part,))


def outline_of(raised: Body) -> Rect:
    """In its own frame."""
    (part,) = raised.parts
    return Rect.centred(0, 0, part.size[0] * math.cos(part.rpy[1]), part.size[1])


def rise_at(raised: Iterable[Body], x: float, y: float) -> float:
    """How far the highest of them lies above its level's floor there; 0 beside them all."""
    rise = 0.0
    for body in raised:
        (part,), outline, (along, across, _) = (
            body.parts,
            outline_of(body),
            Pose(x, y).relative_to(body.pose),
        )
        if outline.grown(1e-6).contains(along, across):
            slope = math.tan(-part.rpy[1])
            rise = max(rise, slope * (along - outline.x_min) if slope else part.top)
    return rise


def edges(raised: list[Body], highest_step: float) -> Iterator[Body]:
    """Kerbs, for the robot's map alone, wherever the floor steps by more than a robot crosses."""
    for body in raised:
        corners, kerbs = outline_of(body).corners().tolist(), []
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            first, last = Pose(*start), Pose(*end)
            count = math.ceil(first.distance_to(last) / _PROBE_STEP)
            step, first = (
                first.distance_to(last) / count,
                first._replace(yaw=first.bearing_to(last)),
            )
            for index in range(count):
                here = first.ahead((index + 0.5) * step)
                sides = (
                    body.pose.compose(here).compose(Pose(0, y)) for y in (-_EDGE / 2, _EDGE / 2)
                )
                one, other = (rise_at(raised, side.x, side.y) for side in sides)
                if abs(one - other) > highest_step + _EDGE * math.tan(STEEPEST):
                    centre = (here.x, here.y, 0.5)
                    kerbs.append(
                        Part("box", (step, _EDGE, 1.0), centre, "wall", rpy=(0, 0, here.yaw))
                    )
        yield Body(body.name, Kind.WALL, body.pose, tuple(kerbs))
