"""What MuJoCo alone takes on our own models, which no change to our code could beat."""

import math
import time
from contextlib import closing

import mujoco
import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.physics.mujoco.engine import MujocoEngine
from kachaka_isaac_sim.physics.mujoco.renderer import MujocoRenderer
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.simulation import Simulation

_VIEWS = 200  # in one turn of the robot; they take as long as our own cameras are measured


def bare_engine_speed() -> float:
    """The real-time factor of replaying a delivery's wheel targets, with no sensor computed."""
    config = load_config()
    engine = MujocoEngine(build_room(config, WorldOptions()), config)
    simulation, physics, inputs = Simulation(config, engine, seed=0), engine.model, []
    for command in (model.MoveShelf("S01", "L01"), model.ReturnHome()):
        simulation.apply(robot_api.start_command(model.Order(command)))
        while simulation.robots[0].commands.running.value:
            simulation.advance()
            inputs.append((engine.data.ctrl.copy(), engine.data.eq_active.copy()))

    physics.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_SENSOR
    data, steps = mujoco.MjData(physics), config.clock.physics_rate // config.clock.control_rate
    targets, welds, started = data.ctrl, data.eq_active, time.perf_counter()
    for targets[:], welds[:] in inputs:
        mujoco.mj_step(physics, data, steps)
    return simulation.clock.time / (time.perf_counter() - started)


def bare_renderer_speed() -> float:
    """The real-time factor of drawing and reading back four pictures for each camera period."""
    config, spent = load_config(), 0.0
    world, cameras = build_room(config, WorldOptions()), config.cameras
    passes = (
        (cameras.front, False),
        (cameras.back, False),
        (cameras.tof, True),
        (cameras.front, True),
    )
    with closing(MujocoRenderer(world, config)) as renderer:
        for view in range(-1, _VIEWS):  # the first warms up
            poses = {"robot_1": Pose(yaw=math.tau * view / _VIEWS)}
            for camera, as_ids in passes:
                renderer.arrange(Shot("robot_1", camera, poses), as_ids)
                pixels = np.empty((*camera.size[::-1], 3), np.uint8)
                depth = np.empty(camera.size[::-1], np.float32) if as_ids else None
                started = time.perf_counter()
                renderer.read_into(pixels, depth)
                spent += (view >= 0) * (time.perf_counter() - started)
    return _VIEWS / cameras.rate / spent
