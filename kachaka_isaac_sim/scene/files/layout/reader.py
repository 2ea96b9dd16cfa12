"""Makes a world of a layout file: it stacks the levels, and runs the lifts through them."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.config.messages import Place
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.files.document import Document, Problem
from kachaka_isaac_sim.scene.files.layout import checks, schema
from kachaka_isaac_sim.scene.files.layout.ground import ground_of
from kachaka_isaac_sim.scene.files.layout.level import LevelReader, Shaft
from kachaka_isaac_sim.scene.files.layout.limits import excesses
from kachaka_isaac_sim.scene.lift import SHAFT_WALL, Lift
from kachaka_isaac_sim.scene.models.bodies import RESERVED_NAMES
from kachaka_isaac_sim.scene.options import with_fleet
from kachaka_isaac_sim.scene.world import World

LOWEST_STOREY, _USUAL_STOREY = 2.2, 3.0  # m from floor to floor
_FLOOR_AND_CEILING = 0.3  # m of a storey
_UNDER_THE_SILL = 0.01  # m between a shaft's walls and the floor above
_DOORSTEP = 0.3  # m before a lift's door
_USUAL_DOOR, _DOOR_SHARE = 0.9, 0.65  # m; and of a wide car's width
_OF_BODIES = ("doors", "furniture", "shelves", "parcels", "people", "boxes")
_WITH_IDS = (*_OF_BODIES, "ramps", "platforms", "signs", "belts", "laser_gates")


class _Storey(NamedTuple):
    entry: schema.Level
    place: Place
    elevation: float
    height: float | None  # m to the floor above, if there is one


def load_layout(document: Document, config: Config) -> World:
    layout = document.as_model(schema.Layout)
    levels = [(("levels", n), level.id) for n, level in enumerate(layout.levels)]
    document.refuse(checks.taken_ids(document, levels))
    for problem in excesses(layout):
        raise document.complaint([], problem)
    document.refuse(_unknown_levels(layout))
    document.refuse(_missing_shelves(layout))
    if not layout.levels:
        return LevelReader(document, layout, config).world()
    storeys = _storeys(document, layout)
    lifts = [_lift(entry, storeys) for entry in layout.lifts]
    document.refuse(_misplaced_lifts(document, lifts, storeys, config))
    has_robots, flat = any(level.robots for level in layout.levels), {}
    for level in layout.levels:
        storey = storeys[level.id]
        part, shafts = document.within(storey.place), _shafts(lifts, storey, storeys)
        needs_robot = not has_robots and level is layout.levels[0]
        world = LevelReader(part, storey.entry, config, shafts).world(level.id, needs_robot)
        try:
            flat[level.id] = with_fleet(world, config, None)
        except InputError as error:
            raise part.complaint(["robots"], str(error)) from None
    return _stacked(document, layout, storeys, flat)


def _storeys(document: Document, layout: schema.Layout) -> dict[str, _Storey]:
    """The lowest first. Each has the walls' sizes of the whole, unless it has its own."""
    elevations = [-_USUAL_STOREY]
    for level in layout.levels:
        elevations.append(
            elevations[-1] + _USUAL_STOREY if level.elevation is None else level.elevation
        )
    order = sorted(enumerate(elevations[1:]), key=lambda pair: pair[1])
    storeys = {}
    for (index, elevation), above in itertools.zip_longest(order, order[1:]):
        level, height = layout.levels[index], above and above[1] - elevation
        if above and height < LOWEST_STOREY:
            problem = f"it is {height:g} m above {level.id}; levels must be {LOWEST_STOREY} m apart"
            raise document.complaint(("levels", above[0], "elevation"), problem)
        own = {"name": level.name or level.id}
        sizes = {
            key: getattr(level if key in level.model_fields_set else layout, key)
            for key in ("wall_thickness", "wall_height")
        }
        if height:
            sizes["wall_height"] = min(sizes["wall_height"], height - _FLOOR_AND_CEILING)
        entry = level.model_copy(update=own | sizes)
        storeys[level.id] = _Storey(entry, ("levels", index), elevation, height)
    return storeys


def _unknown_levels(layout: schema.Layout) -> Iterator[Problem]:
    ids = [level.id for level in layout.levels]
    known = f"the levels are {', '.join(ids)}" if ids else "the layout has no levels"
    for index, lift in enumerate(layout.lifts):
        for number, level in enumerate(lift.levels):
            if level not in ids:
                yield ("lifts", index, "levels", number), f"there is no level {level!r}; {known}"


def _missing_shelves(layout: schema.Layout) -> Iterator[Problem]:
    """A shelf that a level gives only a home must stand on another."""
    floors: dict[Place, schema.Floor] = {("levels", n): one for n, one in enumerate(layout.levels)}
    floors = floors or {(): layout}
    standing = {shelf.id for floor in floors.values() for shelf in floor.shelves if shelf.at}
    for place, floor in floors.items():
        for index, shelf in enumerate(floor.shelves):
            if shelf.id not in standing and not any(level.site for level in layout.levels):
                yield (
                    (*place, "shelves", index),
                    f"at is missing, and no level has {shelf.id} on it",
                )


def _lift(entry: schema.Lift, storeys: Mapping[str, _Storey]) -> Lift:
    width = entry.size[1]
    door = entry.door_width or min(max(_USUAL_DOOR, _DOOR_SHARE * width), width)
    served = tuple(level for level in storeys if level in entry.levels)
    return Lift(entry.id, Pose(*entry.at), entry.size, door, served, entry.levels[0])


def _misplaced_lifts(
    document: Document, lifts: Sequence[Lift], storeys: Mapping[str, _Storey], config: Config
) -> Iterator[Problem]:
    """A shaft may be built onto the outside of a level's walls, but not off the edge of a map."""
    served = {level for lift in lifts for level in lift.levels}
    grounds = {
        level: ground_of(document.within(storey.place), storey.entry, config, ())
        for level, storey in storeys.items()
        if level in served
    }
    for index, lift in enumerate(lifts):
        x, y, _ = lift.pose.ahead(lift.size[0] / 2 + SHAFT_WALL + _DOORSTEP)
        shaft = lift.shape(lift.outside)
        for level in lift.levels:
            floor, is_map = grounds[level].floor, grounds[level].key
            on_map = floor.signed_distance(Rect(*shaft.bounds).corners()).max() <= 0
            if not floor.contains(x, y) or (is_map and not on_map):
                spans = (
                    f"x {floor.x_min:g} to {floor.x_max:g} and y {floor.y_min:g} to {floor.y_max:g}"
                )
                what = "its door opens" if on_map or floor.contains(*lift.pose[:2]) else "it is"
                yield (
                    ("lifts", index, "at"),
                    f"{what} outside the level {level}, which spans {spans}",
                )
            elif not grounds[level].map.upright.is_free(np.array([x, y])):
                yield ("lifts", index, "at"), f"its door opens off the free floor of {level}'s map"
        for other in lifts[:index]:
            if _levels_passed(lift, storeys).keys() & _levels_passed(other, storeys).keys() and (
                shaft.intersects(other.shape(other.inside.grown(-0.001)))
            ):
                yield ("lifts", index, "at"), f"it cuts into lift {other.id}"


def _levels_passed(lift: Lift, storeys: Mapping[str, _Storey]) -> dict[str, _Storey]:
    low, high = (storeys[lift.levels[end]].elevation for end in (0, -1))
    return {level: each for level, each in storeys.items() if low <= each.elevation <= high}


def _shafts(lifts: Sequence[Lift], storey: _Storey, storeys: Mapping[str, _Storey]) -> list[Shaft]:
    shafts, level = [], storey.entry.id
    for lift in (each for each in lifts if level in _levels_passed(each, storeys)):
        has_door, height = level in lift.levels, storey.entry.wall_height
        if storey.height and level != lift.levels[-1]:
            height = storey.height - _UNDER_THE_SILL
        bodies = [lift.shaft_body(height, has_door), *(lift.door_bodies() if has_door else ())]
        if level == lift.start:
            low, high = (storeys[lift.levels[end]].elevation - storey.elevation for end in (0, -1))
            bodies.append(lift.car_body((low, high)))
        shafts.append(Shaft(lift, has_door, bodies))
    return shafts


def _stacked(
    document: Document,
    layout: schema.Layout,
    storeys: Mapping[str, _Storey],
    flat: Mapping[str, World],
) -> World:
    """Bodies that the file gives no id have their level's before their names."""
    named: list[tuple[Place, str]] = [
        (("lifts", n), lift.id) for n, lift in enumerate(layout.lifts)
    ]
    bodies: list[Body] = []
    robots = (f"robot_{number}" for number in itertools.count(1))
    for level, world in flat.items():
        storey = storeys[level]
        ids = {
            entry.id: (*storey.place, key, index)
            for key in _WITH_IDS
            for index, entry in enumerate(getattr(storey.entry, key))
        }
        if cell := storey.entry.sorting_cell:
            ids[cell.id] = (*storey.place, "sorting_cell")
        for body in world.bodies:
            name, owner = body.name, body.owner
            if body.kind is Kind.ROBOT:
                name = next(robots)
                named.append(((*storey.place, "robots"), name))
            elif body.kind is Kind.SHELF or name in ids:
                named.append((ids.get(name, (*storey.place, "site")), name))
            elif body.kind is not Kind.LIFT and name.partition("/")[0] not in ids:
                name, owner = f"{level}/{name}", owner and f"{level}/{owner}"
            bodies.append(
                dataclasses.replace(body, name=name, owner=owner, z=body.z + storey.elevation)
            )
    document.refuse(checks.taken_ids(document, named, RESERVED_NAMES))
    levels = (
        dataclasses.replace(flat[level].ground, elevation=storey.elevation)
        for level, storey in storeys.items()
    )
    return World(tuple(levels), tuple(bodies))
