"""Everything that exists when a run starts."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.world.occupancy import OccupancyMap
from kachaka_isaac_sim.world.parts import Body, Kind, Part, box
from kachaka_isaac_sim.world.site import Site

_FLOOR_THICKNESS = 0.5  # m


class Scene(NamedTuple):
    """A user's USD file."""

    path: Path
    lift: float = 0.0  # m by which it is raised, to bring its floor to z = 0


@dataclass(frozen=True, eq=False)
class World:
    """The world frame is the map frame."""

    site: Site  # what the robots are taught; each of its shelves has a body named by its id
    floor_plan: OccupancyMap  # the site's map, less what it shows that is not fixed there
    floor: Rect
    drops: tuple[Rect, ...]
    bodies: tuple[Body, ...]
    scene: Scene | None = None  # what an engine builds in place of the floor and the walls

    def bodies_of(self, *kinds: Kind) -> list[Body]:
        return [body for body in self.bodies if body.kind in kinds]

    @property
    def movers(self) -> list[Body]:
        return [body for body in self.bodies if body.is_scripted]

    def body(self, name: str) -> Body:
        return self._by_name[name]

    @functools.cached_property
    def _by_name(self) -> dict[str, Body]:
        return {body.name: body for body in self.bodies}

    def floor_slabs(self, drop_depth: float) -> list[Part]:
        """The floor, and the bottom of each drop."""
        bottom = -drop_depth - _FLOOR_THICKNESS
        slabs = [box(tile, bottom, 0.0, "floor") for tile in self.floor_tiles()]
        return slabs + [box(drop, bottom, -drop_depth, "pit") for drop in self.drops]

    def floor_tiles(self) -> list[Rect]:
        """The floor, less the drops."""
        tiles = [self.floor]
        for drop in self.drops:
            tiles = [piece for tile in tiles for piece in tile.without(drop)]
        return tiles
