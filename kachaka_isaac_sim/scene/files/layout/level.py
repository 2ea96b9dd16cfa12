"""Makes a world of one level of a layout, as if that were the only one and lay at a height of 0."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import shapely

from kachaka_isaac_sim.config.messages import Place
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import LOW_HEIGHT, Body, Kind
from kachaka_isaac_sim.scene.files.document import Document, Problem
from kachaka_isaac_sim.scene.files.layout import checks, entries, schema
from kachaka_isaac_sim.scene.files.layout.entries import Entry
from kachaka_isaac_sim.scene.files.layout.ground import ground_of
from kachaka_isaac_sim.scene.lift import Lift
from kachaka_isaac_sim.scene.map_world import map_walls
from kachaka_isaac_sim.scene.maps.editing import is_in_a_wall
from kachaka_isaac_sim.scene.maps.occupancy import (
    OccupancyMap,
    above_sills,
    box_outlines,
    with_bodies,
)
from kachaka_isaac_sim.scene.maps.open_floor import OpenFloor
from kachaka_isaac_sim.scene.models import bodies, slopes
from kachaka_isaac_sim.scene.room import ceiling_body
from kachaka_isaac_sim.scene.site import (
    SPEED_MODES,
    Location,
    LocationType,
    Shelf,
    Site,
    charger_location,
    home_of,
    reported_size,
)
from kachaka_isaac_sim.scene.world import Level, World, on_low_things
from kachaka_isaac_sim.scene.zones import with_zones

_DOORWAY_DEPTH = 0.3  # m that a door clears of a map
_SITE: Place = ("site",)


class Shaft(NamedTuple):
    """A lift, as one level has it."""

    lift: Lift
    has_door: bool
    bodies: Sequence[Body]  # its walls and its doors, and its car if that starts here


class LevelReader:
    def __init__(
        self, document: Document, layout: schema.Floor, config: Config, shafts: Sequence[Shaft] = ()
    ) -> None:
        self._document, self._layout, self._config = document, layout, config
        self._lifts = tuple(shaft.lift for shaft in shafts)
        self._of_lifts = [body for shaft in shafts for body in shaft.bodies]
        cleared = [
            (lift, rect)
            for lift, has_door, _ in shafts
            for rect in entries.lift_clearings(lift, has_door, layout.wall_thickness)
        ]
        self._walls = entries.walls(layout, [lift.shape(rect) for lift, rect in cleared])
        self._walls += [body for body in self._of_lifts if body.kind is Kind.WALL]
        openings = [(lift.pose, rect) for lift, rect in cleared]
        for door in layout.doors if layout.map or layout.site else ():
            pose, width = entries.span_of(*door.between)
            openings.append((pose, Rect.centred(0, 0, width, _DOORWAY_DEPTH)))
        self._ground = ground_of(document, layout, config, openings)
        self._furniture, self._doors = [*entries.furniture(layout)], [*entries.doors(layout)]
        self._conveyors = [*entries.conveyors(layout, config)]
        self._raised, self._zones = (
            [*entries.raised_floors(layout)],
            (*entries.zones(layout, config),),
        )
        self._kerbs = [*slopes.edges(_bodies(self._raised), config.body.max_sill_height)]
        self._others = [*entries.people(layout, config), *entries.boxes(layout)]
        self._floor_parcels = list(entries.floor_parcels(layout))
        self._drops = tuple(Rect.centred(*drop.at, *drop.size) for drop in layout.drops)
        self._shelves = [_taught_shelf(entry, config) for entry in layout.shelves]

    def world(self, map_id: str = "site", needs_robot: bool = True) -> World:
        layout, config, ground = self._layout, self._config, self._ground
        spawns, chargers = self._spawns_and_chargers(needs_robot)
        locations = self._locations(chargers)
        registered = itertools.compress(self._shelves, (each.registered for each in layout.shelves))
        site = Site(
            map_id,
            ground.map.upright,
            (*ground.locations, *(each for _, each in locations)),
            (*ground.shelves, *registered),
            ground.map.turned,
        )
        plan, walls = site.map, self._walls
        if ground.key:
            plan, from_map = self._walls_of_map(site)
            walls = [from_map, *walls]

        charger_bodies = bodies.chargers_at(config, [each.pose for each in site.chargers])
        first_own = len(charger_bodies) - len(chargers)
        of_site = [*charger_bodies[:first_own], *self._shelves_of_site()]
        robots = bodies.robots_at(config, spawns)
        if ground.spawn and not layout.robots:
            of_site, robots = of_site + robots, []
        placed = self._placed(charger_bodies[first_own:], robots)
        furniture = [(place, self._on_raised_floor(body)) for place, body in self._furniture]
        signs = [*entries.signs(self._document, layout, walls)]
        standing = [*self._doors, *furniture, *self._raised, *signs, *self._conveyors]
        shell = [*walls, ceiling_body(ground.floor, layout.wall_height, self._lifts)]
        shell += [body for body in self._of_lifts if body.kind is not Kind.WALL]

        level = self._level(site, plan, charger_bodies, first_own)
        own = [*_bodies(standing), *map(self._stood, of_site), *_bodies(placed)]
        world = World((level,), (*shell, *own))
        named = [(_SITE, each.id) for each in ground.locations]
        named += [(_SITE, each.id) for each in ground.shelves]
        named += [(at[:2], b.name) for at, b in (*standing, *placed) if b.kind is not Kind.CHARGER]
        named += [(place, location.id) for place, location in locations]
        reserved = [*bodies.RESERVED_NAMES, *(body.name for body in shell)]
        self._document.refuse(
            itertools.chain(
                checks.taken_ids(self._document, named, reserved),
                checks.in_the_way(self._obstacles(world), of_site, "the site's "),
                checks.misplaced(world, placed),
                checks.misplaced_conveyors(world, self._conveyors),
                checks.blocked_paths(world, placed),
                checks.useless_locations(world, config, locations),
                checks.off_the_floor(world, standing),
                checks.blind_doorways(world, layout.doors),
                *(checks.in_a_shaft(lift, [*furniture, *self._raised]) for lift in self._lifts),
                *(checks.in_a_shaft(lift, self._conveyors) for lift in self._lifts),
            )
        )
        return world

    def _level(self, site: Site, plan: OccupancyMap, chargers: list[Body], first_own: int) -> Level:
        """A site's map already shows its own chargers, which come before `first_own`."""
        config, zones = self._config, self._zones
        is_mapped = (entry.on_map for entry in self._layout.furniture)
        fixed = [*self._walls, *itertools.compress(_bodies(self._furniture), is_mapped)]
        fixed += [body for body in _bodies(self._conveyors) if not body.can_move]
        scanned = with_bodies(
            site.map, fixed + chargers[first_own:], (config.lidar.position[2],) * 2
        )
        # Its users would teach a real robot to keep out from under a table.
        in_the_way = (above_sills(config), config.shelf.height)
        plan = with_zones(with_bodies(plan, fixed + chargers, in_the_way), zones, "enterable")
        plan = with_bodies(plan, self._kerbs, in_the_way) if self._kerbs else plan
        overridden = shapely.union_all([z.shape for z in zones if z.type == "enterable"])
        outlines = tuple(
            (pose, rect)
            for pose, rect in box_outlines(fixed + chargers, in_the_way)
            if not overridden.intersects(shapely.Polygon(pose.points_to_parent(rect.corners())))
        )
        return Level(
            dataclasses.replace(site, map=scanned),
            with_zones(plan, zones, "no_entry"),
            self._ground.floor,
            self._drops,
            outlines=outlines,
            zones=zones,
            lifts=self._lifts,
            gates=entries.laser_gates(self._layout),
            cell=entries.sorting_cell(self._layout, config),
        )

    def _placed(self, chargers: Sequence[Body], robots: Sequence[Body]) -> list[Entry]:
        """What must have room where the file puts it."""
        layout, shelves = self._layout, self._own_shelves()
        return [
            *((("chargers", n), self._on_raised_floor(body)) for n, body in enumerate(chargers)),
            *shelves,
            *((place, self._on_raised_floor(body)) for place, body in self._others),
            *((("robots", n), self._stood(body)) for n, body in enumerate(robots)),
            *((place, self._stood(body)) for place, body in self._floor_parcels),
            *entries.shelf_parcels(self._document, layout, _bodies(shelves)),
        ]

    def _own_shelves(self) -> list[Entry]:
        config, shelves = self._config.shelf, enumerate(self._layout.shelves)
        return [
            (("shelves", n), self._stood(bodies.shelf_body(config, s.id, Pose(*s.at), s.payload)))
            for n, s in shelves
            if s.at
        ]

    def _shelves_of_site(self) -> list[Body]:
        return [bodies.shelf_body(self._config.shelf, s.id, s.pose) for s in self._ground.shelves]

    def _obstacles(self, world: World) -> Iterator[Entry]:
        """The walls and the furniture that the layout adds."""
        yield from ((("walls", n), body) for n, body in enumerate(self._walls))
        yield from (entry for entry in self._furniture if not world.is_low(entry[1]))
        yield from self._conveyors

    def _on_raised_floor(self, body: Body) -> Body:
        rise = slopes.rise_at(_bodies(self._raised), body.pose.x, body.pose.y)
        return dataclasses.replace(body, z=body.z + rise) if rise else body

    def _stood(self, body: Body) -> Body:
        """One on wheels, or a parcel, on whatever lies under it."""
        if not body.is_dynamic:
            return body
        furniture = _bodies(self._furniture)
        low = (each for each in furniture if max(p.top for p in each.solids) <= LOW_HEIGHT)
        return on_low_things(body, [*low, *_bodies(self._raised)])

    def _walls_of_map(self, site: Site) -> tuple[OccupancyMap, Body]:
        """The map may show the legs of any shelf, registered or not, and things that are not so."""
        here = [shelf for shelf in self._shelves if not shelf.is_elsewhere]
        self._document.refuse(self._shelves_in_walls(site.map))
        site = dataclasses.replace(site, shelves=(*self._ground.shelves, *here))
        if any(zone.type == "enterable" for zone in self._zones):
            cleared = with_zones(site.map, self._zones, "enterable")
            site = dataclasses.replace(site, map=cleared, turned=None)
        try:
            return map_walls(site, self._config)
        except InputError as error:
            raise self._document.complaint([self._ground.key], str(error)) from None

    def _shelves_in_walls(self, occupancy: OccupancyMap) -> Iterator[Problem]:
        for index, shelf in enumerate(self._shelves):
            if is_in_a_wall(occupancy, shelf.pose):
                yield ("shelves", index), f"{shelf.id} is in a wall"

    def _spawns_and_chargers(self, needs_robot: bool) -> tuple[list[Pose], list[Location]]:
        """The chargers are those that it adds to a site's. What is missing goes on open floor."""
        layout, ground = self._layout, self._ground
        known = [each for each in ground.locations if each.type is LocationType.CHARGER]
        spawns, chargers = [Pose(*robot.at) for robot in layout.robots], []
        if needs_robot and not spawns and ground.spawn:
            spawns = [ground.spawn]
        for number, entry in enumerate(layout.chargers, len(known) + 1):
            usual = charger_location(Pose(*entry.at), number)
            chargers.append(
                dataclasses.replace(usual, id=entry.id or usual.id, name=entry.name or usual.name)
            )
        if (spawns or not needs_robot) and (chargers or known):
            return spawns, chargers
        try:
            floor = self._open_floor(chargers)
            start = spawns or [floor.spawn(self._anchors(chargers))]
            taken = [*start, *(Pose(*each.at) for each in layout.locations)]
            taken += [shelf.pose for shelf in self._shelves]
            taken += [
                lift.pose.ahead(lift.size[0] / 2 + n / 2) for lift in self._lifts for n in (1, 2)
            ]
            chargers = chargers or [charger_location(floor.charger(taken))]
        except InputError as error:
            problem = f"{error}; place robots and chargers yourself"
            raise self._document.complaint([], problem) from None
        return start if needs_robot else spawns, chargers

    def _open_floor(self, chargers: Sequence[Location]) -> OpenFloor:
        config = self._config
        entries = (*self._furniture, *self._doors, *self._others, *self._floor_parcels)
        standing = [
            *self._walls,
            *self._of_lifts,
            *_bodies([*entries, *self._raised, *self._own_shelves(), *self._conveyors]),
            *bodies.chargers_at(config, [charger.pose for charger in chargers]),
        ]
        ground = with_zones(self._ground.map.upright, self._zones, "no_entry")
        shafts = (Rect(*lift.shape(lift.inside).bounds) for lift in self._lifts)
        return OpenFloor.among(ground, standing, [*self._drops, *shafts], config)

    def _anchors(self, chargers: Sequence[Location]) -> list[Pose]:
        """Places that the robot should start in reach of, the most important first."""
        lines = shapely.union_all([shapely.LineString(wall) for wall in self._layout.walls])
        rooms = sorted(shapely.polygonize([lines]).geoms, key=lambda room: -room.area)
        return [
            *(each.pose.ahead(self._config.docking.charger_approach) for each in chargers),
            *(Pose(*each.at) for each in self._layout.locations),
            *(lift.pose.ahead(lift.size[0] / 2 + 0.7) for lift in self._lifts),
            *(Pose(*room.point_on_surface().coords[0]) for room in rooms),
        ]

    def _locations(self, chargers: Sequence[Location]) -> list[tuple[Place, Location]]:
        layout = self._layout
        plain = [
            Location(each.id, each.name or each.id, Pose(*each.at)) for each in layout.locations
        ]
        homes = [
            home_of(dataclasses.replace(shelf, pose=Pose(*entry.home)) if entry.home else shelf)
            for shelf, entry in zip(self._shelves, layout.shelves, strict=True)
        ]
        groups = {"locations": plain, "shelves": homes, "chargers": chargers}
        return [
            ((key, index), each)
            for key in groups
            for index, each in enumerate(groups[key])
            if key != "shelves" or layout.shelves[index].registered
        ]


def _taught_shelf(entry: schema.Shelf, config: Config) -> Shelf:
    return Shelf(
        entry.id,
        entry.name or entry.id,
        Pose(*(entry.at or entry.home or ())),
        f"{entry.id}_home",
        reported_size(config.shelf),
        speed_mode=SPEED_MODES[entry.speed_mode],
        is_elsewhere=not entry.at,
    )


def _bodies(entries: Sequence[Entry]) -> list[Body]:
    return [body for _, body in entries]
