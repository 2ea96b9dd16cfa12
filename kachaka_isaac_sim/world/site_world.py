"""Makes a physical world of a site whose map a robot, or a person, has drawn."""

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError, TooLargeError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.world import bodies
from kachaka_isaac_sim.world.layout import LocationType
from kachaka_isaac_sim.world.occupancy import Cell, OccupancyMap
from kachaka_isaac_sim.world.outlines import overlap
from kachaka_isaac_sim.world.parts import Body, Kind, box
from kachaka_isaac_sim.world.site import Site
from kachaka_isaac_sim.world.world import World

MAX_WALL_BOXES = 20_000
_WALL_HEIGHT = 2.0  # m
_OWN_LEGS = 0.15  # m around a shelf or its home, within which a wall cell is the shelf itself
_CHARGER_ROOM = 0.06  # m around the docked robot
_NEAR_FLOOR = 0.4  # m from the docked pose, within which the map must show some floor


def build_site_world(site: Site, config: Config, robots: Sequence[Body]) -> World:
    """Raises InputError if the site cannot exist. The robots' poses are not checked."""
    for shelf in site.shelves:
        if shelf.id in (
            bodies.MAP_WALLS_NAME,
            bodies.CHARGER_NAME,
            "world",
            *(robot.name for robot in robots),
        ):
            raise InputError(f"the id {shelf.id!r} is reserved; choose another")
    charger = bodies.charger_body(config, site.charger.pose)
    shelves = [bodies.shelf_body(config.shelf, shelf.id, shelf.pose) for shelf in site.shelves]
    _check_standing(site.map, charger, shelves)
    docked = charger.pose.points_to_parent(bodies.robot_outline(config.body).corners())
    if (site.map.extent.signed_distance(docked) > 0).any():
        raise InputError("a robot on the charger would stick out of the map")
    plan = _cleaned(site, config)
    walls = tuple(box(rect, 0.0, _WALL_HEIGHT, "wall") for rect in _wall_rects(plan))

    cells = plan.cells.copy()
    _paint(plan, cells, charger.pose, charger.parts[0].outline, plan.resolution / 2, Cell.WALL)
    return World(
        site=site,
        floor_plan=dataclasses.replace(plan, cells=cells),
        floor=plan.extent,
        drops=(),
        bodies=(Body(bodies.MAP_WALLS_NAME, Kind.WALL, Pose(), walls), charger, *shelves, *robots),
    )


def _check_standing(occupancy: OccupancyMap, charger: Body, shelves: Sequence[Body]) -> None:
    for body in (charger, *shelves):
        window, near = _cells_near(occupancy, body.pose, Rect(0, 0, 0, 0), _NEAR_FLOOR)
        floor_near = (occupancy.cells[window][near] == Cell.FREE).any()
        if not floor_near or not occupancy.extent.contains(body.pose.x, body.pose.y):
            place = f"({body.pose.x:g}, {body.pose.y:g})"
            raise InputError(f"{body.name} at {place} is not on the map's free floor")
    for one, other in itertools.combinations((charger, *shelves), 2):
        if one.pose.distance_to(other.pose) < 2 and overlap(one, other):
            raise InputError(f"{one.name} and {other.name} stand in each other")


def _cleaned(site: Site, config: Config) -> OccupancyMap:
    """Without the shelves' legs and the charger, which a real map has drawn into it."""
    cells, outline = site.map.cells.copy(), bodies.shelf_outline(config.shelf)
    homes = [each.pose for each in site.locations if each.type is LocationType.SHELF_HOME]
    for pose in (*homes, *(shelf.pose for shelf in site.shelves)):
        window, near = _cells_near(site.map, pose, outline, _OWN_LEGS)
        cells[window][near & (cells[window] == Cell.WALL)] = Cell.FREE
        _paint(site.map, cells, pose, outline, site.map.resolution, Cell.FREE)
    room = max(_CHARGER_ROOM, site.map.resolution)
    _paint(site.map, cells, site.charger.pose, bodies.robot_outline(config.body), room, Cell.FREE)
    return dataclasses.replace(site.map, cells=cells)


def _cells_near(
    occupancy: OccupancyMap, pose: Pose, rect: Rect, reach: float
) -> tuple[tuple[slice, slice], NDArray[np.bool_]]:
    """A window of the map, and which of its cells' centres lie within `reach` of `rect`."""
    corners = pose.points_to_parent(rect.grown(reach).corners())
    low, high = (
        np.clip((edge - occupancy.origin) / occupancy.resolution, 0, occupancy.cells.shape[::-1])
        for edge in (corners.min(axis=0), corners.max(axis=0))
    )
    columns, rows = (slice(int(a), int(np.ceil(b))) for a, b in zip(low, high, strict=True))
    grid = np.stack(np.meshgrid(np.r_[columns], np.r_[rows]), axis=-1)
    centres = (grid + 0.5) * occupancy.resolution + occupancy.origin
    return (rows, columns), rect.signed_distance(pose.points_from_parent(centres)) <= reach


def _paint(
    occupancy: OccupancyMap,
    cells: NDArray[np.uint8],
    pose: Pose,
    rect: Rect,
    reach: float,
    value: Cell,
) -> None:
    window, near = _cells_near(occupancy, pose, rect, reach)
    cells[window][near] = value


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
