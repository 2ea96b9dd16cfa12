"""Makes a physical world of a site whose map a robot, or a person, has drawn."""

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError, TooLargeError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind, box
from kachaka_isaac_sim.scene.maps.editing import cells_near, paint
from kachaka_isaac_sim.scene.maps.occupancy import Cell, DrawnMap, OccupancyMap
from kachaka_isaac_sim.scene.maps.open_floor import OpenFloor
from kachaka_isaac_sim.scene.models import bodies
from kachaka_isaac_sim.scene.models.bodies import robots_at
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.outlines import overlap
from kachaka_isaac_sim.scene.site import LocationType, Site, charger_location
from kachaka_isaac_sim.scene.world import Level, World

MAX_WALL_BOXES = 20_000
_WALL_HEIGHT = 2.0  # m
_OWN_LEGS = 0.15  # m around a shelf or its home, which holds only its legs and their shadows
_CHARGER_ROOM = 0.06  # m around the docked robot
_NEAR_FLOOR = 0.4  # m from the docked pose, within which the map must show some floor


def build_site_world(site: Site, config: Config, robots: Sequence[Body]) -> World:
    """Raises InputError if the site cannot exist. The robots' poses are not checked."""
    reserved = (*bodies.RESERVED_NAMES, *(robot.name for robot in robots))
    for shelf in site.shelves:
        if shelf.id in reserved:
            raise InputError(f"the id {shelf.id!r} is reserved; choose another")
    chargers = bodies.chargers_at(config, [charger.pose for charger in site.chargers])
    shelves = [bodies.shelf_body(config.shelf, shelf.id, shelf.pose) for shelf in site.shelves]
    _check_standing(site.map, [*chargers, *shelves])
    docked = chargers[0].pose.points_to_parent(bodies.robot_outline(config.body).corners())
    if (site.map.extent.signed_distance(docked) > 0).any():
        raise InputError("a robot on the charger would stick out of the map")

    plan, walls = map_walls(site, config)
    for charger in chargers:
        paint(plan, charger.pose, charger.parts[0].outline, plan.resolution / 2, Cell.WALL)
    return World((Level(site, plan, plan.extent),), (walls, *chargers, *shelves, *robots))


def map_walls(site: Site, config: Config) -> tuple[OccupancyMap, Body]:
    """The map without the site's shelves and chargers, and the walls that are left."""
    plan = cleaned(site.map, Pose(), site, config)
    drawn, frame = plan, Pose()
    if site.turned:  # in its own frame its walls are straight, and need far fewer boxes
        drawn, frame = cleaned(*site.turned, site, config), site.turned.frame
    parts = tuple(box(rect, 0.0, _WALL_HEIGHT, "wall") for rect in _wall_rects(drawn))
    return plan, Body(bodies.MAP_WALLS_NAME, Kind.WALL, frame, parts)


def cleaned(occupancy: OccupancyMap, frame: Pose, site: Site, config: Config) -> OccupancyMap:
    """Without the site's shelves and chargers. `frame` is the map's."""
    clean = dataclasses.replace(occupancy, cells=occupancy.cells.copy())
    outline = bodies.shelf_outline(config.shelf)
    homes = [each.pose for each in site.locations if each.type is LocationType.SHELF_HOME]
    for place in (*homes, *(shelf.pose for shelf in site.shelves)):
        pose = place.relative_to(frame)
        paint(clean, pose, outline, max(_OWN_LEGS, clean.resolution), Cell.FREE)
    robot, room = bodies.robot_outline(config.body), max(_CHARGER_ROOM, clean.resolution)
    for charger in site.chargers:
        paint(clean, charger.pose.relative_to(frame), robot, room, Cell.FREE)
    return clean


def _check_standing(occupancy: OccupancyMap, standing: Sequence[Body]) -> None:
    """Further chargers go unchecked, as stored maps may hold them anywhere."""
    first_charger, *others = standing
    standing = [first_charger, *(body for body in others if body.kind is Kind.SHELF)]
    for body in standing:
        window, near = cells_near(occupancy, body.pose, Rect(0, 0, 0, 0), _NEAR_FLOOR)
        floor_near = (occupancy.cells[window][near] == Cell.FREE).any()
        if not floor_near or not occupancy.extent.contains(body.pose.x, body.pose.y):
            place = f"({body.pose.x:g}, {body.pose.y:g})"
            raise InputError(f"{body.name} at {place} is not on the map's free floor")
    for one, other in itertools.combinations(standing, 2):
        if one.pose.distance_to(other.pose) < 2 and overlap(one, other):
            raise InputError(f"{one.name} and {other.name} stand in each other")


def _wall_rects(occupancy: OccupancyMap) -> list[Rect]:
    """The wall cells as few rectangles: runs along each row, stacked where they match."""
    walls = np.pad(occupancy.cells == Cell.WALL, ((0, 0), (1, 1)))
    rows, edges = np.nonzero(walls[:, 1:] != walls[:, :-1])
    if len(rows) > 200 * MAX_WALL_BOXES:  # sorting so many would take seconds
        raise _too_ragged()
    runs = np.stack((edges[::2], edges[1::2], rows[::2]), axis=1)  # start, stop, row
    runs = runs[np.lexsort(runs.T[::-1])]
    firsts = np.flatnonzero((np.diff(runs, axis=0, prepend=-1) != (0, 0, 1)).any(axis=1))
    if len(firsts) > MAX_WALL_BOXES:
        raise _too_ragged()
    starts, stops, bottoms = runs[firsts].T
    tops = bottoms + np.diff(firsts, append=len(runs))
    corners = np.stack((starts, bottoms, stops, tops), axis=1) * occupancy.resolution
    return [Rect(*rect) for rect in (corners + occupancy.origin * 2).tolist()]


def _too_ragged() -> TooLargeError:
    return TooLargeError(f"its walls need more than {MAX_WALL_BOXES} boxes; is it a clean map?")


def build_map_world(site_id: str, drawn: DrawnMap, config: Config, options: WorldOptions) -> World:
    """With a robot on open floor, and a charger clear of what `options` are yet to place."""
    occupancy = drawn.upright
    floor = OpenFloor(occupancy, config)
    spawns = options.spawns or [floor.spawn()]
    for x, y, _ in spawns:
        if not occupancy.is_free(np.array([x, y])):
            raise InputError(f"({x:g}, {y:g}) is not on free floor; change --x and --y")
    charger = floor.charger([*spawns, *(options.shelves or ()), *(options.people or ())])
    site = Site(site_id, occupancy, (charger_location(charger),), (), drawn.turned)
    return build_site_world(site, config, robots_at(config, spawns))
