"""The default room's furniture. Each piece faces +x in its own frame, its back at x = 0."""

import math

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world.parts import Body, Kind, Part, box

_NORTH, _SOUTH, _WEST = math.pi / 2, -math.pi / 2, math.pi


def room_furniture() -> list[Body]:
    pieces = {
        "counter": (Pose(0.5, 2.5, _SOUTH), _counter()),
        "sofa": (Pose(-1.8, 2.5, _SOUTH), _sofa()),
        "sideboard": (Pose(-0.4, -2.5, _NORTH), _sideboard()),
        "bookcase": (Pose(3.0, -1.9, _WEST), _bookcase()),
        "plant": (Pose(-2.9, -2.2, 0.0), _plant()),
    }
    return [Body(name, Kind.FURNITURE, pose, parts) for name, (pose, parts) in pieces.items()]


def _against_wall(depth: float, width: float) -> Rect:
    return Rect(0.0, -width / 2, depth, width / 2)


def _counter() -> tuple[Part, ...]:
    return (box(_against_wall(0.35, 1.6), 0.0, 0.88, "painted_wood"),)


def _sofa() -> tuple[Part, ...]:
    return (box(_against_wall(0.75, 1.7), 0.0, 0.42, "fabric"),)


def _sideboard() -> tuple[Part, ...]:
    return (box(_against_wall(0.35, 1.2), 0.0, 0.5, "dark_wood"),)


def _bookcase() -> tuple[Part, ...]:
    return (box(_against_wall(0.3, 0.9), 0.0, 1.6, "dark_wood"),)


def _plant() -> tuple[Part, ...]:
    return (Part("cylinder", (0.32, 0.32, 0.34), (0.2, 0.0, 0.17), "terracotta"),)
