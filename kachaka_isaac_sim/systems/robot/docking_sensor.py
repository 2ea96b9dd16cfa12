"""Short-range, noisy sight of a shelf or the charger, which docking steers by."""

import math

import numpy as np

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.noise import NoiseStream
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.systems.system import LiveWorld

_SIDES = np.array([-0.1, 0.0, 0.1])  # m across a target, so that one speck does not hide it


class DockingSensor:
    """Poses are in the robot's frame; None means out of range, aside or hidden."""

    def __init__(self, live: LiveWorld, robot: str, noise: NoiseStream) -> None:
        self._live, self._robot, self._noise, config = live, robot, noise, live.config
        self._config, self._chassis = config.sighting, live.engine.chassis(robot)
        self._eye = np.array([0.0, 0.0, config.lidar.position[2]])
        self._near = math.hypot(*shelf_outline(config.shelf).size) / 2  # m: no farther than a leg

    def shelf(self, shelf_id: str) -> Pose | None:
        """The robot may ask for one that its map has, but that is on another level."""
        is_here = self._live.level_of(shelf_id) is self._live.level_of(self._robot)
        return self._look_at(self._live.engine.pose_of(shelf_id)) if is_here else None

    def shelves(self) -> dict[str, Pose]:
        seen = {body.name: self.shelf(body.name) for body in self._live.world.bodies_of(Kind.SHELF)}
        return {shelf_id: pose for shelf_id, pose in seen.items() if pose is not None}

    def charger(self) -> Pose | None:
        """The pose that the robot has when docked, at the nearest one."""
        world, level = self._live.world, self._live.level_of(self._robot)
        chargers = [b.pose for b in world.bodies_of(Kind.CHARGER) if world.level_at(b.z) is level]
        nearest = min(chargers, key=self._chassis.state().pose.distance_to, default=None)
        return nearest and self._look_at(nearest)

    def _look_at(self, target: Pose) -> Pose | None:
        sighting, draw = self._config, self._noise.next
        x, y, yaw = target.relative_to(self._chassis.state().pose)
        distance = math.hypot(x, y)
        if distance > self._near:
            if distance > sighting.range or math.atan2(abs(y), abs(x)) > sighting.half_angle:
                return None
            bearings = math.atan2(y, x) + _SIDES / distance
            rays = np.stack((np.cos(bearings), np.sin(bearings), np.zeros(len(_SIDES))), axis=1)
            if self._chassis.cast_rays(self._eye, rays, distance).max() < distance - self._near:
                return None
        return Pose(
            x + sighting.position_noise * draw(),
            y + sighting.position_noise * draw(),
            yaw + sighting.yaw_noise * draw(),
        )
