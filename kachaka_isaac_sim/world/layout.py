"""The named places and shelves that a robot has been taught."""

import enum
from collections.abc import Iterable
from dataclasses import dataclass

from kachaka_isaac_sim.config.schema import ShelfConfig
from kachaka_isaac_sim.geometry import Pose, Vector3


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


@dataclass(frozen=True)
class Shelf:
    id: str
    name: str
    pose: Pose
    home_id: str
    size: Vector3  # as reported: width, depth, height


def default_location_id(locations: Iterable[Location]) -> str:
    return next((each.id for each in locations if each.type is LocationType.PLAIN), "")


def charger_location(docked_pose: Pose) -> Location:
    """With the id and the name that a real robot gives it."""
    return Location("home", "充電ドック", docked_pose, LocationType.CHARGER)


def numbered_shelf(config: ShelfConfig, number: int, pose: Pose) -> Shelf:
    name = "Shelf" if number == 1 else f"Shelf {number}"
    return Shelf(f"S{number:02}", name, pose, f"S{number:02}_home", reported_size(config))


def reported_size(config: ShelfConfig) -> Vector3:
    return config.width, config.depth, config.reported_height


def home_of(shelf: Shelf) -> Location:
    """Where the shelf now stands."""
    return Location(shelf.home_id, f"{shelf.name} home", shelf.pose, LocationType.SHELF_HOME)
