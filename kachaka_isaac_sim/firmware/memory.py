"""The robot's map, its locations, and where it last knew each shelf to be."""

import dataclasses
from typing import TypeVar

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap
from kachaka_isaac_sim.scene.site import Location, Shelf, Site
from kachaka_isaac_sim.scene.world import World

Named = TypeVar("Named", Location, Shelf)


class Memory:
    def __init__(self, world: World, robot: str) -> None:
        self.number = [body.name for body in world.bodies_of(Kind.ROBOT)].index(robot)  # from 0
        self.remembered: Event[None] = Event()  # it has itself found a shelf somewhere
        self.map_id, self.map = Feed(world.ground.site.id), Feed(world.ground.site.map)
        self.locations, self.shelves = (
            Feed(world.ground.site.locations),
            Feed(world.ground.site.shelves),
        )
        self._adopted: OccupancyMap | None = None
        self.learn(world)

    def learn(self, world: World) -> None:
        self.floor_plan, self.chargers = world.ground.floor_plan, world.ground.site.chargers
        self.charger = self.chargers[self.number % len(self.chargers)]  # its own
        self.map_id.update(world.ground.site.id)
        self.map.update(self._adopted or world.ground.site.map)
        self.locations.update(world.ground.site.locations)
        self.shelves.update(world.ground.site.shelves)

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
        self.shelves.update(
            tuple(
                dataclasses.replace(shelf, pose=pose) if shelf.id == shelf_id else shelf
                for shelf in self.shelves.value
            )
        )
        self.remembered.emit(None)


def _find(items: tuple[Named, ...], wanted: str, unknown: ErrorCode) -> Named:
    for item in items:
        if item.id == wanted:
            return item
    known = ", ".join(item.id for item in items) or "none"
    raise RobotError(unknown, f"{wanted[:40]!r}; the ids are: {known}")
