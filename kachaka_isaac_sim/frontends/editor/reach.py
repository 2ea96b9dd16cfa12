"""Asks a robot's own navigator which places it can reach, alone and towing. Nothing moves."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands.shelf_lane import SHUT_IN, ShelfLane
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.firmware.navigation.navigator import Goal
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.site import Location, LocationType, Shelf
from kachaka_isaac_sim.scene.world import Level, World
from kachaka_isaac_sim.sim.setup import Setup

_ANY_SHELF = "a shelf"  # what is towed on a level that has none


class Verdict(NamedTuple):
    problem: str = ""  # none: there is a way
    at: Sequence[float] | None = None  # where the trouble is
    warning: str = ""  # of what would fail after it has arrived


class Reach(NamedTuple):
    id: str
    name: str
    at: Pose
    alone: Verdict | None  # None: it goes there only with a shelf
    towing: Verdict | None  # None: no shelf is taken there


def start_on(world: World, level: Level, config: Config) -> Pose:
    """Where the level's first robot stands, or else the place before its first charger."""
    robots = (body.pose for body in world.bodies_of(Kind.ROBOT) if world.level_at(body.z) is level)
    start = next(robots, level.site.charger.pose)
    docked = (each.pose for each in level.site.chargers)
    if any(start.distance_to(pose) <= config.charger.contact_distance for pose in docked):
        return start.ahead(config.docking.departure)
    return start


def reaches(world: World, level: Level, config: Config, towed: Shelf | None) -> Iterator[Reach]:
    """Alone from the start, and towing from where that shelf stands."""
    simulation = Setup(world, config, seed=0).start()
    with contextlib.closing(simulation.engine):
        firmware = simulation.robots[0].firmware
        firmware.base.memory.select(level.id)
        trips = _Trips(firmware, start_on(world, level, config), towed)
        for shelf in firmware.base.memory.shelves_here():
            yield Reach(shelf.id, shelf.name, shelf.pose, trips.fetch(shelf), None)
        for place in level.site.locations:
            if place.type is not LocationType.SHELF_HOME:
                yield Reach(place.id, place.name, place.pose, trips.go(place), trips.tow(place))
            elif towed and place.id == towed.home_id and place.pose != towed.pose:
                yield Reach(place.id, place.name, place.pose, None, trips.tow(place))


class _Trips:
    def __init__(self, firmware: Firmware, start: Pose, towed: Shelf | None) -> None:
        self._base, self._navigator = firmware.base, firmware.navigator
        self._start, self._towed = start, towed

    def go(self, place: Location) -> Verdict:
        goals = [Goal(place.pose)]
        if place.type is LocationType.CHARGER:
            docking = self._base.config.docking
            distances = (docking.charger_approach, docking.departure)
            goals = [Goal(place.pose.ahead(each), under_shelf=True) for each in distances]
        return self._way(self._start, goals)

    def fetch(self, shelf: Shelf) -> Verdict:
        if not (entries := ShelfLane(self._base).entries(shelf.pose, self._start)):
            return Verdict(f"there is no room to drive under {shelf.id}", shelf.pose[:2])
        return self._way(self._start, [Goal(each.approach, under_shelf=True) for each in entries])

    def tow(self, place: Location) -> Verdict | None:
        if place.type is LocationType.CHARGER:
            return None
        starts, shelf_id, poses = [self._start], _ANY_SHELF, [place.pose]
        if self._towed:
            entries = ShelfLane(self._base).entries(self._towed.pose, self._start)
            if not entries:
                return self.fetch(self._towed)
            starts, shelf_id = [*dict.fromkeys(each.docked for each in entries)], self._towed.id
        if place.type is LocationType.SHELF_HOME:  # a shelf is at home either way round
            poses.append(place.pose.flipped())
        verdicts = []
        for start in starts:
            verdicts.append(self._way(start, [*map(Goal, poses)], shelf_id))
            if not verdicts[-1].problem:
                if min(map(ShelfLane(self._base, shelf_id).exit_rank, poses)) < SHUT_IN:
                    return Verdict()
                return Verdict(warning="there is no room to undock the shelf there")
        return verdicts[0]

    def _way(self, start: Pose, goals: Sequence[Goal], shelf_id: str = "") -> Verdict:
        try:
            for _ in self._navigator.check_way(start, goals, shelf_id):
                pass
        except RobotError as error:
            return Verdict(error.detail, error.place)
        return Verdict()
