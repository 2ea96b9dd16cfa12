"""The default room's furniture. Each piece faces +x in its own frame, its back at x = 0.

Every piece is solid down to the floor, so that the map shows all that a shelf could hit.
"""

import math

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world.parts import Body, Kind, Part, Role, blob, box, trim

_NORTH, _SOUTH, _WEST = math.pi / 2, -math.pi / 2, math.pi


def room_furniture() -> list[Body]:
    pieces = {
        "counter": (Pose(0.5, 2.5, _SOUTH), _counter()),
        "sofa": (Pose(-1.8, 2.5, _SOUTH), _sofa()),
        "sideboard": (Pose(-0.4, -2.5, _NORTH), _sideboard()),
        "bookcase": (Pose(3.0, -1.9, _WEST), _bookcase()),
        "plant": (Pose(-2.9, -2.2, 0.0), _plant()),
    }
    return [
        Body(name, Kind.FURNITURE, pose, tuple(parts)) for name, (pose, parts) in pieces.items()
    ]


def _against_wall(depth: float, width: float) -> Rect:
    return Rect(0.0, -width / 2, depth, width / 2)


def _doors(face: float, width: float, count: int, top: float, material: str) -> list[Part]:
    parts = []
    for index in range(count):
        left = width * (index / count - 0.5) + 0.012
        right, middle = left + width / count - 0.024, left + width / count / 2 - 0.012
        handle = (middle - 0.06, middle + 0.06), (top - 0.08, top - 0.065)
        parts.append(trim((face, face + 0.003), (left, right), (0.07, top), material))
        parts.append(trim((face, face + 0.006), *handle, "metal"))
    return parts


def _counter() -> list[Part]:
    return [
        box(_against_wall(0.35, 1.6), 0.0, 0.85, "slate"),
        *_doors(0.35, 1.6, 4, 0.83, "painted_wood"),
        trim((0.0, 0.36), (-0.81, 0.81), (0.85, 0.88), "shelf_board"),
        trim((0.0, 0.01), (-0.8, 0.8), (0.88, 1.45), "tiles"),
        trim((0.0, 0.3), (-0.8, 0.8), (1.45, 2.05), "painted_wood"),
        Part("cylinder", (0.16, 0.16, 0.2), (0.24, 0.4, 0.98), "red_enamel", Role.TRIM),
    ]


def _sofa() -> list[Part]:
    return [
        box(_against_wall(0.75, 1.7), 0.0, 0.3, "dark_fabric"),
        box(_against_wall(0.2, 1.7), 0.3, 0.85, "fabric"),
        *(trim((0.2, 0.75), y, (0.3, 0.6), "fabric") for y in ((-0.85, -0.7), (0.7, 0.85))),
        *(trim((0.2, 0.75), y, (0.3, 0.44), "fabric") for y in ((-0.69, -0.01), (0.01, 0.69))),
        blob((0.32, 0.45, 0.62), (0.16, 0.42, 0.4), "shirt_0"),
    ]


def _sideboard() -> list[Part]:
    return [
        box(_against_wall(0.35, 1.2), 0.0, 0.5, "dark_wood"),
        *_doors(0.35, 1.2, 3, 0.47, "shelf_board"),
        trim((0.16, 0.2), (-0.06, 0.06), (0.5, 0.62), "gloss_black"),
        trim((0.2, 0.23), (-0.5, 0.5), (0.6, 1.18), "gloss_black"),
        trim((0.23, 0.232), (-0.48, 0.48), (0.62, 1.16), "picture_3"),
    ]


def _bookcase() -> list[Part]:
    return [
        box(_against_wall(0.3, 0.9), 0.0, 1.6, "dark_wood"),
        *(
            trim((0.3, 0.302), (-0.42, 0.42), (bottom, bottom + 0.27), "books")
            for bottom in (0.06, 0.37, 0.68, 0.99, 1.3)
        ),
    ]


def _plant() -> list[Part]:
    crown = [(0.0, 0.0, 1.25), (0.1, 0.08, 1.02), (-0.05, -0.1, 0.98), (0.02, 0.1, 1.42)]
    return [
        Part("cylinder", (0.32, 0.32, 0.34), (0.2, 0.0, 0.17), "terracotta"),
        Part("cylinder", (0.03, 0.03, 0.7), (0.2, 0.0, 0.69), "dark_wood", Role.TRIM),
        *(blob((0.2 + x, y, z), (0.34, 0.34, 0.32), "leaves") for x, y, z in crown),
    ]
