"""Makes a world of a snapshot, and mends what a real robot's memory gets wrong."""

import dataclasses
import itertools
import logging
from pathlib import Path

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.storage.snapshot import MAP, POSE, SHELVES, Snapshot, read_snapshot
from kachaka_isaac_sim.world import bodies
from kachaka_isaac_sim.world.layout import LocationType, Shelf, charger_location, home_of
from kachaka_isaac_sim.world.map_editing import is_in_a_wall
from kachaka_isaac_sim.world.open_floor import OpenFloor
from kachaka_isaac_sim.world.outlines import overlap
from kachaka_isaac_sim.world.placement import placement_problem
from kachaka_isaac_sim.world.site import Site
from kachaka_isaac_sim.world.site_world import build_site_world
from kachaka_isaac_sim.world.world import World

_log = logging.getLogger(__name__)


def load_snapshot(folder: Path, config: Config) -> World:
    snapshot = read_snapshot(folder)
    occupancy, locations, spawn = snapshot.map.upright, snapshot.locations, snapshot.pose
    known = {location.id for location in locations}
    locations += [home_of(shelf) for shelf in snapshot.shelves if shelf.home_id not in known]
    shelves = _standing_shelves(snapshot, folder / SHELVES, config)
    try:
        if not any(location.type is LocationType.CHARGER for location in locations):
            floor = OpenFloor(occupancy, config)
            spawn = spawn or floor.spawn()
            taken = [spawn, *(each.pose for each in shelves), *(each.pose for each in locations)]
            locations.append(charger_location(floor.charger(taken), 2 if "home" in known else 1))
        site = Site("site", occupancy, tuple(locations), tuple(shelves), snapshot.map.turned)
        world = build_site_world(site, config, bodies.robots_at(config, [Pose()]))
    except InputError as error:
        names_a_shelf = {shelf.id for shelf in shelves} & set(str(error).split())
        raise InputError(f"{folder / (SHELVES if names_a_shelf else MAP)}: {error}") from None

    *others, _ = world.bodies
    robot, docked = (
        bodies.robots_at(config, [at])[0] for at in (spawn or Pose(), site.charger.pose)
    )
    if spawn and (problem := placement_problem(robot, world, others)):
        _log.warning(
            "warning: %s: the robot %s, so it starts on the charger", folder / POSE, problem
        )
        spawn = None
    return dataclasses.replace(world, bodies=(*others, robot if spawn else docked))


def _standing_shelves(snapshot: Snapshot, file: Path, config: Config) -> list[Shelf]:
    """A robot remembers where it last saw each shelf, so two may claim one place."""
    homes = {location.id: location.pose for location in snapshot.locations}
    occupancy, standing = snapshot.map.upright, list(snapshot.shelves)
    for pair in itertools.combinations(range(len(standing)), 2):
        if overlap(*(bodies.shelf_body(config.shelf, "", standing[index].pose) for index in pair)):
            stays, leaves = sorted(
                pair,
                key=lambda index: standing[index].pose.distance_to(homes[standing[index].home_id]),
            )
            shelf, other = standing[leaves], standing[stays]
            _log.warning("warning: %s: %s is in %s, so it starts at home", file, shelf.id, other.id)
            standing[leaves] = dataclasses.replace(shelf, pose=homes[shelf.home_id])
    for index, shelf in enumerate(standing):
        x, y, _ = shelf.pose
        if is_in_a_wall(occupancy, shelf.pose) or not occupancy.extent.contains(x, y):
            problem = "in a wall" if occupancy.extent.contains(x, y) else "off the map"
            raise InputError(
                f"{file}: shelves[{index}]: {shelf.id} at ({x:g}, {y:g}) is {problem}; move it"
            )
    return standing
