"""The robot's map, its locations, and where it last knew each shelf to be."""

import dataclasses
from typing import TypeVar

from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.world.layout import Location, LocationType, Shelf
from kachaka_isaac_sim.world.world import World

Named = TypeVar("Named", Location, Shelf)


class Memory:
    def __init__(self, world: World) -> None:
        self.map = Feed(world.map)
        self.locations = Feed(world.locations)
        self.shelves = Feed(world.shelves)

    def learn(self, world: World) -> None:
        self.map.update(world.map)
        self.locations.update(world.locations)
        self.shelves.update(world.shelves)

    @property
    def charger(self) -> Location:
        return next(each for each in self.locations.value if each.type is LocationType.CHARGER)

    def location(
        self, location_id: str, unknown: ErrorCode = ErrorCode.UNKNOWN_LOCATION
    ) -> Location:
        return _find(self.locations.value, location_id, unknown)

    def shelf(self, shelf_id: str) -> Shelf:
        return _find(self.shelves.value, shelf_id, ErrorCode.UNKNOWN_SHELF)

    def remember_shelf_at(self, shelf_id: str, pose: Pose) -> None:
        self.shelves.update(
            tuple(
                dataclasses.replace(shelf, pose=pose) if shelf.id == shelf_id else shelf
                for shelf in self.shelves.value
            )
        )


def _find(items: tuple[Named, ...], wanted: str, unknown: ErrorCode) -> Named:
    for item in items:
        if item.id == wanted:
            return item
    known = ", ".join(item.id for item in items) or "none"
    raise RobotError(unknown, f"{wanted[:40]!r}; the ids are: {known}")
