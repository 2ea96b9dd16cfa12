"""Everything that exists when a run starts, and where a body can stand in it."""

import dataclasses
import functools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.scene.body import LOW_HEIGHT, Belt, Body, Kind, Part, Role, box
from kachaka_isaac_sim.scene.conveyors import LaserGate
from kachaka_isaac_sim.scene.lift import Lift
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap, Outline
from kachaka_isaac_sim.scene.models.slopes import rise_at
from kachaka_isaac_sim.scene.outlines import overlap, part_outline
from kachaka_isaac_sim.scene.site import Site
from kachaka_isaac_sim.scene.sorting.plan import SortingCell
from kachaka_isaac_sim.scene.zones import Zone

_FLOOR_THICKNESS, _UPPER_FLOOR_THICKNESS = 0.5, 0.1  # m below the bottom of a drop
_BELOW_LEVEL = 0.5  # m under a floor that still count as its level
_LEVEL_WITH = 0.02  # m between a car and a landing
_ROUNDING = 1e-9  # m


class Scene(NamedTuple):
    """A user's USD file, or one of Isaac Sim's."""

    path: Path  # as the user named it
    lift: float = 0.0  # m by which it is raised, to bring its floor to z = 0
    address: str = ""  # of one on an asset server

    @property
    def source(self) -> str:
        """What USD opens."""
        return self.address or self.path.resolve().as_posix()


@dataclass(frozen=True, eq=False)
class Level:
    """One floor of a building. All levels share the world's x and y."""

    site: Site  # what robots are taught of it; each of its shelves has a body named by its id
    floor_plan: OccupancyMap  # the site's map, less what it shows that is not fixed there
    floor: Rect
    drops: tuple[Rect, ...] = ()
    elevation: float = 0.0  # m
    outlines: tuple[Outline, ...] = ()  # of things on the floor plan, whose cells overstate them
    zones: tuple[Zone, ...] = ()  # the floor plan shows the no-entry and the enterable ones
    lifts: tuple[Lift, ...] = ()  # whose shafts pass through it, with a door or without
    gates: tuple[LaserGate, ...] = ()
    cell: SortingCell | None = None  # a world has one at most

    @property
    def id(self) -> str:
        """That of its map."""
        return self.site.id

    def floor_slabs(self, drop_depth: float, thickness: float = _FLOOR_THICKNESS) -> list[Part]:
        """The floor, and the bottom of each drop."""
        top, bottom = self.elevation, self.elevation - drop_depth - thickness
        slabs = [box(tile, bottom, top, "floor") for tile in self.floor_tiles()]
        slabs += [lift.sill(bottom, top) for lift in self.lifts if self.id in lift.levels]
        return slabs + [box(drop, bottom, top - drop_depth, "pit") for drop in self.drops]

    def floor_tiles(self) -> list[Rect]:
        """The floor, less the drops and the shafts."""
        tiles = [self.floor]
        for drop in self.drops:
            tiles = [piece for tile in tiles for piece in tile.without(drop)]
        for lift in self.lifts:
            tiles = [piece for tile in tiles for piece in lift.cut_from(tile)]
        return tiles


@dataclass(frozen=True, eq=False)
class World:
    """The world frame is the frame of every level's map."""

    levels: tuple[Level, ...]  # the lowest first
    bodies: tuple[Body, ...]
    scene: Scene | None = None  # what an engine builds in place of the floor and the walls

    @property
    def ground(self) -> Level:
        """The level on which the first robot starts, which in most worlds is the only one."""
        heights = (body.z for body in self.bodies if body.kind is Kind.ROBOT)
        return self.level_at(next(heights, 0.0)) if len(self.levels) > 1 else self.levels[0]

    @functools.cached_property
    def lifts(self) -> dict[str, Lift]:
        return {lift.id: lift for level in self.levels for lift in level.lifts}

    @functools.cached_property
    def cell(self) -> SortingCell | None:
        cells = (dataclasses.replace(x.cell, z=x.elevation) for x in self.levels if x.cell)
        return next(cells, None)

    def with_ground(self, **changes: Any) -> "World":
        old, new = self.ground, dataclasses.replace(self.ground, **changes)
        levels = tuple(new if level is old else level for level in self.levels)
        return dataclasses.replace(self, levels=levels)

    def level_at(self, z: float) -> Level:
        """The level that something at that height is on, or in a drop of."""
        for level in self.levels[:0:-1]:
            if z > level.elevation - _BELOW_LEVEL:
                return level
        return self.levels[0]

    def floor_height(self, level: Level, x: float, y: float) -> float:
        """With any ramp or platform that is there."""
        raised = (body for body in self._raised_floors if self.level_at(body.z) is level)
        return level.elevation + rise_at(raised, x, y)

    @functools.cached_property
    def _raised_floors(self) -> list[Body]:
        return self.bodies_of(Kind.FLOOR)

    def height_of(self, body: Body) -> float:
        """How far its solids reach above the floor of its level; 0 if it has none."""
        top = max((part.top for part in body.parts if part.collides), default=None)
        return 0.0 if top is None else body.z + top - self.level_at(body.z).elevation

    def is_sill(self, body: Body, config: Config) -> bool:
        """Whether it is so low that robots treat it as floor: a sill, a mat or a thin rug."""
        return self.is_low(body) and self.height_of(body) <= config.body.max_sill_height + _ROUNDING

    def is_driven_over(self, body: Body, config: Config) -> bool:
        return body.kind in (Kind.FLOOR, Kind.LIFT) or self.is_sill(body, config)

    def sills(self, config: Config) -> set[str]:
        return {body.name for body in self.bodies if self.is_sill(body, config)}

    def is_low(self, body: Body) -> bool:
        """Whether it is furniture that other things stand on, and people step over."""
        is_furniture = body.kind is Kind.FURNITURE and not body.can_move
        return is_furniture and 0 < self.height_of(body) <= LOW_HEIGHT

    def stood(self, body: Body) -> Body:
        """One that was put on a floor, raised onto the rugs, sills and ramps that are under it."""
        level = self.level_at(body.z)
        low = (b for b in self._stood_on if self.level_at(b.z) is level)
        return on_low_things(body, low)

    @functools.cached_property
    def _stood_on(self) -> list[Body]:
        return [body for body in self.bodies if body.kind is Kind.FLOOR or self.is_low(body)]

    def bears_wheels(self, body: Body, part: Part) -> bool:
        """Whether wheels and casters meet a solid. Only hulls and legs meet the others."""
        if body.kind is Kind.PARCEL:
            return min(part.size) <= LOW_HEIGHT
        if body.kind in (Kind.ROBOT, Kind.SHELF):
            return False
        if part.role is Role.FLOOR or isinstance(body.motion, Belt):
            return True
        return body.z + part.top - self.level_at(body.z).elevation <= LOW_HEIGHT

    @functools.cached_property
    def is_flat(self) -> bool:
        """Whether wheels meet nothing but the floors."""
        level_ones = (Kind.WALL, Kind.LIFT)  # walls are many, and a car is level with its landing
        unmapped = (body for body in self.bodies if body.kind not in level_ones)
        return not any(self.bears_wheels(body, part) for body in unmapped for part in body.solids)

    def bodies_of(self, *kinds: Kind) -> list[Body]:
        return [body for body in self.bodies if body.kind in kinds]

    @functools.cached_property
    def unregistered_shelves(self) -> list[Body]:
        """Those that no robot is taught."""
        taught = {shelf.id for level in self.levels for shelf in level.site.shelves}
        return [body for body in self.bodies_of(Kind.SHELF) if body.name not in taught]

    @property
    def movers(self) -> list[Body]:
        return [body for body in self.bodies if body.is_scripted]

    def body(self, name: str) -> Body:
        return self._by_name[name]

    @functools.cached_property
    def _by_name(self) -> dict[str, Body]:
        return {body.name: body for body in self.bodies}

    def floor_slabs(self, drop_depth: float) -> list[Part]:
        lowest, *upper = self.levels
        slabs = (level.floor_slabs(drop_depth, _UPPER_FLOOR_THICKNESS) for level in upper)
        return sum(slabs, lowest.floor_slabs(drop_depth))


def on_low_things(body: Body, low: Iterable[Body]) -> Body:
    """A robot, a shelf or a parcel on the floor, raised onto those of `low` that are under it."""
    casters = [part for part in body.parts if part.role is Role.CASTER]
    feet = [part_outline(part, body.pose) for part in casters or body.solids]
    tops = []
    for other in low:
        if other.kind is Kind.FLOOR:
            corners = (corner for foot in feet for corner in foot.envelope.exterior.coords)
            tops.append(other.z + max(rise_at([other], *corner) for corner in corners))
        else:
            under = (p for p in other.solids if part_outline(p, other.pose).intersects(feet).any())
            tops += [other.z + part.top for part in under]
    lowest = min(part.bottom for part in casters or body.solids)
    return dataclasses.replace(body, z=max(body.z, max(tops) - lowest)) if tops else body


def placement_problem(body: Body, world: World, others: Iterable[Body]) -> str | None:
    """Why `body` cannot stand at its pose among `others`, to follow its name in a sentence."""
    level = world.level_at(body.z)
    floor, shafts = level.floor, {lift.id: lift for lift in level.lifts}
    for other in others:
        if other.kind is Kind.LIFT and abs(other.z - level.elevation) < _LEVEL_WITH:
            shafts.pop(other.name, None)
        is_under = other.kind in (Kind.FLOOR, Kind.LIFT)
        is_inside = not is_under and other.whole != body.whole and overlap(body, other)
        if is_inside and (body.kind in (Kind.ROBOT, Kind.SHELF) or not world.is_low(other)):
            return f"is inside {other.whole}"
    feet = [(0.0, 0.0), *(part.centre[:2] for part in body.parts if part.role is Role.CASTER)]
    if body.kind is Kind.PARCEL and body.z + body.parts[0].bottom <= level.elevation + LOW_HEIGHT:
        feet += map(tuple, body.parts[0].outline.corners().tolist())
    standing = body.pose.points_to_parent(np.array(feet)).tolist()
    if not all(floor.contains(x, y) for x, y in standing):
        return (
            f"is off the floor, which spans x {floor.x_min:g} to {floor.x_max:g}"
            f" and y {floor.y_min:g} to {floor.y_max:g}"
        )
    over_drop = any(drop.contains(x, y) for drop in level.drops for x, y in standing)
    if over_drop and body.kind is not Kind.PERSON:
        return "is over a drop"
    for lift in shafts.values():
        if (
            lift.inside.signed_distance(lift.pose.points_from_parent(np.array(standing))) < 0
        ).any():
            return f"is in the shaft of lift {lift.id}, whose car is not there"
    return None
