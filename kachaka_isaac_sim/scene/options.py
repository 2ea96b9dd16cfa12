"""Changes to a world that a user asks for beside it: where the robots start, drops, and so on."""

import dataclasses
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.level_view import level_view
from kachaka_isaac_sim.scene.maps.occupancy import with_bodies
from kachaka_isaac_sim.scene.maps.open_floor import OpenFloor
from kachaka_isaac_sim.scene.models import bodies
from kachaka_isaac_sim.scene.models.parcels import carried_along, is_on_shelf
from kachaka_isaac_sim.scene.site import (
    Location,
    LocationType,
    charger_location,
    home_of,
    numbered_shelf,
)
from kachaka_isaac_sim.scene.world import Level, World, placement_problem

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
        world = world.with_ground(drops=(*world.ground.drops, *options.drops))
    if options.people is not None:
        people = bodies.standing_people(config, options.people)
        world = _replaced(world, Kind.PERSON, [_on_floor(world, world.ground, p) for p in people])
    if options.shelves is not None:
        world = _with_shelves(world, config, options.shelves)
    if options.spawns is not None:
        own = [body.pose for body in world.bodies_of(Kind.ROBOT)][len(options.spawns) :]
        world = _with_robots(world, config, [*options.spawns, *own])
    world = with_fleet(world, config, options.robots)
    _check_places(world)
    return world


def _replaced(world: World, kind: Kind, new: Sequence[Body]) -> World:
    kept = (body for body in world.bodies if body.kind is not kind)
    return dataclasses.replace(world, bodies=(*kept, *new))


def _on_floor(world: World, level: Level, body: Body) -> Body:
    return dataclasses.replace(body, z=world.floor_height(level, body.pose.x, body.pose.y))


def _with_robots(world: World, config: Config, poses: Sequence[Pose]) -> World:
    """Each stays on its level, and new ones join the first."""
    own = (world.level_at(robot.z) for robot in world.bodies_of(Kind.ROBOT))
    levels = itertools.chain(own, itertools.repeat(world.ground))
    robots = zip(bodies.robots_at(config, poses), levels, strict=False)
    stood = [world.stood(dataclasses.replace(body, z=level.elevation)) for body, level in robots]
    return _replaced(world, Kind.ROBOT, stood)


def _with_shelves(world: World, config: Config, poses: Sequence[Pose]) -> World:
    if any(level.site.shelves for level in world.levels if level is not world.ground):
        raise InputError("--shelf cannot replace the shelves of other levels; change the layout")
    shelves = [numbered_shelf(config.shelf, number, pose) for number, pose in enumerate(poses, 1)]
    kept = [
        each for each in world.ground.site.locations if each.type is not LocationType.SHELF_HOME
    ]
    locations = sorted((*kept, *map(home_of, shelves)), key=world.ground.site.chargers.__contains__)
    site = dataclasses.replace(
        world.ground.site, locations=tuple(locations), shelves=tuple(shelves)
    )
    new = [bodies.shelf_body(config.shelf, shelf.id, shelf.pose) for shelf in shelves]
    new = [world.stood(dataclasses.replace(shelf, z=world.ground.elevation)) for shelf in new]
    world = _with_loads_moved(world.with_ground(site=site), new)
    payloads = {shelf.name: shelf.payload for shelf in world.bodies_of(Kind.SHELF)}
    new = [dataclasses.replace(shelf, payload=payloads.get(shelf.name, 0.0)) for shelf in new]
    return _replaced(world, Kind.SHELF, new)


def _with_loads_moved(world: World, shelves: Sequence[Body]) -> World:
    """A shelf's parcels go to the new shelf of the same id, or leave the world with their shelf."""
    old, new = world.bodies_of(Kind.SHELF), {shelf.name: shelf for shelf in shelves}
    parcels = []
    for parcel in world.bodies_of(Kind.PARCEL):
        shelf = next((shelf for shelf in old if is_on_shelf(parcel, shelf)), None)
        if shelf is None:
            parcels.append(parcel)
        elif shelf.name in new:
            parcels.append(carried_along(parcel, shelf, new[shelf.name]))
    return _replaced(world, Kind.PARCEL, parcels)


def _check_drops(world: World, drops: Sequence[Rect]) -> None:
    if world.scene:
        raise InputError("--drop cannot cut the floor of a USD scene; model the drop in the scene")
    for drop in drops:
        if world.ground.floor.without(drop) == [world.ground.floor]:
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
    for parcel in world.bodies_of(Kind.PARCEL):
        if problem := placement_problem(parcel, world, standing):
            raise InputError(f"{parcel.name} {problem}; change --shelf or --drop")


def with_fleet(world: World, config: Config, count: int | None) -> World:
    """Robots that the world lacks start on their chargers, on the first one's level."""
    robots = world.bodies_of(Kind.ROBOT)
    kept, added = robots[:count], max((count or 0) - len(robots), 0)
    here = [robot.pose for robot in kept if world.level_at(robot.z) is world.ground]
    if len(here) + added > len(world.ground.site.chargers):
        world = _with_chargers(world, config, len(here) + added, here)
    elif len(kept) + added == len(robots):
        return world
    docked = world.ground.site.chargers[len(here) : len(here) + added]
    return _with_robots(world, config, [r.pose for r in kept] + [c.pose for c in docked])


def _with_chargers(world: World, config: Config, count: int, spawns: list[Pose]) -> World:
    site, old = world.ground.site, len(world.ground.site.chargers)
    flat, _ = level_view(world, {b.name: b.start for b in world.bodies if b.can_move}, world.ground)
    in_the_way = [body for body in flat.bodies if body.kind not in (Kind.ROBOT, Kind.WALL)]
    floor = OpenFloor.among(world.ground.floor_plan, in_the_way, world.ground.drops, config)
    taken = [*spawns, *(each.pose for each in site.locations), *(s.pose for s in site.shelves)]
    taken += [shelf.pose for shelf in world.unregistered_shelves]
    ids = {each.id for each in site.locations} | {body.name for body in world.bodies}
    names = (charger_location(Pose(), number) for number in itertools.count(old + 1))
    added: list[Location] = []
    for location in itertools.islice((each for each in names if each.id not in ids), count - old):
        try:
            taken.append(floor.charger(taken))
        except InputError:
            room = old + len(added)
            raise InputError(
                f"this world has room for {room} chargers, not {count}; ask for fewer robots,"
                " or use a larger world such as warehouse"
            ) from None
        added.append(dataclasses.replace(location, pose=taken[-1]))

    new = bodies.chargers_at(config, [each.pose for each in (*site.chargers, *added)])[old:]
    scan_height = (config.lidar.position[2],) * 2
    drawn = with_bodies(site.map, new, scan_height)
    raised = (_on_floor(world, world.ground, charger) for charger in new)
    return dataclasses.replace(world, bodies=(*world.bodies, *raised)).with_ground(
        site=dataclasses.replace(site, map=drawn, locations=(*site.locations, *added)),
        floor_plan=with_bodies(world.ground.floor_plan, new, scan_height),
    )
