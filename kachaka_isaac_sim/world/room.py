"""The default room, and the options that change it."""

from collections.abc import Sequence
from dataclasses import dataclass

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world import bodies
from kachaka_isaac_sim.world.decor import room_decor
from kachaka_isaac_sim.world.furniture import room_furniture
from kachaka_isaac_sim.world.layout import Location, LocationType, Shelf, charger_location
from kachaka_isaac_sim.world.occupancy import draw_map
from kachaka_isaac_sim.world.parts import Body, Kind, box
from kachaka_isaac_sim.world.placement import placement_problem
from kachaka_isaac_sim.world.site import Site
from kachaka_isaac_sim.world.world import World

FLOOR = Rect(-3.0, -2.5, 3.0, 2.5)
_WALL_THICKNESS = 0.1  # m
_WALL_HEIGHT = 2.4  # m
_CHARGER = Pose(-2.78, 0.0, 0.0)
_SHELF = Pose(1.5, -1.3, 0.0)
_KITCHEN = Location("L01", "Kitchen", Pose(0.5, 1.2, 1.5708))
_OPTION_THAT_MOVES = {
    Kind.ROBOT: "--x, --y and --yaw",
    Kind.SHELF: "--shelf",
    Kind.PERSON: "--person, or remove the people with --no-people",
}


@dataclass(frozen=True)
class RoomOptions:
    """None keeps the room's own shelves or people."""

    spawns: Sequence[Pose] = (Pose(),)
    drops: Sequence[Rect] = ()
    shelves: Sequence[Pose] | None = None
    people: Sequence[Pose] | None = None


def build_room(config: Config, options: RoomOptions) -> World:
    """Raises InputError if something is placed where it cannot stand."""
    shelf_poses = (_SHELF,) if options.shelves is None else options.shelves
    people = options.people
    if people is None:
        people = [Pose(*person) for person in config.people.room]
    shelves = [_shelf(config, number, pose) for number, pose in enumerate(shelf_poses, 1)]

    fixed = (
        *_walls(),
        *room_furniture(),
        *room_decor(FLOOR, _WALL_HEIGHT),
        bodies.charger_body(config, _CHARGER),
    )
    placed = (
        *(
            bodies.person_body(config.people, f"person_{n}", at, outfit=n)
            for n, at in enumerate(people, 1)
        ),
        *(bodies.shelf_body(config.shelf, shelf.id, shelf.pose) for shelf in shelves),
        *(bodies.robot_body(config, f"robot_{n}", at) for n, at in enumerate(options.spawns, 1)),
    )
    occupancy = draw_map("Room", FLOOR, fixed, config.lidar.position[2], config.map.resolution)
    locations = (_KITCHEN, *map(_home_of, shelves), charger_location(_CHARGER))
    site = Site("room", occupancy, locations, tuple(shelves))
    world = World(site, occupancy, FLOOR, tuple(options.drops), (*fixed, *placed))
    _check_drops(world)
    for count, body in enumerate(placed):
        if problem := placement_problem(body, world, (*fixed, *placed[:count])):
            raise InputError(
                f"{body.name} at ({body.pose.x:g}, {body.pose.y:g}) {problem};"
                f" move it with {_OPTION_THAT_MOVES[body.kind]}"
            )
    return world


def _shelf(config: Config, number: int, pose: Pose) -> Shelf:
    size = (config.shelf.width, config.shelf.depth, config.shelf.reported_height)
    name = "Shelf" if number == 1 else f"Shelf {number}"
    return Shelf(f"S{number:02}", name, pose, f"S{number:02}_home", size)


def _home_of(shelf: Shelf) -> Location:
    return Location(shelf.home_id, f"{shelf.name} home", shelf.pose, LocationType.SHELF_HOME)


def _walls() -> list[Body]:
    names = ("west", "east", "south", "north")
    outlines = FLOOR.grown(_WALL_THICKNESS).without(FLOOR)
    return [
        Body(f"wall_{name}", Kind.WALL, Pose(), (box(outline, 0.0, _WALL_HEIGHT, "wall"),))
        for name, outline in zip(names, outlines, strict=True)
    ]


def _check_drops(world: World) -> None:
    for drop in world.drops:
        if world.floor.without(drop) == [world.floor]:
            x, y = drop.centre
            raise InputError(f"the drop at ({x:g}, {y:g}) is outside the room; change --drop")
