"""What hangs on the default room's walls, and its ceiling. None of it collides."""

import math

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world.parts import Body, Kind, Part, Role, box, trim


def room_decor(floor: Rect, height: float) -> list[Body]:
    """Each wall's frame stands at its middle and faces the room, with y to the viewer's right."""
    length, width = floor.size
    walls = {
        "east": (Pose(floor.x_max, 0.0, math.pi), width, _east()),
        "west": (Pose(floor.x_min, 0.0, 0.0), width, _west()),
        "north": (Pose(0.0, floor.y_max, -math.pi / 2), length, _north()),
        "south": (Pose(0.0, floor.y_min, math.pi / 2), length, _south()),
    }
    return [
        *(
            Body(f"decor_{name}", Kind.FURNITURE, pose, (_skirting(span), *parts))
            for name, (pose, span, parts) in walls.items()
        ),
        ceiling_body(floor, height),
    ]


def ceiling_body(floor: Rect, height: float) -> Body:
    parts = (
        box(floor.grown(0.1), height, height + 0.05, "ceiling", Role.TRIM),
        Part("cylinder", (0.6, 0.6, 0.06), (*floor.centre, height - 0.03), "lamp", Role.TRIM),
    )
    return Body("ceiling", Kind.CEILING, Pose(), parts)


def _skirting(span: float) -> Part:
    return trim((0.0, 0.003), (-span / 2, span / 2), (0.0, 0.06), "dark_wood")


def _framed(y: float, bottom: float, width: float, height: float, material: str) -> list[Part]:
    left, right, top, rim = y - width / 2, y + width / 2, bottom + height, 0.03
    return [
        trim((0.0, 0.001), (left - rim, right + rim), (bottom - rim, top + rim), "dark_wood"),
        trim((0.001, 0.002), (left, right), (bottom, top), material),
    ]


def _east() -> list[Part]:
    # The code is large and low enough for the front camera to read from the spawn pose.
    return [*_framed(0.0, 0.2, 1.25, 1.25, "qr_code"), *_framed(-1.3, 0.9, 0.7, 0.9, "picture_1")]


def _west() -> list[Part]:
    return [*_framed(0.0, 0.8, 1.8, 1.1, "window"), *_framed(-1.5, 0.7, 0.6, 0.8, "picture_2")]


def _north() -> list[Part]:
    return [*_framed(-1.8, 1.1, 1.2, 0.7, "picture_4"), *_framed(2.1, 0.6, 0.7, 1.0, "picture_2")]


def _south() -> list[Part]:
    door = [
        *_framed(-1.6, 0.03, 0.8, 1.95, "shelf_board"),
        trim((0.002, 0.05), (-1.35, -1.23), (0.98, 1.0), "metal"),
    ]
    return [*door, *_framed(1.7, 0.9, 0.9, 0.6, "picture_1")]
