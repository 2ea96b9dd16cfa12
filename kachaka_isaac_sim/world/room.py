"""The default room."""

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world import bodies
from kachaka_isaac_sim.world.decor import room_decor
from kachaka_isaac_sim.world.furniture import room_furniture
from kachaka_isaac_sim.world.layout import Location, charger_location, home_of, numbered_shelf
from kachaka_isaac_sim.world.occupancy import draw_map
from kachaka_isaac_sim.world.options import WorldOptions, apply_options
from kachaka_isaac_sim.world.parts import Body, Kind, box
from kachaka_isaac_sim.world.site import Site
from kachaka_isaac_sim.world.world import World

FLOOR = Rect(-3.0, -2.5, 3.0, 2.5)
_WALL_THICKNESS = 0.1  # m
_WALL_HEIGHT = 2.4  # m
_CHARGER = Pose(-2.78, 0.0, 0.0)
_SHELF = Pose(1.5, -1.3, 0.0)
_KITCHEN = Location("L01", "Kitchen", Pose(0.5, 1.2, 1.5708))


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
    return apply_options(World(site, occupancy, FLOOR, (), (*fixed, *placed)), config, options)


def _walls() -> list[Body]:
    names = ("west", "east", "south", "north")
    outlines = FLOOR.grown(_WALL_THICKNESS).without(FLOOR)
    return [
        Body(f"wall_{name}", Kind.WALL, Pose(), (box(outline, 0.0, _WALL_HEIGHT, "wall"),))
        for name, outline in zip(names, outlines, strict=True)
    ]
