"""Everything that exists when a run starts."""

from dataclasses import dataclass

from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.world.occupancy import OccupancyMap
from kachaka_isaac_sim.world.parts import Body, Kind
from kachaka_isaac_sim.world.site import Site


@dataclass(frozen=True)
class World:
    """The world frame is the map frame."""

    site: Site  # what the robots are taught; each of its shelves has a body named by its id
    floor_plan: OccupancyMap  # the site's map, less what it shows that is not fixed there
    floor: Rect
    drops: tuple[Rect, ...]
    bodies: tuple[Body, ...]

    def bodies_of(self, *kinds: Kind) -> list[Body]:
        return [body for body in self.bodies if body.kind in kinds]

    def body(self, name: str) -> Body:
        return next(body for body in self.bodies if body.name == name)

    def floor_tiles(self) -> list[Rect]:
        """The floor, less the drops."""
        tiles = [self.floor]
        for drop in self.drops:
            tiles = [piece for tile in tiles for piece in tile.without(drop)]
        return tiles
