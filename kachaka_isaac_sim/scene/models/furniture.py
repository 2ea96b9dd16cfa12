"""The furniture that a layout can ask for, in any size. Each stands centred, and faces +x."""

import functools
import itertools
from collections.abc import Callable

from kachaka_isaac_sim.geometry import Rect, Vector3
from kachaka_isaac_sim.scene.body import LOW_HEIGHT, Part, Role, blob, box, trim

_LEG = 0.05  # m
_BOARD = 0.03  # m
_RACK_BAY, _RACK_LEVEL = 1.3, 0.7  # m
_MOST_BAYS, _MOST_ROWS = 12, 6  # they are only drawn, so a larger piece gets larger ones


def _box(outline: Rect, height: float) -> list[Part]:
    return [box(outline, 0.0, height, "carton")]


def _mat(outline: Rect, height: float) -> list[Part]:
    """Darker than a carton, which would not show on the floor."""
    return [box(outline, 0.0, height, "dark_fabric")]


def _pillar(outline: Rect, height: float) -> list[Part]:
    return [box(outline, 0.0, height, "wall")]


def _table(outline: Rect, height: float) -> list[Part]:
    top, leg = max(height - _BOARD, height / 2), min(_LEG, min(outline.size) / 4)
    feet = outline.grown(-leg).corners().tolist()
    legs = [box(Rect.centred(x, y, leg, leg), 0.0, top, "dark_wood") for x, y in feet]
    return [*legs, box(outline, top, height, "shelf_board")]


def _sofa(outline: Rect, height: float) -> list[Part]:
    back, right, front, left = outline
    rest, arm = back + (front - back) / 4, (left - right) / 12
    return [
        box(outline, 0.0, 0.35 * height, "dark_fabric"),
        box(Rect(back, right, rest, left), 0.35 * height, height, "fabric"),
        trim((rest, front), (right + arm, left - arm), (0.35 * height, 0.52 * height), "linen"),
        *(
            trim((rest, front), side, (0.35 * height, 0.7 * height), "fabric")
            for side in ((right, right + arm), (left - arm, left))
        ),
    ]


def _bed(outline: Rect, height: float) -> list[Part]:
    head, right, foot, left = outline
    length, width = outline.size
    return [
        box(outline, 0.0, 0.6 * height, "dark_wood"),
        box(outline.grown(-min(outline.size) / 50), 0.6 * height, height, "linen"),
        trim((head + length / 3, foot), (right, left), (0.7 * height, 1.04 * height), "teal"),
        blob((head + length / 7, 0.0, 1.05 * height), (length / 5, width / 2, 0.12), "ceiling"),
    ]


def _counter(outline: Rect, height: float) -> list[Part]:
    top = max(height - _BOARD, height / 2)
    return [box(outline, 0.0, top, "painted_wood"), box(outline, top, height, "shelf_board")]


def _bookcase(outline: Rect, height: float) -> list[Part]:
    rows = min(max(1, round(height / 0.33)), _MOST_ROWS)
    face, sides = (
        (outline.x_max, outline.x_max + 0.002),
        (0.94 * outline.y_min, 0.94 * outline.y_max),
    )
    books = [
        trim(face, sides, ((row + 0.1) * height / rows, (row + 0.9) * height / rows), "books")
        for row in range(rows)
    ]
    return [box(outline, 0.0, height, "dark_wood"), *books]


def _plant(outline: Rect, height: float) -> list[Part]:
    width, pot = min(outline.size), 0.3 * height
    return [
        Part("cylinder", (width, width, pot), (0.0, 0.0, pot / 2), "terracotta"),
        Part("cylinder", (0.03, 0.03, pot), (0.0, 0.0, 1.4 * pot), "dark_wood", Role.TRIM),
        blob((0.0, 0.0, 0.72 * height), (1.3 * width, 1.3 * width, 0.56 * height), "leaves"),
    ]


def _rack(outline: Rect, height: float) -> list[Part]:
    """Loaded down to the floor, so it is one solid."""
    back, right, front, left = outline
    bays = min(max(1, round((left - right) / _RACK_BAY)), _MOST_BAYS)
    levels = min(max(1, round(height / _RACK_LEVEL)), _MOST_ROWS)
    bay, level, post = (left - right) / bays, height / levels, min(_LEG, min(outline.size) / 4)
    parts = [box(outline, 0.0, height, "carton", Role.INVISIBLE)]
    for x, number in itertools.product((back, front - post), range(bays + 1)):
        y = right + number * (left - right - post) / bays
        parts.append(trim((x, x + post), (y, y + post), (0.0, height), "rack_post"))
    for storey in range(levels):
        floor, ceiling = storey * level, (storey + 1) * level
        beam = box(outline.grown(-post / 10), ceiling - level / 12, ceiling, "rack_beam", Role.TRIM)
        parts.append(beam)
        for number in range(bays):
            sides = (right + (number + 0.1) * bay, right + (number + 0.9) * bay)
            load = floor + level * (0.55 + 0.1 * ((2 * number + storey) % 3))
            parts.append(trim((back + post / 4, front - post / 4), sides, (floor, load), "carton"))
    return parts


# How each is built, and its usual depth, width and height.
CATALOGUE: dict[str, tuple[Callable[[Rect, float], list[Part]], Vector3]] = {
    "bed": (_bed, (2.0, 1.4, 0.5)),
    "bookcase": (_bookcase, (0.3, 0.9, 1.6)),
    "box": (_box, (0.5, 0.5, 0.5)),
    "counter": (_counter, (0.6, 2.0, 0.88)),
    "pillar": (_pillar, (0.4, 0.4, 2.4)),
    "plant": (_plant, (0.35, 0.35, 1.4)),
    "rack": (_rack, (1.0, 2.6, 2.1)),
    "sofa": (_sofa, (0.8, 1.8, 0.85)),
    "table": (_table, (0.8, 1.4, 0.72)),
}


@functools.lru_cache(maxsize=256)  # a site has many pieces of one size
def furniture_parts(kind: str, size: Vector3 | None) -> tuple[Part, ...]:
    build, usual = CATALOGUE[kind]
    depth, width, height = size or usual
    if kind == "box" and height <= LOW_HEIGHT:
        build = _mat
    return tuple(build(Rect.centred(0, 0, depth, width), height))
