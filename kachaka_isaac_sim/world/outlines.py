"""What parts cover of the floor, and whether two bodies overlap."""

import shapely

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world.parts import Body, Part

_TOUCH = 1e-6  # m²: less overlap than this is rounding


def part_outline(part: Part, body_pose: Pose) -> shapely.Polygon:
    """The shadow of an upright part, in the world frame."""
    pose = body_pose.compose(Pose(part.centre[0], part.centre[1], part.rpy[2]))
    if part.shape == "box":
        return shapely.Polygon(pose.points_to_parent(Rect.centred(0, 0, *part.size[:2]).corners()))
    return shapely.Point(pose.x, pose.y).buffer(part.size[0] / 2)


def overlap(one: Body, other: Body) -> bool:
    """Heights count, so a robot may stand under a shelf."""
    return any(
        part_outline(part, one.pose).intersection(part_outline(rival, other.pose)).area > _TOUCH
        for part in one.parts
        if part.collides
        for rival in other.parts
        if rival.collides and part.bottom < rival.top and rival.bottom < part.top
    )
