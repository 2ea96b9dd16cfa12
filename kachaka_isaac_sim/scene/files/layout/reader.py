"""Makes a world of a layout file."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely

from kachaka_isaac_sim.config.messages import Place
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import LOW_HEIGHT, Body, Kind
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.layout import checks as layout_checks
from kachaka_isaac_sim.scene.files.layout import entries as layout_bodies
from kachaka_isaac_sim.scene.files.layout.entries import Entry
from kachaka_isaac_sim.scene.files.layout.schema import Layout
from kachaka_isaac_sim.scene.files.ros_map import NO_SCALE, PICTURES, read_ros_map
from kachaka_isaac_sim.scene.map_world import map_walls
from kachaka_isaac_sim.scene.maps.editing import is_in_a_wall, paint
from kachaka_isaac_sim.scene.maps.image import MAX_PIXELS
from kachaka_isaac_sim.scene.maps.occupancy import (
    Cell,
    DrawnMap,
    OccupancyMap,
    above_sills,
    box_outlines,
    draw_map,
    with_bodies,
)
from kachaka_isaac_sim.scene.maps.open_floor import OpenFloor
from kachaka_isaac_sim.scene.models import bodies
from kachaka_isaac_sim.scene.room import ceiling_body
from kachaka_isaac_sim.scene.site import (
    SPEED_MODES,
    Location,
    Shelf,
    Site,
    charger_location,
    home_of,
    reported_size,
)
from kachaka_isaac_sim.scene.world import Level, World, on_low_things

_DOORWAY_DEPTH = 0.3  # m that a door clears of a map


def load_layout(document: Document, config: Config) -> World:
    return _LayoutReader(document, config).world()


class _LayoutReader:
    def __init__(self, document: Document, config: Config) -> None:
        self._document, self._config = document, config
        self._layout = layout = document.as_model(Layout)
        self._walls = layout_bodies.walls(layout)
        self._furniture = list(layout_bodies.furniture(layout))
        self._doors = list(layout_bodies.doors(layout))
        self._others = [*layout_bodies.people(layout, config), *layout_bodies.boxes(layout)]
        self._floor_parcels = list(layout_bodies.floor_parcels(layout))
        self._drops = tuple(Rect.centred(*drop.at, *drop.size) for drop in layout.drops)
        self._shelves = [
            Shelf(
                each.id,
                each.name or each.id,
                Pose(*each.at),
                f"{each.id}_home",
                reported_size(config.shelf),
                speed_mode=SPEED_MODES[each.speed_mode],
            )
            for each in layout.shelves
        ]

    def world(self) -> World:
        layout, config, document = self._layout, self._config, self._document
        drawn, floor = self._ground()
        furniture = [body for _, body in self._furniture]
        mapped = [
            body for body, entry in zip(furniture, layout.furniture, strict=True) if entry.on_map
        ]
        spawns, chargers = self._spawns_and_chargers(drawn.upright, furniture)
        locations = self._locations(chargers)
        site = Site(
            "site",
            drawn.upright,
            tuple(each for _, each in locations),
            tuple(itertools.compress(self._shelves, (each.registered for each in layout.shelves))),
            drawn.turned,
        )
        plan, walls = drawn.upright, self._walls
        if layout.map:
            plan, from_map = self._walls_of_map(site)
            walls = [from_map, *walls]

        charger_bodies = bodies.chargers_at(config, [charger.pose for charger in chargers])
        low = [body for body in furniture if max(part.top for part in body.solids) <= LOW_HEIGHT]
        shelves = [
            on_low_things(bodies.shelf_body(config.shelf, shelf.id, shelf.pose, entry.payload), low)
            for shelf, entry in zip(self._shelves, layout.shelves, strict=True)
        ]
        robots = [on_low_things(robot, low) for robot in bodies.robots_at(config, spawns)]
        placed = [
            *_entries("chargers", charger_bodies),
            *_entries("shelves", shelves),
            *self._others,
            *_entries("robots", robots),
            *((place, on_low_things(body, low)) for place, body in self._floor_parcels),
            *layout_bodies.shelf_parcels(document, layout, shelves),
        ]
        shell = [*walls, ceiling_body(floor, layout.wall_height)]
        entries = [*self._doors, *self._furniture, *placed]
        named = [(place[:2], body.name) for place, body in entries if body.kind is not Kind.CHARGER]
        named += [(place, location.id) for place, location in locations]
        layout_checks.check_ids(
            document, named, [*bodies.RESERVED_NAMES, *(body.name for body in shell)]
        )

        fixed, scan_height = [*self._walls, *mapped, *charger_bodies], config.lidar.position[2]
        # Its users would teach a real robot to keep out from under a table.
        in_the_way = (above_sills(config), config.shelf.height)
        level = Level(
            dataclasses.replace(site, map=with_bodies(site.map, fixed, (scan_height, scan_height))),
            with_bodies(plan, fixed, in_the_way),
            floor,
            self._drops,
            outlines=box_outlines(fixed, in_the_way),
        )
        world = World((level,), (*shell, *(body for _, body in entries)))
        layout_checks.check_places(document, world, placed)
        layout_checks.check_paths(document, world, placed)
        layout_checks.check_locations(document, world, config, locations)
        layout_checks.check_on_floor(document, world, [*self._doors, *self._furniture])
        layout_checks.check_doorways(document, world, layout.doors)
        return world

    def _ground(self) -> tuple[DrawnMap, Rect]:
        """The map before anything is drawn into it, and the floor."""
        layout, resolution = self._layout, self._config.map.resolution
        name = layout.name or self._document.path.stem
        if layout.map:
            if Path(layout.map).suffix.lower() in PICTURES:
                raise self._document.complaint(["map"], NO_SCALE)
            try:
                drawn = read_ros_map(Document(self._document.beside(layout.map)))
            except InputError as error:
                raise self._document.complaint(["map"], str(error)) from None
            for door in layout.doors:
                pose, width = layout_bodies.span_of(*door.between)
                for occupancy, frame in filter(None, ((drawn.upright, Pose()), drawn.turned)):
                    opening = Rect.centred(0, 0, width, _DOORWAY_DEPTH)
                    paint(occupancy, pose.relative_to(frame), opening, 0.0, Cell.FREE)
            named = dataclasses.replace(drawn.upright, name=name)
            return drawn._replace(upright=named), named.extent
        points = np.array([point for wall in layout.walls for point in wall])
        floor = Rect(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
        if not 1 <= min(floor.size) <= math.prod(floor.size) <= MAX_PIXELS * resolution**2:
            raise self._document.complaint(
                ["walls"],
                f"they span {floor.size[0]:g} × {floor.size[1]:g} m; it must be 1 m or more each"
                f" way, and {MAX_PIXELS * resolution**2:.0f} m² at most",
            )
        return DrawnMap(draw_map(name, floor, (), 0.0, resolution), None), floor

    def _walls_of_map(self, site: Site) -> tuple[OccupancyMap, Body]:
        """The map may show the legs of any shelf, registered or not."""
        site = dataclasses.replace(site, shelves=tuple(self._shelves))
        for index, shelf in enumerate(site.shelves):
            if is_in_a_wall(site.map, shelf.pose):
                raise self._document.complaint(["shelves", index], f"{shelf.id} is in a wall")
        try:
            return map_walls(site, self._config)
        except InputError as error:
            raise self._document.complaint(["map"], str(error)) from None

    def _spawns_and_chargers(
        self, ground: OccupancyMap, furniture: Sequence[Body]
    ) -> tuple[list[Pose], list[Location]]:
        """Those that the file leaves out are put on open floor."""
        layout, config = self._layout, self._config
        spawns, chargers = [Pose(*robot.at) for robot in layout.robots], []
        for number, entry in enumerate(layout.chargers, 1):
            usual = charger_location(Pose(*entry.at), number)
            chargers.append(
                dataclasses.replace(usual, id=entry.id or usual.id, name=entry.name or usual.name)
            )
        if spawns and chargers:
            return spawns, chargers
        standing = [
            *self._walls,
            *furniture,
            *(body for _, body in (*self._doors, *self._others, *self._floor_parcels)),
            *(bodies.shelf_body(config.shelf, shelf.id, shelf.pose) for shelf in self._shelves),
            *bodies.chargers_at(config, [charger.pose for charger in chargers]),
        ]
        try:
            floor = OpenFloor.among(ground, standing, self._drops, config)
            spawns = spawns or [floor.spawn(self._anchors(chargers))]
            taken = [*spawns, *(Pose(*each.at) for each in (*layout.locations, *layout.shelves))]
            return spawns, chargers or [charger_location(floor.charger(taken))]
        except InputError as error:
            raise self._document.complaint(
                [], f"{error}; place robots and chargers yourself"
            ) from None

    def _anchors(self, chargers: Sequence[Location]) -> list[Pose]:
        """Places that the robot should start in reach of, the most important first."""
        lines = shapely.union_all([shapely.LineString(wall) for wall in self._layout.walls])
        rooms = sorted(shapely.polygonize([lines]).geoms, key=lambda room: -room.area)
        return [
            *(each.pose.ahead(self._config.docking.charger_approach) for each in chargers),
            *(Pose(*each.at) for each in self._layout.locations),
            *(Pose(*room.point_on_surface().coords[0]) for room in rooms),
        ]

    def _locations(self, chargers: Sequence[Location]) -> list[tuple[Place, Location]]:
        layout = self._layout
        plain = [
            Location(each.id, each.name or each.id, Pose(*each.at)) for each in layout.locations
        ]
        homes = [
            home_of(dataclasses.replace(shelf, pose=Pose(*(entry.home or entry.at))))
            for shelf, entry in zip(self._shelves, layout.shelves, strict=True)
        ]
        groups = {"locations": plain, "shelves": homes, "chargers": chargers}
        return [
            ((key, index), each)
            for key in groups
            for index, each in enumerate(groups[key])
            if key != "shelves" or layout.shelves[index].registered
        ]


def _entries(key: str, made: Sequence[Body]) -> list[Entry]:
    return [((key, index), body) for index, body in enumerate(made)]
