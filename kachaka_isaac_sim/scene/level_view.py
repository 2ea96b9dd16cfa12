"""One level of a building by itself, as pictures and the viewer show it."""

import dataclasses
import functools
from collections.abc import Mapping

from kachaka_isaac_sim.geometry import Placed, Pose3
from kachaka_isaac_sim.scene.world import Level, World


def level_view(
    world: World, placed: Mapping[str, Placed], level: Level
) -> tuple[World, Mapping[str, Placed]]:
    """What is on it now, lowered to a height of 0. It is the same world until a body comes or goes.

    `placed` has the pose of every body that can move.
    """
    if world.levels == (level,) and not level.elevation:
        return world, placed
    lowered: dict[str, Placed] = {}
    for body in (each for each in world.bodies if each.name in placed):
        if world.level_at(placed[body.whole].position[2]) is level:
            x, y, z = placed[body.name].position
            lowered[body.name] = Pose3((x, y, z - level.elevation), placed[body.name].orientation)
    return _flattened(world, level, frozenset(lowered)), lowered


@functools.lru_cache(maxsize=32)
def _flattened(world: World, level: Level, movers: frozenset[str]) -> World:
    bodies = tuple(
        dataclasses.replace(body, z=body.z - world.level_at(body.z).elevation)
        for body in world.bodies
        if (body.name in movers if body.can_move else world.level_at(body.z) is level)
    )
    return World((dataclasses.replace(level, elevation=0.0),), bodies)
