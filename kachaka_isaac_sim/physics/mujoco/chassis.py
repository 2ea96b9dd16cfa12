"""One robot's hardware in MuJoCo."""

import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.physics.engine import ChassisState
from kachaka_isaac_sim.physics.mujoco.geoms import free_pose, planar_pose
from kachaka_isaac_sim.physics.mujoco.physics_model import LIDAR_GROUP, SIDES, set_skids
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.models.bodies import pin_preload
from kachaka_isaac_sim.scene.models.parcels import is_off_the_floor
from kachaka_isaac_sim.scene.world import World

_RAY_GROUPS = (np.arange(6) == LIDAR_GROUP).astype(np.uint8)
_WELD_ROTATION = slice(6, 10)  # of a weld's eq_data
_WORLD_BODY = 0  # which holds the floor


class MujocoChassis:
    def __init__(self, name: str, config: Config) -> None:
        self._name, self._config, self._step_range = name, config, config.cliff.range
        self._ray_start, self._ray_turn = np.empty(3), np.eye(3)

    def bind(self, model: Any, data: Any, world: World) -> None:
        """Call before use, and again with each new model."""
        self._model, self._data, name = model, data, self._name
        self._world, self._has_sills = world, bool(world.sills(self._config))
        self._body: int = model.body(name).id
        self._weld: int | None = None
        self.coupled: tuple[str, bool] | None = None
        self._shelf_body: int | None = None

        # Views into the engine's arrays. Memoryviews, because they yield Python floats fastest.
        joint, motor = model.joint(name), model.actuator(f"{name}/left_wheel").id
        self._qpos = memoryview(data.qpos[joint.qposadr[0] :][:9])  # the free joint, two wheels
        self._qvel = memoryview(data.qvel[joint.dofadr[0] :][:8])
        self._targets = data.ctrl[motor : motor + 2]
        self._torques = memoryview(data.actuator_force[motor : motor + 2])
        self._sensors: Sequence[float] = memoryview(data.sensordata)
        self._parcels: dict[int, tuple[Body, Sequence[float]]] = {
            model.body(body.name).id: (body, memoryview(data.joint(body.name).qpos))
            for body in world.bodies_of(Kind.PARCEL)
        }
        self._left_step, self._right_step = (self._sensor(f"{name}/{side}_step") for side in SIDES)
        self._hull_contacts = self._shelf_contacts = self._sensor(f"{name}/contacts")

    def _sensor(self, name: str) -> int:
        return int(self._model.sensor(name).adr[0])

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
        sensors, reach = self._sensors, self._step_range
        # A ray that hits nothing reads -1.
        return (
            not 0 <= sensors[self._left_step] <= reach,
            not 0 <= sensors[self._right_step] <= reach,
        )

    def touching(self) -> Sequence[str]:
        if not (self._sensors[self._hull_contacts] or self._sensors[self._shelf_contacts]):
            return ()
        own = {self._body, self._shelf_body}
        touched = {
            body
            for pair in self._model.geom_bodyid[self._data.contact.geom].tolist()
            if not own.isdisjoint(pair)
            for body in pair
        }
        return sorted({*map(self._obstacle_name, touched - own - {_WORLD_BODY})} - {""})

    def _obstacle_name(self, body_id: int) -> str:
        """Nothing for a sill, or a parcel that is carried."""
        if parcel := self._parcels.get(body_id):
            body, qpos = parcel
            return "" if is_off_the_floor(body, free_pose(qpos), self._qpos[2]) else body.name
        body = self._world.body(self._model.body(body_id).name)
        return "" if self._world.is_sill(body, self._config) else body.whole

    def cast_rays(self, origin: Floats, directions: Floats, max_range: float) -> Floats:
        x, y, yaw = planar_pose(self._qpos)
        cos, sin = math.cos(yaw), math.sin(yaw)
        ahead, left, up = origin.tolist()
        start, turn, count = self._ray_start, self._ray_turn, len(directions)
        start[:] = x + cos * ahead - sin * left, y + sin * ahead + cos * left, self._qpos[2] + up
        turn[0, 0] = turn[1, 1] = cos
        turn[0, 1], turn[1, 0] = sin, -sin
        distances = np.empty(count)
        mujoco.mj_multiRay(
            self._model,
            self._data,
            start,
            directions.dot(turn).ravel(),
            _RAY_GROUPS,
            True,
            self._body,
            np.empty(count, dtype=np.int32),
            distances,
            None,
            count,
            max_range,
        )
        np.putmask(distances, (distances < 0) | (distances > max_range), np.inf)
        return distances

    def couple(self, shelf: str, flipped: bool) -> None:
        self._weld = self._model.equality(f"{self._name}/{shelf}").id
        self._model.eq_data[self._weld, _WELD_ROTATION] = (0, 0, 0, 1) if flipped else (1, 0, 0, 0)
        self._data.eq_active[self._weld] = True
        self._help_over_sills(shelf, on=True)
        self.coupled = shelf, flipped
        self._shelf_body = self._model.body(shelf).id
        self._shelf_contacts = self._sensor(f"{shelf}/contacts")

    def release(self) -> None:
        if self._weld is not None:
            self._data.eq_active[self._weld] = False
        if self.coupled:
            self._help_over_sills(self.coupled[0], on=False)
        self._weld = self._shelf_body = self.coupled = None
        self._shelf_contacts = self._hull_contacts

    def _help_over_sills(self, shelf: str, on: bool) -> None:
        if self._has_sills:
            model = self._model
            set_skids(model, shelf, on)
            slide = model.jnt_qposadr[model.body(f"{self._name}/pin").jntadr[0]]
            model.qpos_spring[slide] = on * pin_preload(self._world.body(shelf))
