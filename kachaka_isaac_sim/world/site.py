"""A site, as a robot keeps it: a map with its locations and shelves."""

from dataclasses import dataclass

from kachaka_isaac_sim.world.layout import Location, LocationType, Shelf
from kachaka_isaac_sim.world.occupancy import OccupancyMap
from kachaka_isaac_sim.world.turned_map import TurnedMap


@dataclass(frozen=True)
class Site:
    id: str
    map: OccupancyMap
    locations: tuple[Location, ...]  # at least one is a charger
    shelves: tuple[Shelf, ...]
    turned: TurnedMap | None = None  # what `map` was resampled from

    @property
    def chargers(self) -> list[Location]:
        return [each for each in self.locations if each.type is LocationType.CHARGER]

    @property
    def charger(self) -> Location:
        return self.chargers[0]
