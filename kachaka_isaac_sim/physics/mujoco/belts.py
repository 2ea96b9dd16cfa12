"""Runs the surfaces of belts, and keeps what lies on a running one from falling asleep."""

from typing import Any

import mujoco
import numpy as np

from kachaka_isaac_sim.geometry import rotation_matrix
from kachaka_isaac_sim.physics.mujoco.geoms import wake_trees
from kachaka_isaac_sim.scene.body import Belt, Kind
from kachaka_isaac_sim.scene.world import World

_PERIOD = 0.06  # s between looks; a body needs ten steps of rest to fall asleep
_NEVER = int(mujoco.mjtSleepPolicy.mjSLEEP_NEVER)


class Belts:
    def __init__(self, model: Any, data: Any, world: World) -> None:
        self._model, self._data = model, data
        self._belts = {b.name: b.motion for b in world.bodies if isinstance(b.motion, Belt)}
        ids = {name: model.body(name).id for name in self._belts}
        self._geoms = {name: np.flatnonzero(model.geom_bodyid == ids[name]) for name in ids}
        self._ways = {  # the body's x axis, in the frame of each of its geoms
            name: [rotation_matrix((x, y, z, w))[0] for w, x, y, z in model.geom_quat[geoms]]
            for name, geoms in self._geoms.items()
        }
        free = world.bodies_of(Kind.PARCEL, Kind.SHELF) if self._belts else []
        self._free = np.array([model.body(body.name).id for body in free], dtype=int)
        self._trees = model.body_treeid[self._free]
        self._policies = model.tree_sleep_policy[self._trees].copy()
        self.reset()

    def reset(self) -> None:
        self.speeds: dict[str, float] = {}
        self.has_changed = False  # since the last look at what lies on them
        self._is_live = np.zeros(self._model.ngeom, dtype=bool)
        for name, belt in self._belts.items():
            self.run(name, belt.speed)

    def run(self, body: str, speed: float) -> None:
        if self.speeds.get(body) != speed:
            self.speeds[body], geoms = speed, self._geoms[body]
            self._model.geom_surfacevel[geoms, :3] = np.multiply(speed, self._ways[body])
            self._is_live[geoms] = bool(speed) or self._belts[body].telescopic
            self._due, self.has_changed = 0.0, bool(len(self._free))

    def update(self) -> None:
        """Call before each step. MuJoCo would let a body sleep that something holds on a belt."""
        model, data = self._model, self._data
        if data.time < self._due or not len(self._free):
            return
        self.has_changed = False
        self._due, live = data.time + _PERIOD, np.flatnonzero(self._is_live)
        offsets = data.xpos[self._free] - data.geom_xpos[live, np.newaxis]
        within = np.abs(offsets @ data.geom_xmat[live].reshape(-1, 3, 3))[..., :2]
        is_over = (within <= model.geom_size[live, np.newaxis, :2]).all(axis=2).any(axis=0)
        model.tree_sleep_policy[self._trees] = np.where(is_over, _NEVER, self._policies)
        if len(woken := self._trees[is_over & (data.tree_asleep[self._trees] >= 0)]):
            wake_trees(model, data, woken)
