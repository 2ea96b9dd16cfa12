"""The `Engine` protocol on MuJoCo."""

import mujoco

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.engines.mujoco.chassis import MujocoChassis, planar_pose
from kachaka_isaac_sim.engines.mujoco.geoms import wxyz
from kachaka_isaac_sim.engines.mujoco.physics_model import build_physics_model
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.world.parts import Kind
from kachaka_isaac_sim.world.world import World


class MujocoEngine:
    def __init__(self, world: World, config: Config) -> None:
        self.world = world
        try:
            self.model = build_physics_model(world, config)
        except ValueError as error:
            reason = " ".join(str(error).split())
            raise InputError(f"the config gives a body that cannot be built: {reason}") from None
        self.data = mujoco.MjData(self.model)
        self._chassis = {
            robot.name: MujocoChassis(self.model, self.data, robot.name, config)
            for robot in world.bodies_of(Kind.ROBOT)
        }
        self._qpos = {
            body.name: self.data.joint(body.name).qpos
            for body in world.bodies_of(Kind.ROBOT, Kind.SHELF)
        }
        mujoco.mj_forward(self.model, self.data)

    def step(self) -> None:
        # The halves run in this order so that rays and sensors see the poses after the step.
        mujoco.mj_step2(self.model, self.data)
        mujoco.mj_step1(self.model, self.data)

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

    def reset(self) -> None:
        mujoco.mj_resetData(self.model, self.data)
        mujoco.mj_forward(self.model, self.data)

    def close(self) -> None:
        """MuJoCo's memory goes with its objects."""
