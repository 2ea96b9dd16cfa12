"""An engine with no firmware on it."""

import dataclasses
import math

import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room

LIDAR = np.array([0.156, 0.0, 0.1049])


class Bench:
    def __init__(self, name, bodies=(), **options):
        """The default room, with `bodies` added to it."""
        self.name, self.config = name, load_config()
        room = build_room(self.config, WorldOptions(**options))
        world = dataclasses.replace(room, bodies=(*room.bodies, *bodies))
        self.engine = create_engine(name, world, self.config)
        self.chassis = self.engine.chassis("robot_1")

    def change(self, add=(), remove=()):
        """What is added comes first, so that every other body's index changes."""
        world = self.engine.world
        kept = (body for body in world.bodies if body.name not in remove)
        self.engine.rebuild(dataclasses.replace(world, bodies=(*add, *kept)))

    def wait(self, seconds):
        """Returns all that the robot touched meanwhile."""
        touched = set()
        for _ in range(round(seconds * 120)):
            self.engine.step()
            touched.update(self.chassis.touching())
        return touched

    def position(self, body):
        return self.engine.placement(body).position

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
