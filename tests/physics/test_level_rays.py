"""The compiled LiDAR rays, against MuJoCo's own."""

import math

import mujoco
import numpy as np
import pytest

from kachaka_isaac_sim.physics.mujoco.physics_model import LIDAR_GROUP
from kachaka_isaac_sim.scene.optics import level_directions
from tests.rig import Rig


@pytest.mark.parametrize("world", ["room", "office", "two_floors", "sorting_cell"])
def test_each_ray_ends_where_mujocos_does(world):
    rig, generator = Rig(world=world), np.random.default_rng(0)
    rig.run(3)  # so that the walkers' legs are tilted
    model, data = rig.engine.model, rig.engine.data
    groups, own = (np.arange(6) == LIDAR_GROUP).astype(np.uint8), model.body("robot_1").id
    for _ in range(20):
        origin = generator.uniform((-1, -1, 0.03), (2, 2, 0.6))
        bearings = generator.uniform(-math.pi, math.pi, 200)
        ours = rig.engine.chassis("robot_1").cast_rays(origin, level_directions(bearings), 12.0)
        start = (
            *rig.pose.points_to_parent(origin[np.newaxis, :2])[0],
            data.xpos[own, 2] + origin[2],
        )
        theirs = np.array(
            [
                mujoco.mj_ray(model, data, np.array(start), direction, groups, True, own, None)
                for direction in level_directions(bearings + rig.pose.yaw)
            ]
        )
        assert ours == pytest.approx(np.where((theirs < 0) | (theirs > 12), np.inf, theirs), 1e-6)
