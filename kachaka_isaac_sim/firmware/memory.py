"""The robot's maps with their locations, and where it last knew each shelf to be."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap, Outline
from kachaka_isaac_sim.scene.site import Location, Shelf, Site

Named = TypeVar("Named", Location, Shelf)


class TaughtMap(NamedTuple):
    site: Site
    floor_plan: OccupancyMap  # what the navigator plans on
    outlines: tuple[Outline, ...] = ()  # of things on it, where they are known exactly


class RememberedShelves(NamedTuple):
    map_id: str
    shelves: tuple[Shelf, ...]


class Memory:
    def __init__(self, maps: Sequence[TaughtMap], number: int = 0) -> None:
        """`number` is the robot's place in its fleet, from 0, which gives it its charger."""
        self._number, site = number, maps[0].site
        self.remembered: Event[RememberedShelves] = Event()  # it has itself found a shelf
        self.map_id, self.map = Feed(site.id), Feed(site.map)
        self.locations, self.shelves = Feed(site.locations), Feed(site.shelves)
        self._adopted: OccupancyMap | None = None
        self.learn(maps, site.id)

    def learn(self, maps: Sequence[TaughtMap], map_id: str) -> None:
        """Forget all that came before, and start on one of these maps."""
        self._maps = {each.site.id: each for each in maps}
        self._shelves = {each.site.id: each.site.shelves for each in maps}
        self.select(map_id)

    def knows(self, map_id: str) -> bool:
        return map_id in self._maps

    def select(self, map_id: str) -> None:
        site, self.floor_plan, self.outlines = self._maps[map_id]
        self.chargers = site.chargers
        self.charger = self.chargers[self._number % len(self.chargers)]  # its own
        self.map_id.update(map_id)
        self.map.update(self._adopted or site.map)
        self.locations.update(site.locations)
        self.shelves.update(self._shelves[map_id])

    def take_in(self, news: RememberedShelves) -> None:
        """From this robot, or from another of its fleet."""
        self._shelves[news.map_id] = news.shelves
        if news.map_id == self.map_id.value:
            self.shelves.update(news.shelves)

    def adopt_map(self, occupancy: OccupancyMap) -> None:
        """From now on, show the map of a mapper outside the robot."""
        self._adopted = occupancy
        self.map.publish(occupancy)

    def site(self) -> Site:
        """With the shelves where they are now remembered."""
        return Site(self.map_id.value, self.map.value, self.locations.value, self.shelves.value)

    def location(
        self, location_id: str, unknown: ErrorCode = ErrorCode.UNKNOWN_LOCATION
    ) -> Location:
        return _find(self.locations.value, location_id, unknown)

    def shelf(self, shelf_id: str) -> Shelf:
        return _find(self.shelves.value, shelf_id, ErrorCode.UNKNOWN_SHELF)

    def remember_shelf_at(self, shelf_id: str, pose: Pose) -> None:
        shelves = tuple(
            dataclasses.replace(shelf, pose=pose) if shelf.id == shelf_id else shelf
            for shelf in self.shelves.value
        )
        self.take_in(news := RememberedShelves(self.map_id.value, shelves))
        self.remembered.emit(news)


def _find(items: tuple[Named, ...], wanted: str, unknown: ErrorCode) -> Named:
    for item in items:
        if item.id == wanted:
            return item
    known = ", ".join(item.id for item in items) or "none"
    raise RobotError(unknown, f"{wanted[:40]!r}; the ids are: {known}")
