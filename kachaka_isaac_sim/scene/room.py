"""The default room, with its furniture and what hangs on its walls."""

import math
from collections.abc import Iterable

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind, Part, Role, blob, box, trim
from kachaka_isaac_sim.scene.lift import Lift
from kachaka_isaac_sim.scene.maps.occupancy import draw_map
from kachaka_isaac_sim.scene.models import bodies
from kachaka_isaac_sim.scene.options import WorldOptions, apply_options
from kachaka_isaac_sim.scene.site import Location, Site, charger_location, home_of, numbered_shelf
from kachaka_isaac_sim.scene.world import Level, World

FLOOR = Rect(-3.0, -2.5, 3.0, 2.5)
_WALL_THICKNESS = 0.1  # m
_WALL_HEIGHT = 2.4  # m
_CHARGER = Pose(-2.78, 0.0, 0.0)
_SHELF = Pose(1.5, -1.3, 0.0)
_KITCHEN = Location("L01", "Kitchen", Pose(0.5, 1.2, 1.5708))

_NORTH, _SOUTH, _WEST = math.pi / 2, -math.pi / 2, math.pi


def build_room(config: Config, options: WorldOptions) -> World:
    """Raises InputError if something is placed where it cannot stand."""
    shelf = numbered_shelf(config.shelf, 1, _SHELF)
    fixed = (
        *_walls(),
        *room_furniture(),
        *room_decor(FLOOR, _WALL_HEIGHT),
        *bodies.chargers_at(config, [_CHARGER]),
    )
    placed = (
        *bodies.standing_people(config, [Pose(*person) for person in config.people.room]),
        bodies.shelf_body(config.shelf, shelf.id, shelf.pose),
        *bodies.robots_at(config, [Pose()]),
    )
    occupancy = draw_map("Room", FLOOR, fixed, config.lidar.position[2], config.map.resolution)
    site = Site("room", occupancy, (_KITCHEN, home_of(shelf), charger_location(_CHARGER)), (shelf,))
    return apply_options(
        World((Level(site, occupancy, FLOOR),), (*fixed, *placed)), config, options
    )


def _walls() -> list[Body]:
    names = ("west", "east", "south", "north")
    outlines = FLOOR.grown(_WALL_THICKNESS).without(FLOOR)
    return [
        Body(f"wall_{name}", Kind.WALL, Pose(), (box(outline, 0.0, _WALL_HEIGHT, "wall"),))
        for name, outline in zip(names, outlines, strict=True)
    ]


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


def ceiling_body(floor: Rect, height: float, lifts: Iterable[Lift] = ()) -> Body:
    tiles = [floor.grown(0.1)]
    for lift in lifts:
        tiles = [piece for tile in tiles for piece in lift.cut_from(tile)]
    parts = (
        *(box(tile, height, height + 0.05, "ceiling", Role.TRIM) for tile in tiles),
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
