"""What a whole layout may add up to. The schema bounds each entry, but aliases repeat entries."""

import math
from collections.abc import Iterator, Sequence

from kachaka_isaac_sim.scene.files.layout import schema


def excesses(layout: schema.Layout) -> Iterator[str]:
    floors: Sequence[schema.Floor] = layout.levels or [layout]
    pieces = [
        length
        for floor in floors
        for wall in floor.walls
        for length in map(math.dist, wall, wall[1:])
    ]
    furniture = [piece.size or (1, 1) for floor in floors for piece in floor.furniture]
    totals = {
        "pieces of wall": (len(pieces), 20_000),
        "m of wall": (sum(pieces), 30_000),
        "pieces of furniture": (len(furniture), 10_000),
        "m² of furniture": (sum(size[0] * size[1] for size in furniture), 50_000),
        "m² of floor": (sum(map(_area, floors)) if layout.levels else 0, 60_000),
    }
    for unit, (total, limit) in totals.items():
        if total > limit:
            yield f"it has {total:.0f} {unit} in all, and the limit is {limit}"


def _area(floor: schema.Floor) -> float:
    points = [point for wall in floor.walls for point in wall]
    return math.prod(max(axis) - min(axis) for axis in zip(*points, strict=True))
