"""A site as a robot keeps it: a map with named places and shelves."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass

from kachaka_isaac_sim.config.schema import ShelfConfig
from kachaka_isaac_sim.geometry import Pose, Vector3
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap, TurnedMap
from kachaka_isaac_sim.scene.maps.stopping_places import StoppingPlace

SPEED_MODES = {"low": 1, "normal": 2}  # numbered as in the gRPC API


class LocationType(enum.IntEnum):
    """Numbered as in the gRPC API."""

    PLAIN = 0
    CHARGER = 1
    SHELF_HOME = 2
    MARKER = 3


@dataclass(frozen=True)
class Location:
    id: str
    name: str
    pose: Pose
    type: LocationType = LocationType.PLAIN
    # Only reported:
    is_default: bool = False
    undock_aligning_to_wall: bool = False
    undock_avoiding_obstacles: bool = False


@dataclass(frozen=True)
class Shelf:
    id: str
    name: str
    pose: Pose
    home_id: str  # empty on a map that has only seen it arrive
    size: Vector3  # as reported: width, depth, height
    appearance: int = 2  # only reported, as in the gRPC API: three drawers
    speed_mode: int = SPEED_MODES["normal"]
    spoken_names: tuple[str, ...] = ()  # only reported; none: its name
    is_elsewhere: bool = False  # it is on another level, and `pose` is out of date

    @property
    def is_slow(self) -> bool:
        return self.speed_mode == SPEED_MODES["low"]


def default_location_id(locations: Sequence[Location]) -> str:
    chosen = (each.id for each in locations if each.is_default)
    plain = (each.id for each in locations if each.type is LocationType.PLAIN)
    return next(chosen, next(plain, ""))


def charger_location(docked_pose: Pose, number: int = 1) -> Location:
    """The first has the id and the name that a real robot gives it."""
    suffix = number if number > 1 else ""
    return Location(f"home{suffix}", f"充電ドック{suffix}", docked_pose, LocationType.CHARGER)


def numbered_shelf(config: ShelfConfig, number: int, pose: Pose) -> Shelf:
    name = "Shelf" if number == 1 else f"Shelf {number}"
    return Shelf(f"S{number:02}", name, pose, f"S{number:02}_home", reported_size(config))


def reported_size(config: ShelfConfig) -> Vector3:
    return config.width, config.depth, config.reported_height


def home_of(shelf: Shelf) -> Location:
    """Where the shelf now stands."""
    return Location(shelf.home_id, f"{shelf.name} home", shelf.pose, LocationType.SHELF_HOME)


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
    def stopping_places(self) -> list[StoppingPlace]:
        return [
            StoppingPlace(each.id, each.pose, each.type is LocationType.SHELF_HOME)
            for each in self.locations
        ]

    @property
    def charger(self) -> Location:
        return self.chargers[0]
