"""Makes a world of a bare map, which names no charger, shelf or location."""

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.world.bodies import robots_at
from kachaka_isaac_sim.world.layout import charger_location
from kachaka_isaac_sim.world.open_floor import OpenFloor
from kachaka_isaac_sim.world.options import WorldOptions
from kachaka_isaac_sim.world.site import Site
from kachaka_isaac_sim.world.site_world import build_site_world
from kachaka_isaac_sim.world.turned_map import DrawnMap
from kachaka_isaac_sim.world.world import World


def build_map_world(site_id: str, drawn: DrawnMap, config: Config, options: WorldOptions) -> World:
    """With a robot on open floor, and a charger clear of what `options` are yet to place."""
    occupancy = drawn.upright
    floor = OpenFloor(occupancy, config)
    spawns = options.spawns or [floor.spawn()]
    for x, y, _ in spawns:
        if not occupancy.is_free(np.array([x, y])):
            raise InputError(f"({x:g}, {y:g}) is not on free floor; change --x and --y")
    charger = floor.charger([*spawns, *(options.shelves or ()), *(options.people or ())])
    site = Site(site_id, occupancy, (charger_location(charger),), (), drawn.turned)
    return build_site_world(site, config, robots_at(config, spawns))
