"""Changes to a world that a user asks for beside it: where the robots start, drops, and so on."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world import bodies
from kachaka_isaac_sim.world.fleet import with_fleet
from kachaka_isaac_sim.world.layout import LocationType, home_of, numbered_shelf
from kachaka_isaac_sim.world.parts import Body, Kind
from kachaka_isaac_sim.world.placement import placement_problem
from kachaka_isaac_sim.world.world import World

_OPTION_THAT_MOVES = {
    Kind.PERSON: "--person, or remove the people with --no-people",
    Kind.SHELF: "--shelf",
    Kind.ROBOT: "--x, --y and --yaw",
}


@dataclass(frozen=True)
class WorldOptions:
    """None keeps the world's own."""

    spawns: Sequence[Pose] | None = None
    drops: Sequence[Rect] = ()
    shelves: Sequence[Pose] | None = None
    people: Sequence[Pose] | None = None
    robots: int | None = None  # how many


def apply_options(world: World, config: Config, options: WorldOptions) -> World:
    """Raises InputError if something is placed where it cannot stand."""
    if options.drops:
        _check_drops(world, options.drops)
        world = dataclasses.replace(world, drops=(*world.drops, *options.drops))
    if options.people is not None:
        world = _replaced(world, Kind.PERSON, bodies.standing_people(config, options.people))
    if options.shelves is not None:
        world = _with_shelves(world, config, options.shelves)
    if options.spawns is not None:
        own = [body.pose for body in world.bodies_of(Kind.ROBOT)][len(options.spawns) :]
        world = _replaced(world, Kind.ROBOT, bodies.robots_at(config, [*options.spawns, *own]))
    world = with_fleet(world, config, options.robots)
    _check_places(world)
    return world


def _replaced(world: World, kind: Kind, new: Sequence[Body]) -> World:
    kept = (body for body in world.bodies if body.kind is not kind)
    return dataclasses.replace(world, bodies=(*kept, *new))


def _with_shelves(world: World, config: Config, poses: Sequence[Pose]) -> World:
    shelves = [numbered_shelf(config.shelf, number, pose) for number, pose in enumerate(poses, 1)]
    kept = [each for each in world.site.locations if each.type is not LocationType.SHELF_HOME]
    locations = sorted((*kept, *map(home_of, shelves)), key=world.site.chargers.__contains__)
    site = dataclasses.replace(world.site, locations=tuple(locations), shelves=tuple(shelves))
    new = [bodies.shelf_body(config.shelf, shelf.id, shelf.pose) for shelf in shelves]
    return _replaced(dataclasses.replace(world, site=site), Kind.SHELF, new)


def _check_drops(world: World, drops: Sequence[Rect]) -> None:
    if world.scene:
        raise InputError("--drop cannot cut the floor of a USD scene; model the drop in the scene")
    for drop in drops:
        if world.floor.without(drop) == [world.floor]:
            x, y = drop.centre
            raise InputError(f"the drop at ({x:g}, {y:g}) is outside the room; change --drop")


def _check_places(world: World) -> None:
    standing = [body for body in world.bodies if body.kind not in _OPTION_THAT_MOVES]
    for kind, option in _OPTION_THAT_MOVES.items():
        for body in world.bodies_of(kind):
            if problem := placement_problem(body, world, standing):
                place = f"({body.pose.x:g}, {body.pose.y:g})"
                raise InputError(f"{body.name} at {place} {problem}; move it with {option}")
            standing.append(body)
