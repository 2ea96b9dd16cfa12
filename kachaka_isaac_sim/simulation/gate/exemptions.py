"""All that a sweep leaves out. Everything else counts."""

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.robot.guard import Dock, Follow, KeepOn, Leg
from kachaka_isaac_sim.robot.robot import Robot
from kachaka_isaac_sim.simulation.gate.solids import Solid
from kachaka_isaac_sim.world.parts import Body, Kind


def is_exempt(body: Body, robot: Robot, towed: str, leg: Leg) -> bool:
    """Of a body that can move."""
    is_own = body.name == robot.name  # its parts never meet each other
    rides_on_it = body.name == towed
    is_meant = isinstance(leg, Dock) and body.name == leg.shelf
    # The navigator waits for people, doors and robots, or goes around them.
    is_traffic = _is_guided(leg, robot) and body.kind is not Kind.SHELF
    return is_own or rides_on_it or is_meant or is_traffic


def counted_pieces(solid: Solid, leg: Leg, robot: Robot) -> NDArray[np.bool_] | None:
    """None: all."""
    if isinstance(leg, Dock) and leg.shelf:
        return ~visible_pieces(solid, robot.config)  # it stops for those, and tries the other end
    if isinstance(leg, Dock) or (isinstance(leg, KeepOn) and robot.battery.charging):
        return np.asarray(solid.kinds != Kind.CHARGER.value)  # it is meant to be touched
    return None


def visible_pieces(solid: Solid, config: Config) -> NDArray[np.bool_]:
    """Those that the LiDAR can see. On a route, they will make the navigator plan anew."""
    height = config.lidar.position[2]
    return np.asarray((solid.bottoms < height) & (height < solid.tops))


def _is_guided(leg: Leg, robot: Robot) -> bool:
    """Whether the robot looks where it is going."""
    if isinstance(leg, KeepOn):
        return robot.intent.underway
    return isinstance(leg, Follow) or (isinstance(leg, Dock) and bool(leg.shelf))
