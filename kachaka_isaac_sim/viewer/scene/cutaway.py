"""Opens a building to the view from above, as an architect's section does."""

import dataclasses

from kachaka_isaac_sim.world.parts import Body, Kind, Part
from kachaka_isaac_sim.world.world import World

CUT_HEIGHT = 0.4  # m
_DOOR_CUT_HEIGHT = 0.38  # m: lower, as a door slides into its wall
_CAP = 0.012  # m
_CAP_MATERIAL = "metal"
_PLINTH = 0.08  # m of floor shown below the deepest drop


def shown_parts(body: Body) -> list[Part]:
    parts = [part for part in body.parts if part.drawn]
    if body.kind is Kind.CEILING:
        return []
    if body.kind is Kind.DOOR:
        return _cut(parts, _DOOR_CUT_HEIGHT)
    if body.kind is Kind.WALL:
        low = _cut(parts, CUT_HEIGHT)
        tall = _cut([part for part in parts if part.top > CUT_HEIGHT], CUT_HEIGHT)
        return low + [_between(part, CUT_HEIGHT, CUT_HEIGHT + _CAP, _CAP_MATERIAL) for part in tall]
    if body.kind is Kind.FURNITURE and not any(part.collides for part in body.parts):
        return [part for part in parts if part.top <= CUT_HEIGHT]  # the rest hangs on a wall
    return parts


def shown_floor(world: World, drop_depth: float) -> list[Part]:
    bottom = -_PLINTH - (drop_depth if world.drops else 0.0)
    return [
        _between(slab, bottom, slab.top, slab.material) for slab in world.floor_slabs(drop_depth)
    ]


def _cut(parts: list[Part], height: float) -> list[Part]:
    return [
        _between(part, part.bottom, min(part.top, height), part.material)
        for part in parts
        if part.bottom < height
    ]


def _between(part: Part, bottom: float, top: float, material: str) -> Part:
    size, centre = (*part.size[:2], top - bottom), (*part.centre[:2], (bottom + top) / 2)
    return dataclasses.replace(part, size=size, centre=centre, material=material)
