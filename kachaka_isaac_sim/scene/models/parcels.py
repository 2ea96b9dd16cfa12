"""Parcels: loose boxes and cylinders, and where one finds room on a shelf."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import (
    Floats,
    Placed,
    Pose,
    Rect,
    Vector3,
    placed_points,
)
from kachaka_isaac_sim.scene.body import LOW_HEIGHT, Body, Kind, Part, box, trim

_GAP = 0.005  # m between neighbours
_SLACK = 0.003  # m by which a parcel may have settled or shifted
_TAPE_WIDTH, _TAPE_THICKNESS = 0.048, 0.0005  # m
_HIGHEST_STACK = 1.0  # m above the board


class _Block(NamedTuple):
    """The room that something takes, in a shelf's frame."""

    outline: Rect
    bottom: float
    top: float


def parcel_body(name: str, size: Vector3, mass: float, pose: Pose, z: float = 0.0) -> Body:
    """Its frame is the centre of the box. `z` is the height of the surface that it stands on."""
    x, y, half_height = (side / 2 for side in size)
    tape = min(_TAPE_WIDTH, y) / 2
    parts = (
        box(Rect(-x, -y, x, y), -half_height, half_height, "carton"),
        trim((-x, x), (-tape, tape), (half_height, half_height + _TAPE_THICKNESS), "linen"),
    )
    return Body(name, Kind.PARCEL, pose, parts, z=z + half_height, mass=mass)


def round_parcel_body(name: str, size: Vector3, mass: float, pose: Pose, z: float = 0.0) -> Body:
    """The same for a cylinder that stands on its end."""
    parts = (Part("cylinder", size, (0.0, 0.0, 0.0), "carton"),)
    return Body(name, Kind.PARCEL, pose, parts, z=z + size[2] / 2, mass=mass)


def parcel_size(parcel: Body) -> Vector3:
    return parcel.parts[0].size


def parcel_on_shelf(
    name: str, size: Vector3, mass: float, shelf: Body, others: Iterable[Body]
) -> Body:
    """On the top board, as near its middle as there is room, or else on another parcel.

    `shelf` and `others` are where they now stand. Raises InputError if there is no room.
    """
    board = _top_board(shelf)
    depth, width, height = size
    ways = [(0.0, depth, width), (math.pi / 2, width, depth)]  # a yaw, and the sides that it gives
    if not any(_holds(board.outline, Rect.centred(0, 0, *sides)) for _, *sides in ways):
        raise InputError(
            f"{name} is {depth:g} × {width:g} m, but the top of {shelf.name} is only"
            f" {board.size[0]:g} × {board.size[1]:g} m; make it smaller"
        )
    taken = [_block_of(other, shelf, board) for other in others if is_on_shelf(other, shelf)]
    posts = [part for part in shelf.parts if part.collides and part.top > board.top]
    surfaces = [_Block(board.outline, board.bottom, board.top)]
    surfaces += sorted(taken, key=lambda block: block.top)
    for surface, (yaw, along, across) in itertools.product(surfaces, ways):
        if surface is not surfaces[0] and surface.top + height > board.top + _HIGHEST_STACK:
            continue
        rivals = [
            block.outline
            for block in taken
            if block.top > surface.top + _SLACK and block.bottom < surface.top + height
        ]
        for spot in _spots(surface.outline, along, across, rivals):
            z = max([surface.top, *(post.top for post in posts if _meet(post.outline, spot))])
            pose = shelf.pose.compose(Pose(*spot.centre, yaw))
            return parcel_body(name, size, mass, pose, shelf.z + z)
    raise InputError(
        f"there is no room for {name} on {shelf.name}, beside or on top of its other parcels;"
        " make it smaller, or use another shelf"
    )


def is_on_shelf(body: Body, shelf: Body) -> bool:
    """Whether it is a parcel whose centre is over the shelf's top board."""
    if body.kind is not Kind.PARCEL:
        return False
    board, (x, y, _) = _top_board(shelf), body.pose.relative_to(shelf.pose)
    # A tall one on the floor cannot have its centre there, as the boards are in its way.
    return board.outline.contains(x, y) and 0 < body.z - shelf.z - board.top < _HIGHEST_STACK


def parcels_on(bodies: Sequence[Body], shelf: str, placement: Callable[[str], Placed]) -> list[str]:
    """The names of those that are now on that shelf."""

    def now(body: Body) -> Body:
        placed = placement(body.name)
        return dataclasses.replace(body, pose=placed.planar, z=placed.position[2])

    (under,) = (now(body) for body in bodies if body.name == shelf)
    parcels = (body for body in bodies if body.kind is Kind.PARCEL)
    near = (
        p
        for p in parcels
        if math.dist(placement(p.name).position[:2], under.pose[:2]) < under.radius
    )
    return [parcel.name for parcel in near if is_on_shelf(now(parcel), under)]


def carried_along(parcel: Body, shelf: Body, moved: Body) -> Body:
    """A parcel on `shelf`, at the same place on `moved`."""
    pose = moved.pose.compose(parcel.pose.relative_to(shelf.pose))
    return dataclasses.replace(parcel, pose=pose, z=parcel.z - shelf.z + moved.z)


def parcel_corners(parcel: Body, placed: Placed) -> Floats:
    corners = np.array([*itertools.product((-0.5, 0.5), repeat=3)]) * parcel_size(parcel)
    return placed_points(placed, corners)


def parcel_outline(parcel: Body, placed: Placed) -> shapely.Polygon:
    """What it covers of the floor, however it is turned."""
    return shapely.MultiPoint(parcel_corners(parcel, placed)[:, :2]).convex_hull


def is_off_the_floor(parcel: Body, placed: Placed, floor: float) -> bool:
    """Whether even its lowest corner is well above that height, as it is when it is carried."""
    (x, y, z, w), (depth, width, height) = placed.orientation, parcel_size(parcel)
    below = (
        depth * abs(x * z - y * w) + width * abs(y * z + x * w) + height * abs(0.5 - x * x - y * y)
    )
    return placed.position[2] - below > floor + 2 * LOW_HEIGHT


def _top_board(shelf: Body) -> Part:
    solids = (part for part in shelf.parts if part.collides)
    return max(solids, key=lambda part: (math.prod(part.size[:2]), part.top))


def _block_of(parcel: Body, shelf: Body, board: Part) -> _Block:
    (x, y, yaw), z = parcel.pose.relative_to(shelf.pose), parcel.z - shelf.z
    depth, width, height = size = parcel_size(parcel)
    if z - height / 2 < board.top - _SLACK:  # it has toppled, and may lie any way round
        return _Block(Rect.centred(x, y, *[math.hypot(*size)] * 2), board.top, 2 * z - board.top)
    cos, sin = abs(math.cos(yaw)), abs(math.sin(yaw))
    outline = Rect.centred(x, y, depth * cos + width * sin, depth * sin + width * cos)
    return _Block(outline, z - height / 2, z + height / 2)


def _spots(surface: Rect, along: float, across: float, rivals: Sequence[Rect]) -> Iterator[Rect]:
    """Free places on a surface, from its middle outward: there, or right beside a rival."""
    xs, ys = ({middle} for middle in surface.centre)
    for rival in rivals:
        xs |= {rival.x_min - _GAP - along / 2, rival.x_max + _GAP + along / 2}
        ys |= {rival.y_min - _GAP - across / 2, rival.y_max + _GAP + across / 2}
    for centre in sorted(
        itertools.product(xs, ys), key=lambda c: (math.dist(c, surface.centre), c)
    ):
        spot = Rect.centred(*centre, along, across)
        if _holds(surface, spot) and not any(_meet(spot, rival) for rival in rivals):
            yield spot


def _holds(surface: Rect, spot: Rect) -> bool:
    room = surface.grown(_SLACK)
    return room.contains(*spot[:2]) and room.contains(*spot[2:])


def _meet(one: Rect, other: Rect) -> bool:
    return one.without(other) != [one]
