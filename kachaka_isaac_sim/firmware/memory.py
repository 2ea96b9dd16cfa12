"""The robot's maps with their locations, and where it last knew each shelf to be."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import Pose, Vector3
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap, Outline
from kachaka_isaac_sim.scene.site import Location, Shelf, Site, home_of
from kachaka_isaac_sim.scene.zones import Zone, Zones

Named = TypeVar("Named", Location, Shelf)


class TaughtMap(NamedTuple):
    site: Site
    floor_plan: OccupancyMap  # what the navigator plans on
    outlines: tuple[Outline, ...] = ()  # of things on it, where they are known exactly
    zones: tuple[Zone, ...] = ()
    charger_number: int = 0  # which of them is this robot's own, counting round and round from 0


class RememberedShelves(NamedTuple):
    map_id: str
    shelves: tuple[Shelf, ...]
    homes: tuple[Location, ...] = ()  # of those that were registered during the run


class Listing:
    """What clients are told of the current map. It is empty while no map is loaded."""

    def __init__(self) -> None:
        self.map_id = Feed("")
        self.locations: Feed[tuple[Location, ...]] = Feed(())
        self.shelves: Feed[tuple[Shelf, ...]] = Feed(())

    def update(
        self, map_id: str, locations: tuple[Location, ...], shelves: tuple[Shelf, ...]
    ) -> None:
        self.map_id.update(map_id)
        self.locations.update(locations)
        self.shelves.update(shelves)


class Memory:
    def __init__(self, maps: Sequence[TaughtMap], shelf_size: Vector3 = (0.0, 0.0, 0.0)) -> None:
        """`shelf_size` is what it reports of a shelf that it has registered."""
        self._shelf_size, site = shelf_size, maps[0].site
        self._shelves: dict[str, tuple[Shelf, ...]] = {}  # by the map's id
        self._homes: dict[str, tuple[Location, ...]] = {}  # those that registration has added
        self.remembered: Event[RememberedShelves] = Event()  # it has itself found a shelf
        self.map_id, self.map = Feed(site.id), Feed(site.map)
        self.locations, self.shelves = Feed(site.locations), Feed(site.shelves)
        self.is_loaded, self.listing = Feed(True), Listing()
        self._adopted: OccupancyMap | None = None
        self.learn(maps, site.id)

    def learn(self, maps: Sequence[TaughtMap], map_id: str, keep_registered: bool = False) -> None:
        """Forget all that came before, and start on one of these maps."""
        if not keep_registered:
            self._shelves, self._homes = {}, {}
        self._maps = {each.site.id: each for each in maps}
        self._shelves |= {each.site.id: self.with_registered(each.site).shelves for each in maps}
        self.select(map_id)

    def knows(self, map_id: str) -> bool:
        return map_id in self._maps

    def select(self, map_id: str) -> None:
        site, self.floor_plan, self.outlines, zones, charger_number = self._maps[map_id]
        self.zones, self.chargers = Zones(zones), site.chargers
        self.charger = self.chargers[charger_number % len(self.chargers)]  # its own
        self.map_id.update(map_id)
        self.map.update(self._adopted or site.map)
        self.is_loaded.update(True)
        self._publish(map_id)

    def select_with_shelf(self, map_id: str, shelf_id: str, pose: Pose) -> None:
        """It takes a shelf along. A map that does not know that one gets it, with no home."""
        shelves = self.shelves.value
        taken = [shelf for shelf in shelves if shelf.id == shelf_id]
        self._tell(tuple(_elsewhere(each) if each in taken else each for each in shelves))
        self.select(map_id)
        if not self.knows_shelf(shelf_id):
            homeless = (dataclasses.replace(shelf, home_id="") for shelf in taken)
            self._tell((*self.shelves.value, *homeless))
        self.remember_shelf_at(shelf_id, pose)

    def set_loaded(self, loaded: bool) -> None:
        """A map that is not loaded stays stored, and is kept up to date."""
        self.is_loaded.update(loaded)
        self._publish(self.map_id.value)

    def take_in(self, news: RememberedShelves) -> None:
        """From this robot, or from another of its fleet."""
        self._shelves[news.map_id], self._homes[news.map_id] = news.shelves, news.homes
        if news.map_id == self.map_id.value:
            self._publish(news.map_id)

    def adopt_map(self, occupancy: OccupancyMap) -> None:
        """From now on, show the map of a mapper outside the robot."""
        self._adopted = occupancy
        self.map.publish(occupancy)

    def site(self) -> Site:
        """With the shelves where they are now remembered."""
        return Site(self.map_id.value, self.map.value, self.locations.value, self.shelves.value)

    def with_registered(self, taught: Site) -> Site:
        """With the shelves that have been registered on that map since, and their homes."""
        homes = self._homes.get(taught.id, ())
        home_ids = {home.id for home in homes}
        added = (each for each in self._shelves.get(taught.id, ()) if each.home_id in home_ids)
        return dataclasses.replace(
            taught, locations=(*taught.locations, *homes), shelves=(*taught.shelves, *added)
        )

    def location(
        self, location_id: str, unknown: ErrorCode = ErrorCode.UNKNOWN_LOCATION
    ) -> Location:
        return _find(self.locations.value, location_id, unknown)

    def shelf(self, shelf_id: str) -> Shelf:
        return _find(self.shelves.value, shelf_id, ErrorCode.UNKNOWN_SHELF)

    def home_of(self, shelf_id: str) -> Location:
        if not (home_id := self.shelf(shelf_id).home_id):
            raise RobotError(ErrorCode.UNKNOWN_DESTINATION, f"{shelf_id} has no home on this map")
        return self.location(home_id, ErrorCode.UNKNOWN_DESTINATION)

    def shelves_here(self) -> list[Shelf]:
        """Not those that it knows to be on another level."""
        return [shelf for shelf in self.shelves.value if not shelf.is_elsewhere]

    def knows_shelf(self, shelf_id: str) -> bool:
        """On its current map."""
        return any(shelf.id == shelf_id for shelf in self.shelves.value)

    def register_shelf(self, shelf_id: str, pose: Pose) -> None:
        """With a new home at `pose`. A shelf that it knows already is left as it is."""
        if self.knows_shelf(shelf_id):
            return
        taken = {each.id for each in self.locations.value} | {s.id for s in self.shelves.value}
        ids = (f"{shelf_id}_home{number if number > 1 else ''}" for number in itertools.count(1))
        home_id = next(each for each in ids if each not in taken)
        shelf = Shelf(shelf_id, shelf_id, pose, home_id, self._shelf_size)
        self._tell((*self.shelves.value, shelf), home_of(shelf))

    def remember_shelf_at(self, shelf_id: str, pose: Pose) -> None:
        """A shelf that it does not know stays unknown."""
        if not self.knows_shelf(shelf_id):
            return
        shelves = tuple(
            dataclasses.replace(shelf, pose=pose, is_elsewhere=False)
            if shelf.id == shelf_id
            else shelf
            for shelf in self.shelves.value
        )
        self._tell(shelves)

    def _tell(self, shelves: tuple[Shelf, ...], *new_homes: Location) -> None:
        map_id = self.map_id.value
        news = RememberedShelves(map_id, shelves, (*self._homes.get(map_id, ()), *new_homes))
        self.take_in(news)
        self.remembered.emit(news)

    def _publish(self, map_id: str) -> None:
        """The locations first, so that whoever reads of a shelf finds its home."""
        self.locations.update((*self._maps[map_id].site.locations, *self._homes.get(map_id, ())))
        self.shelves.update(self._shelves[map_id])
        if self.is_loaded.value:
            self.listing.update(map_id, self.locations.value, self.shelves.value)
        else:
            self.listing.update("", (), ())


def _elsewhere(shelf: Shelf) -> Shelf:
    return dataclasses.replace(shelf, is_elsewhere=True)


def _find(items: tuple[Named, ...], wanted: str, unknown: ErrorCode) -> Named:
    for item in items:
        if item.id == wanted:
            return item
    known = ", ".join(item.id for item in items) or "none"
    raise RobotError(unknown, f"{wanted[:40]!r}; the ids are: {known}")
