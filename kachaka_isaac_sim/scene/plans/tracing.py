"""Turns the building on a plan into the keys of a layout."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import shapely
from PIL import Image

from kachaka_isaac_sim.scene.models.furniture import CATALOGUE
from kachaka_isaac_sim.scene.plans.building import find_building
from kachaka_isaac_sim.scene.plans.openings import Opening
from kachaka_isaac_sim.scene.plans.strokes import Stroke

DoorType = Literal["automatic", "hinged", "doorway"]
Point = tuple[float, float]

_TIE = 1e-4  # m: points on one line must round the same way


def name_from(layout: Path, picture: Path) -> str:
    """How that layout names the picture."""
    return Path(os.path.relpath(picture.resolve(), layout.parent.resolve())).as_posix()


def trace(
    picture: Image.Image,
    name: str,
    scale: float,
    origin: Point | None = None,
    door_type: DoorType = "automatic",
) -> dict[str, Any]:
    """With no `origin` for the picture's lower left corner, the walls start at x = 0 and y = 0."""
    scale = float(f"{scale:.6g}")
    building = find_building(picture, scale)
    if origin is None:
        x, y, _, _ = shapely.total_bounds([wall.line for wall in building.walls]).tolist()
        origin = round(-x, 3), round(-y, 3)
    shift = complex(*origin)
    height = CATALOGUE["pillar"][1][2]
    doors = [_door(each, building.walls, shift, door_type) for each in building.doors]
    doors.sort(key=lambda door: min(door["between"])[::-1])
    return {
        "plan": {"image": name, "scale": scale, "origin": [*origin]},
        "wall_thickness": max(round(building.thickness, 2), 0.05),
        "walls": _lines(building.walls, shift),
        "doors": [{"id": f"door_{number}"} | door for number, door in enumerate(doors, 1)],
        "furniture": [
            {
                "type": "pillar",
                "at": _point(complex(*each.centre) + shift),
                "size": [*_point(complex(*each.size)), height],
            }
            for each in building.pillars
        ],
    }


def _point(point: complex) -> list[float]:
    """To the centimetre."""
    rounded = (round(float(each) + _TIE, 2) for each in (point.real, point.imag))
    return [int(each) if each.is_integer() else each for each in rounded]


def _lines(walls: Sequence[Stroke], shift: complex) -> list[list[list[float]]]:
    """Walls that meet end to end become one line of points. The longest comes first."""
    pairs = [[_point(end + shift) for end in wall[:2]] for wall in walls]
    lines = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(pairs)))
    ordered = sorted(lines, key=lambda line: (-round(line.length), line.bounds))
    return [[_point(complex(*each)) for each in line.normalize().coords] for line in ordered]


def _door(
    opening: Opening, walls: Sequence[Stroke], shift: complex, door_type: DoorType
) -> dict[str, Any]:
    gap, keys = opening.gap, dict[str, Any]()
    middle = shapely.Point(gap.middle.real, gap.middle.imag)
    wall = min(walls, key=lambda each: each.line.distance(middle))
    gap = wall.between(*(wall.local(end).real for end in gap[:2]))
    if door_type == "doorway" or not (opening.swings or opening.is_lined):
        keys = {"type": "doorway"}
    if door_type == "hinged" and len(opening.swings) == 1:
        ((hinge, tip),) = opening.swings
        gap = gap if abs(hinge - gap.start) < abs(hinge - gap.end) else gap.reversed()
        side = "left" if gap.local(tip).imag > 0 else "right"
        keys = {"type": "hinged", "automatic": True, "swing": side}
    elif abs(gap.start - wall.middle) < abs(gap.end - wall.middle):
        gap = gap.reversed()  # its leaf slides to the side that has more wall
    return {"between": [_point(end + shift) for end in gap[:2]]} | keys
