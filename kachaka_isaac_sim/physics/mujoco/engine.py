"""The `Engine` protocol on MuJoCo."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import mujoco
import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Floats, Placed, Pose, Pose3, Vector3, rotation_matrix
from kachaka_isaac_sim.physics.engine import Twist, kept_bodies
from kachaka_isaac_sim.physics.mujoco import gl
from kachaka_isaac_sim.physics.mujoco.belts import Belts
from kachaka_isaac_sim.physics.mujoco.chassis import MujocoChassis
from kachaka_isaac_sim.physics.mujoco.friction_anchors import FrictionAnchors
from kachaka_isaac_sim.physics.mujoco.geoms import free_pose, planar_pose
from kachaka_isaac_sim.physics.mujoco.physics_model import (
    LIDAR_GROUP,
    SOLID_GROUP,
    bodies_of_geoms,
    build_physics_model,
)
from kachaka_isaac_sim.physics.mujoco.renderer import MujocoRenderer
from kachaka_isaac_sim.physics.mujoco.stepper import Stepper
from kachaka_isaac_sim.scene.body import Belt, Body, Kind
from kachaka_isaac_sim.scene.world import World

_WHOLE_STATE = int(mujoco.mjtState.mjSTATE_INTEGRATION)
_UNSEEN_GROUP = 5
_SOLIDS = np.isin(np.arange(6), (LIDAR_GROUP, SOLID_GROUP)).astype(np.uint8)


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
            self._belts.reset()
            self._stepper.forget_floor()
            if self._anchors:
                self._anchors.reset()
            mujoco.mj_forward(self.model, self.data)
        else:
            self._build(world)

    def rebuild(self, world: World) -> None:
        model, data, before = self.model, self.data, self.world
        couplings = [each.coupled for each in self._chassis.values()]
        belt_speeds = self._belts.speeds
        self._build(world)
        kept = kept_bodies(before, world)
        for body in kept:
            if isinstance(body.motion, Belt):
                self._belts.run(body.name, belt_speeds[body.name])
            if body.can_move:  # the joints of a robot's suspension, which come last, may come or go
                old, new = _state_of(model, data, body), _state_of(self.model, self.data, body)
                for source, target in zip(old, new, strict=False):
                    target[:] = source
        names = {body.name for body in kept}
        for chassis, coupled in zip(self._chassis.values(), couplings, strict=True):
            if coupled and coupled[0] in names:
                chassis.couple(*coupled)
        for motor in range(self.model.nu):
            if (name := self.model.actuator(motor).name).rpartition("/")[0] in names:
                self.data.ctrl[motor] = data.actuator(name).ctrl[0]
        mujoco.mj_forward(self.model, self.data)

    @property
    def is_asleep(self) -> bool:
        return not (self.data.ntree_awake or self._belts.has_changed)

    def step(self, count: int = 1, on_news: Callable[[str], None] | None = None) -> None:
        if self._stride != 1:
            self._set_stride(1)
        if self._anchors:
            self._anchors.update(self._towed())
        if self._belts.speeds:
            self._belts.update()
        self._stepper.run(count, on_news)

    def leap(self, steps: int) -> Sequence[str]:
        if self._stride != steps:
            self._set_stride(steps)
        if self._anchors:
            self._anchors.update(self._towed())
        mujoco.mj_getState(self.model, self.data, self._before_leap, _WHOLE_STATE)
        names: list[str] = []
        self._stepper.run(1, names.append)
        return names

    def undo_leap(self) -> None:
        mujoco.mj_setState(self.model, self.data, self._before_leap, _WHOLE_STATE)
        self._set_stride(1)

    def chassis(self, robot: str) -> MujocoChassis:
        return self._chassis[robot]

    def pose_of(self, body: str) -> Pose:
        if (qpos := self._qpos.get(body)) is None:
            return self.placement(body).planar
        return planar_pose(qpos.tolist())

    def placement(self, body: str) -> Pose3:
        if (qpos := self._qpos.get(body)) is not None:
            return free_pose(qpos.tolist())
        if mocap := self._mocaps.get(body):
            return free_pose(mocap[0].tolist() + mocap[1].tolist())
        if self.world.body(body).can_move:
            frame = self.data.body(body)
            return free_pose(frame.xpos.tolist() + frame.xquat.tolist())
        start = self.world.body(body).start
        return Pose3(start.position, start.orientation)

    def velocity(self, body: str) -> Twist:
        if not self.world.body(body).is_dynamic:
            return Twist()
        found, frame = np.empty(6), self.model.body(body).id
        mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_XBODY, frame, found, 0)
        about_x, about_y, about_z, x, y, z = found.tolist()
        return Twist((x, y, z), (about_x, about_y, about_z))

    def teleport(self, body: str, pose: Placed) -> None:
        x, y, z, w = pose.orientation
        self._qpos[body][:] = [*pose.position, w, x, y, z]
        own = self.model.body_rootid[self.model.dof_bodyid] == self.model.body(body).id
        self.data.qvel[own] = 0.0
        self.data.qacc_warmstart[own] = 0.0
        self._stepper.forget_floor()
        mujoco.mj_forward(self.model, self.data)

    def set_velocity(self, body: str, linear: Vector3) -> None:
        self.data.joint(body).qvel[:] = *linear, 0.0, 0.0, 0.0
        mujoco.mj_forward(self.model, self.data)

    def move(self, placed: Mapping[str, Placed]) -> None:
        for name, place in placed.items():
            position, turn = self._mocaps[name]
            x, y, z, w = place.orientation
            position[:], turn[:] = place.position, (w, x, y, z)
        if self.is_asleep:  # no step will bring their geoms along
            mujoco.mj_kinematics(self.model, self.data)

    def set_joint_target(self, body: str, position: float) -> None:
        self.data.actuator(f"{body}/drive").ctrl = position

    def joint_position(self, body: str) -> float:
        return float(self.data.joint(body).qpos[0])

    def set_belt_speed(self, body: str, speed: float) -> None:
        self._belts.run(body, speed)

    def cast_rays(
        self, mount: str | None, origin: Floats, directions: Floats, max_range: float
    ) -> Floats:
        placed, count = Pose() if mount is None else self.placement(mount), len(directions)
        own: Any = []
        if mount:
            own = bodies_of_geoms(self.model) == self.world.bodies.index(self.world.body(mount))
        groups, self.model.geom_group[own] = self.model.geom_group[own], _UNSEEN_GROUP
        turn, distances = rotation_matrix(placed.orientation), np.empty(count)
        mujoco.mj_multiRay(
            self.model,
            self.data,
            turn @ origin + placed.position,
            (directions @ turn.T).ravel(),
            _SOLIDS,
            True,
            -1,
            np.empty(count, dtype=np.int32),
            distances,
            None,
            count,
            max_range,
        )
        self.model.geom_group[own] = groups
        return np.where((distances < 0) | (distances > max_range), np.inf, distances)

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

    def _towed(self) -> list[str]:
        return [each.coupled[0] for each in self._chassis.values() if each.coupled]

    def _build(self, world: World) -> None:
        try:
            self.model = build_physics_model(world, self._config)
        except ValueError as error:
            reason = " ".join(str(error).split())
            raise InputError(f"the config gives a body that cannot be built: {reason}") from None
        self.close()
        self.world, self.data = world, mujoco.MjData(self.model)
        self._stride, self._before_leap = 1, np.empty(mujoco.mj_stateSize(self.model, _WHOLE_STATE))
        self._stepper = Stepper(self.model, self.data, world, self._config, list(self._chassis))
        for chassis in self._chassis.values():
            chassis.bind(self.model, self.data, world, self._stepper)
        self._mocaps = {b.name: _state_of(self.model, self.data, b) for b in world.movers}
        self._qpos = {
            body.name: self.data.joint(body.name).qpos
            for body in world.bodies_of(Kind.ROBOT, Kind.SHELF, Kind.PARCEL)
        }
        self._belts = Belts(self.model, self.data, world)
        self._anchors: FrictionAnchors | None = None
        if world.bodies_of(Kind.PARCEL):
            self._anchors = FrictionAnchors(self.model, self.data, world, self._config.shelf)
        mujoco.mj_forward(self.model, self.data)


def _state_of(model: Any, data: Any, of: Body) -> list[Floats]:
    """Views of all that says where a body is and how it moves."""
    body = model.body(of.name)
    if (mocap := body.mocapid[0]) >= 0:
        return [data.mocap_pos[mocap], data.mocap_quat[mocap]]
    joints = map(data.joint, np.flatnonzero(model.body_rootid[model.jnt_bodyid] == body.id))
    return [view for joint in joints for view in (joint.qpos, joint.qvel, joint.qacc_warmstart)]
