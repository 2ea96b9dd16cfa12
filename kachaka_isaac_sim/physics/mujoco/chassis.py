"""One robot's hardware in MuJoCo."""

import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.physics.engine import ChassisState
from kachaka_isaac_sim.physics.mujoco.geoms import free_pose, planar_pose, wake_trees
from kachaka_isaac_sim.physics.mujoco.physics_model import LIDAR_GROUP, bodies_of_geoms, set_skids
from kachaka_isaac_sim.physics.mujoco.rays import cast_level_rays
from kachaka_isaac_sim.physics.mujoco.stepper import Stepper
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.models.bodies import pin_preload
from kachaka_isaac_sim.scene.models.parcels import is_off_the_floor
from kachaka_isaac_sim.scene.world import World

_WELD_ROTATION = slice(6, 10)  # of a weld's eq_data
_KEPT_FANS = 256  # sets of rays; a real LiDAR's count varies from scan to scan
_POLICIES = mujoco.mjtSleepPolicy


class MujocoChassis:
    def __init__(self, name: str, config: Config) -> None:
        self._name, self._config, self._step_range = name, config, config.cliff.range
        x, y, z = config.cliff.position
        self._step_sensors = np.array([(x, y, z), (x, -y, z)])
        self._fans: dict[int, tuple[Floats, Floats]] = {}

    def bind(self, model: Any, data: Any, world: World, stepper: Stepper) -> None:
        """Call before use, and again with each new model."""
        self._model, self._data, self._stepper, name = model, data, stepper, self._name
        self._world, self._has_sills = world, bool(world.sills(self._config))
        self._body: int = model.body(name).id
        self._weld: int | None = None
        self.coupled: tuple[str, bool] | None = None
        self._bodies = bodies_of_geoms(model)
        self._index = self._index_of(name)
        self._shelf_index: int | None = None

        # Views into the engine's arrays. Memoryviews, because they yield Python floats fastest.
        joint, motor = model.joint(name), model.actuator(f"{name}/left_wheel").id
        self._qpos = memoryview(data.qpos[joint.qposadr[0] :][:9])  # the free joint, two wheels
        self._qvel = memoryview(data.qvel[joint.dofadr[0] :][:8])
        self._targets = data.ctrl[motor : motor + 2]
        self._torques = memoryview(data.actuator_force[motor : motor + 2])
        self._parcels: dict[str, Sequence[float]] = {
            body.name: memoryview(data.joint(body.name).qpos)
            for body in world.bodies_of(Kind.PARCEL)
        }
        self._tree = int(model.body_treeid[self._body])
        self._frame = data.xpos[self._body], data.xmat[self._body].reshape(3, 3)
        is_seen = (model.geom_group == LIDAR_GROUP) & (model.geom_bodyid != self._body)
        self._geoms = (
            *(data.geom_xpos, data.geom_xmat, model.geom_size, model.geom_rbound, model.geom_type),
            np.flatnonzero(is_seen).astype(np.int32),
        )

    def _index_of(self, name: str) -> int:
        return int(self._bodies[self._model.body(name).geomadr[0]])

    def state(self) -> ChassisState:
        qpos, qvel = self._qpos.tolist(), self._qvel.tolist()
        pose = planar_pose(qpos)
        return ChassisState(
            pose,
            (qpos[4], qpos[5], qpos[6], qpos[3]),
            qvel[0] * math.cos(pose.yaw) + qvel[1] * math.sin(pose.yaw),
            qvel[3:6],
            qvel[:3],
            qpos[7:],
            qvel[6:],
            self._torques.tolist(),
        )

    def set_wheel_speeds(self, left: float, right: float) -> None:
        self._targets[0] = left
        self._targets[1] = right

    def steps_seen(self) -> tuple[bool, bool]:
        (origin, turn), model, data = self._frame, self._model, self._data
        down, reach, starts = -turn[:, 2], self._step_range, self._step_sensors @ turn.T + origin
        # A ray that hits nothing reads -1.
        left, right = (
            not 0 <= mujoco.mj_ray(model, data, start, down, None, True, self._body, None) <= reach
            for start in starts
        )
        if not (left or right):
            self._stepper.note_floor(self._name, ((starts[0] + starts[1]) / 2).tolist())
        return left, right

    def touching(self) -> Sequence[str]:
        pairs = self._bodies[self._data.contact.geom].tolist()
        own = {self._index, self._shelf_index}
        touched = {body for pair in pairs if not own.isdisjoint(pair) for body in pair}
        return sorted({*map(self._obstacle_name, touched - own - {-1})} - {""})

    def _obstacle_name(self, index: int) -> str:
        """Nothing for a sill, or a parcel that is carried."""
        body = self._world.bodies[index]
        if qpos := self._parcels.get(body.name):
            return "" if is_off_the_floor(body, free_pose(qpos), self._qpos[2]) else body.name
        return "" if self._world.is_sill(body, self._config) else body.whole

    def cast_rays(self, origin: Floats, directions: Floats, max_range: float) -> Floats:
        x, y, yaw = planar_pose(self._qpos)
        cos, sin = math.cos(yaw), math.sin(yaw)
        ahead, left, up = origin.tolist()
        start = x + cos * ahead - sin * left, y + sin * ahead + cos * left, self._qpos[2] + up
        return cast_level_rays(*self._geoms, self._fan(directions), (*start, yaw, float(max_range)))

    def _fan(self, directions: Floats) -> Floats:
        """The rays as the kernel takes them. It is kept for an array that cannot change."""
        if kept := self._fans.get(id(directions)):
            return kept[1]
        cos, sin = directions[:, 0], directions[:, 1]
        fan: Floats = np.column_stack((np.arctan2(sin, cos), cos, sin, np.arange(len(cos))))
        fan = fan[fan[:, 0].argsort()]
        if not directions.flags.writeable and len(self._fans) < _KEPT_FANS:
            self._fans[id(directions)] = directions, fan
        return fan

    def couple(self, shelf: str, flipped: bool) -> None:
        self._weld = self._model.equality(f"{self._name}/{shelf}").id
        self._model.eq_data[self._weld, _WELD_ROTATION] = (0, 0, 0, 1) if flipped else (1, 0, 0, 0)
        self._data.eq_active[self._weld] = True
        self._help_over_sills(shelf, on=True)
        self.coupled = shelf, flipped
        self._shelf_index = self._index_of(shelf)
        self._stepper.own(self._name, shelf)

    def release(self) -> None:
        if self._weld is not None:
            self._data.eq_active[self._weld] = False
        if self.coupled:
            self._help_over_sills(self.coupled[0], on=False)
            self._stepper.own(None, self.coupled[0])
        self._weld = self._shelf_index = self.coupled = None

    def fall_asleep(self) -> bool:
        self._model.tree_sleep_policy[self._tree] = _POLICIES.mjSLEEP_ALLOWED
        is_asleep = bool(self._data.tree_asleep[self._tree] >= 0)
        self._stepper.set_resting(self._name, is_asleep)
        return is_asleep

    def wake(self) -> None:
        model, data = self._model, self._data
        model.tree_sleep_policy[self._tree] = _POLICIES.mjSLEEP_NEVER
        self._stepper.set_resting(self._name, False)
        if data.tree_asleep[self._tree] >= 0:
            wake_trees(model, data, self._tree)

    def _help_over_sills(self, shelf: str, on: bool) -> None:
        if self._has_sills:
            model = self._model
            set_skids(model, shelf, on)
            slide = model.jnt_qposadr[model.body(f"{self._name}/pin").jntadr[0]]
            model.qpos_spring[slide] = on * pin_preload(self._world.body(shelf))
