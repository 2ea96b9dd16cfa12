"""Gives a world the number of robots that is asked for, and each of them a charger."""

import dataclasses
import itertools

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.world import bodies
from kachaka_isaac_sim.world.layout import Location, charger_location
from kachaka_isaac_sim.world.occupancy import with_bodies
from kachaka_isaac_sim.world.open_floor import OpenFloor
from kachaka_isaac_sim.world.parts import Kind
from kachaka_isaac_sim.world.world import World


def with_fleet(world: World, config: Config, count: int | None) -> World:
    """Robots that the world lacks start on their chargers."""
    spawns = [body.pose for body in world.bodies_of(Kind.ROBOT)]
    count = count or len(spawns)
    if count == len(spawns) <= len(world.site.chargers):
        return world
    if count > len(world.site.chargers):
        world = _with_chargers(world, config, count, spawns[:count])
    spawns = [*spawns[:count], *(each.pose for each in world.site.chargers[len(spawns) : count])]
    others = (body for body in world.bodies if body.kind is not Kind.ROBOT)
    return dataclasses.replace(world, bodies=(*others, *bodies.robots_at(config, spawns)))


def _with_chargers(world: World, config: Config, count: int, spawns: list[Pose]) -> World:
    site, old = world.site, len(world.site.chargers)
    in_the_way = [body for body in world.bodies if body.kind not in (Kind.ROBOT, Kind.WALL)]
    floor = OpenFloor.among(world.floor_plan, in_the_way, world.drops, config)
    taken = [*spawns, *(each.pose for each in site.locations), *(s.pose for s in site.shelves)]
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
    return dataclasses.replace(
        world,
        site=dataclasses.replace(site, map=drawn, locations=(*site.locations, *added)),
        floor_plan=with_bodies(world.floor_plan, new, scan_height),
        bodies=(*world.bodies, *new),
    )
