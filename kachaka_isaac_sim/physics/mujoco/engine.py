"""The `Engine` protocol on MuJoCo."""

from collections.abc import Mapping

import mujoco
import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.physics.mujoco import gl
from kachaka_isaac_sim.physics.mujoco.chassis import MujocoChassis, planar_pose
from kachaka_isaac_sim.physics.mujoco.geoms import move_mocap, wxyz
from kachaka_isaac_sim.physics.mujoco.physics_model import build_physics_model
from kachaka_isaac_sim.physics.mujoco.renderer import MujocoRenderer
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.world import World

_WHOLE_STATE = int(mujoco.mjtState.mjSTATE_INTEGRATION)


class MujocoEngine:
    _stride: int  # physics periods in a step

    def __init__(self, world: World, config: Config) -> None:
        self._config = config
        self._renderer: MujocoRenderer | None = None
        self._chassis = {
            robot.name: MujocoChassis(robot.name, config) for robot in world.bodies_of(Kind.ROBOT)
        }
        self._build(world)

    def load(self, world: World) -> None:
        if world is self.world:
            self._set_stride(1)
            mujoco.mj_resetData(self.model, self.data)
            mujoco.mj_forward(self.model, self.data)
        else:
            self._build(world)

    def rebuild(self, world: World) -> None:
        before, couplings = self.data, [each.coupled for each in self._chassis.values()]
        self._build(world)
        for name in ("qpos", "qvel", "ctrl", "qacc_warmstart"):
            getattr(self.data, name)[:] = getattr(before, name)
        for chassis, coupled in zip(self._chassis.values(), couplings, strict=True):
            if coupled:
                chassis.couple(*coupled)
        mujoco.mj_forward(self.model, self.data)

    def step(self) -> None:
        if self._stride != 1:
            self._set_stride(1)
        # The halves run in this order so that rays and sensors see the poses after the step.
        mujoco.mj_step2(self.model, self.data)
        mujoco.mj_step1(self.model, self.data)

    def leap(self, steps: int) -> None:
        if self._stride != steps:
            self._set_stride(steps)
        mujoco.mj_getState(self.model, self.data, self._before_leap, _WHOLE_STATE)
        mujoco.mj_step2(self.model, self.data)
        mujoco.mj_step1(self.model, self.data)

    def undo_leap(self) -> None:
        mujoco.mj_setState(self.model, self.data, self._before_leap, _WHOLE_STATE)
        self._set_stride(1)

    def chassis(self, robot: str) -> MujocoChassis:
        return self._chassis[robot]

    def pose_of(self, body: str) -> Pose:
        return planar_pose(self._qpos[body].tolist())

    def teleport(self, body: str, pose: Pose) -> None:
        self._qpos[body][:] = [pose.x, pose.y, 0.0, *wxyz((0.0, 0.0, pose.yaw))]
        own = self.model.body_rootid[self.model.dof_bodyid] == self.model.body(body).id
        self.data.qvel[own] = 0.0
        self.data.qacc_warmstart[own] = 0.0
        mujoco.mj_forward(self.model, self.data)

    def move(self, placed: Mapping[str, Placed]) -> None:
        for name, place in placed.items():
            move_mocap(self.data, self._mocaps[name], place)

    def check_cameras(self) -> None:
        gl.backend()

    def renderer(self) -> MujocoRenderer:
        if self._renderer is None:
            self._renderer = MujocoRenderer(self.world, self._config)
        return self._renderer

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
        self._renderer = None

    def _set_stride(self, steps: int) -> None:
        self._stride, self.model.opt.timestep = steps, steps * self._config.clock.physics_period
        mujoco.mj_step1(self.model, self.data)  # what it has prepared depends on the step's length

    def _build(self, world: World) -> None:
        try:
            self.model = build_physics_model(world, self._config)
        except ValueError as error:
            reason = " ".join(str(error).split())
            raise InputError(f"the config gives a body that cannot be built: {reason}") from None
        self.close()
        self.world, self.data = world, mujoco.MjData(self.model)
        self._stride, self._before_leap = 1, np.empty(mujoco.mj_stateSize(self.model, _WHOLE_STATE))
        for chassis in self._chassis.values():
            chassis.bind(self.model, self.data, world)
        self._mocaps = {body.name: self.model.body(body.name).mocapid[0] for body in world.movers}
        self._qpos = {
            body.name: self.data.joint(body.name).qpos
            for body in world.bodies_of(Kind.ROBOT, Kind.SHELF)
        }
        mujoco.mj_forward(self.model, self.data)
