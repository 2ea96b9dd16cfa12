"""Short-range, noisy sight of a shelf or the charger, which docking steers by."""

import math

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.noise import NoiseStream
from kachaka_isaac_sim.physics.engine import Chassis, Engine
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.models.bodies import shelf_outline

_SIDES = np.array([-0.1, 0.0, 0.1])  # m across a target, so that one speck does not hide it


class Sighting:
    """Poses are in the robot's frame; None means out of range, aside or hidden."""

    def __init__(self, config: Config, engine: Engine, chassis: Chassis, noise: NoiseStream):
        self._config, self._engine, self._chassis = config.sighting, engine, chassis
        self._noise = noise
        self._eye = np.array([0.0, 0.0, config.lidar.position[2]])
        self._near = math.hypot(*shelf_outline(config.shelf).size) / 2  # m: no farther than a leg

    def shelf(self, shelf_id: str) -> Pose | None:
        return self._look_at(self._engine.pose_of(shelf_id))

    def shelves(self) -> dict[str, Pose]:
        seen = {shelf.id: self.shelf(shelf.id) for shelf in self._engine.world.ground.site.shelves}
        return {shelf_id: pose for shelf_id, pose in seen.items() if pose is not None}

    def charger(self) -> Pose | None:
        """The pose that the robot has when docked, at the nearest one."""
        chargers = (body.pose for body in self._engine.world.bodies_of(Kind.CHARGER))
        return self._look_at(min(chargers, key=self._chassis.state().pose.distance_to))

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
