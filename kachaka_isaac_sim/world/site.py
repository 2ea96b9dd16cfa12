"""A site, as a robot keeps it: a map with its locations and shelves."""

from dataclasses import dataclass

from kachaka_isaac_sim.world.layout import Location, LocationType, Shelf
from kachaka_isaac_sim.world.occupancy import OccupancyMap


@dataclass(frozen=True)
class Site:
    id: str
    map: OccupancyMap
    locations: tuple[Location, ...]  # at least one is a charger
    shelves: tuple[Shelf, ...]

    @property
    def charger(self) -> Location:
        return next(each for each in self.locations if each.type is LocationType.CHARGER)
