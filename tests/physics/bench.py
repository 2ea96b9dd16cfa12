"""An engine with no firmware on it."""

import math

import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room

LIDAR = np.array([0.156, 0.0, 0.1049])


class Bench:
    def __init__(self, name, **options):
        self.name, config = name, load_config()
        self.engine = create_engine(name, build_room(config, WorldOptions(**options)), config)
        self.chassis = self.engine.chassis("robot_1")

    def drive(self, linear, angular, seconds):
        self.chassis.set_wheel_speeds(
            (linear - angular / 10) / 0.045, (linear + angular / 10) / 0.045
        )
        for _ in range(round(seconds * 120)):
            self.engine.step()
        return self.chassis.state()

    def ray(self, bearing, origin=LIDAR, reach=10.0):
        direction = np.array([[math.cos(bearing), math.sin(bearing), 0.0]])
        return self.chassis.cast_rays(origin, direction, reach)[0]
