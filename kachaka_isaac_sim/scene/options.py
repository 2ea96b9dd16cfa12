"""Changes to a world that a user asks for beside it: where the robots start, drops, and so on."""

import dataclasses
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind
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
from kachaka_isaac_sim.scene.world import World, on_low_things, placement_problem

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
        world = _replaced(world, Kind.PERSON, bodies.standing_people(config, options.people))
    if options.shelves is not None:
        world = _with_shelves(world, config, options.shelves)
    if options.spawns is not None:
        own = [body.pose for body in world.bodies_of(Kind.ROBOT)][len(options.spawns) :]
        world = _replaced(world, Kind.ROBOT, bodies.robots_at(config, [*options.spawns, *own]))
    world = with_fleet(world, config, options.robots)
    world = _with_robots_on_low_things(world)
    _check_places(world)
    return world


def _replaced(world: World, kind: Kind, new: Sequence[Body]) -> World:
    kept = (body for body in world.bodies if body.kind is not kind)
    return dataclasses.replace(world, bodies=(*kept, *new))


def _with_shelves(world: World, config: Config, poses: Sequence[Pose]) -> World:
    shelves = [numbered_shelf(config.shelf, number, pose) for number, pose in enumerate(poses, 1)]
    kept = [
        each for each in world.ground.site.locations if each.type is not LocationType.SHELF_HOME
    ]
    locations = sorted((*kept, *map(home_of, shelves)), key=world.ground.site.chargers.__contains__)
    site = dataclasses.replace(
        world.ground.site, locations=tuple(locations), shelves=tuple(shelves)
    )
    new = [bodies.shelf_body(config.shelf, shelf.id, shelf.pose) for shelf in shelves]
    low = [body for body in world.bodies if world.is_low(body)]
    new = [on_low_things(shelf, low) for shelf in new]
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


def _with_robots_on_low_things(world: World) -> World:
    if not (low := [body for body in world.bodies if world.is_low(body)]):
        return world
    raised = (on_low_things(b, low) if b.kind is Kind.ROBOT else b for b in world.bodies)
    return dataclasses.replace(world, bodies=tuple(raised))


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
    """Robots that the world lacks start on their chargers."""
    spawns = [body.pose for body in world.bodies_of(Kind.ROBOT)]
    count = count or len(spawns)
    if count == len(spawns) <= len(world.ground.site.chargers):
        return world
    if count > len(world.ground.site.chargers):
        world = _with_chargers(world, config, count, spawns[:count])
    spawns = [
        *spawns[:count],
        *(each.pose for each in world.ground.site.chargers[len(spawns) : count]),
    ]
    others = (body for body in world.bodies if body.kind is not Kind.ROBOT)
    return dataclasses.replace(world, bodies=(*others, *bodies.robots_at(config, spawns)))


def _with_chargers(world: World, config: Config, count: int, spawns: list[Pose]) -> World:
    site, old = world.ground.site, len(world.ground.site.chargers)
    in_the_way = [body for body in world.bodies if body.kind not in (Kind.ROBOT, Kind.WALL)]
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
    return dataclasses.replace(world, bodies=(*world.bodies, *new)).with_ground(
        site=dataclasses.replace(site, map=drawn, locations=(*site.locations, *added)),
        floor_plan=with_bodies(world.ground.floor_plan, new, scan_height),
    )
