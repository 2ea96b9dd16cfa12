"""Takes MuJoCo's steps in compiled code, and returns to Python only for a robot that has news."""

import itertools
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import llvmlite.binding
import mujoco
import numba
import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.compiled import compiled
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Floats, Rect
from kachaka_isaac_sim.scene.world import World

Ints = NDArray[np.int32]

# The columns of a robot's row. Its step sensors are over floor while the point between them is
# in the safe circle, and the robot is neither high nor tilted.
_QPOS, _TREE, _AHEAD, _IS_RESTING, _HAS_NEWS, _SAFE_X, _SAFE_Y, _RADIUS, _HIGHEST, _MOST_TILT = (
    range(10)
)
_NOBODY, _FLOOR = -1, -2  # in place of the robot that a geom belongs to
_WORLD_BODY = 0  # which holds the floor
_SLACK = 0.01  # m

(_LIBRARY,) = (
    path
    for pattern in ("libmujoco.*", "mujoco.dll")
    for path in Path(mujoco.__file__).parent.glob(pattern)
)
llvmlite.binding.load_library_permanently(str(_LIBRARY))
_OF_ADDRESSES = numba.void(numba.intp, numba.intp)
_step1: Any = numba.types.ExternalFunction("mj_step1", _OF_ADDRESSES)
_step2: Any = numba.types.ExternalFunction("mj_step2", _OF_ADDRESSES)


class Stepper:
    def __init__(
        self, model: Any, data: Any, world: World, config: Config, robots: Sequence[str]
    ) -> None:
        self._model, self._data, self._world, self._names = model, data, world, list(robots)
        self._owners = np.where(model.geom_bodyid == _WORLD_BODY, _FLOOR, _NOBODY).astype(np.int32)
        self._table = np.zeros((len(robots), _MOST_TILT + 1))
        self._rows = {name: row for row, name in enumerate(robots)}
        # The sensor counts the contacts, which always start MuJoCo's arena. So a view stays good.
        self._contacts = np.empty((0, 2), np.int32)
        self._arguments = (
            *(model._address, data._address, data.sensordata, self._owners),
            *(data.qpos, data.tree_asleep, self._table),
        )
        ahead, self._aside, z = config.cliff.position
        self._rise = (config.cliff.range - z) / 2  # m that a sensor may rise, by height and by tilt
        self._most_tilt = self._rise / math.hypot(ahead, self._aside)
        self._holes = {
            level: [*level.drops, *(Rect(*x.shape(x.outside).bounds) for x in level.lifts)]
            for level in world.levels
        }
        for name, row in self._rows.items():
            tree = model.body_treeid[model.body(name).id]
            self._table[row, :_IS_RESTING] = model.joint(name).qposadr[0], tree, ahead
            self.own(name, name)

    def run(self, count: int, on_news: Callable[[str], None] | None) -> None:
        while count:
            steps, has_news = _run(count, self._contacts, *self._arguments)
            count -= steps
            if has_news and not len(self._contacts) and self._data.ncon > 1:
                some = self._data.contact.geom
                room = self._data.narena // some.strides[0]
                self._contacts = np.lib.stride_tricks.as_strided(some, (room, 2))
            if has_news and on_news:
                for name in itertools.compress(self._names, self._table[:, _HAS_NEWS].tolist()):
                    on_news(name)

    def own(self, robot: str | None, body: str) -> None:
        """From now on, what touches that body is news of that robot."""
        geoms = self._model.geom_bodyid == self._model.body(body).id
        self._owners[geoms] = _NOBODY if robot is None else self._rows[robot]

    def set_resting(self, robot: str, is_resting: bool) -> None:
        self._table[self._rows[robot], _IS_RESTING] = is_resting

    def note_floor(self, robot: str, between_sensors: Sequence[float]) -> None:
        """Its step sensors have just seen floor. Far from any hole, they will go on doing so."""
        x, y, z = between_sensors
        level = self._world.level_at(z)
        x_min, y_min, x_max, y_max = level.floor
        rooms = [x - x_min, x_max - x, y - y_min, y_max - y]
        rooms += (
            max(h.x_min - x, x - h.x_max, h.y_min - y, y - h.y_max) for h in self._holes[level]
        )
        radius, highest = min(rooms) - abs(self._aside) - _SLACK, level.elevation + self._rise
        self._table[self._rows[robot], _SAFE_X:] = x, y, radius, highest, self._most_tilt

    def forget_floor(self) -> None:
        """A robot may have been put on another level."""
        self._table[:, _RADIUS] = 0.0


@compiled()
def _mark_touching(contacts: Ints, count: int, owners: Ints, robots: Floats) -> None:
    """All of them, if the view of the contacts has not been made yet."""
    robots[:, _HAS_NEWS] = count > len(contacts)
    for index in range(min(count, len(contacts))):
        one, other = owners[contacts[index, 0]], owners[contacts[index, 1]]
        if one != other and min(one, other) != _FLOOR:
            for owner in (one, other):
                if owner >= 0:
                    robots[owner, _HAS_NEWS] = True


@compiled()
def _has_left(robot: Floats, qpos: Floats) -> bool:
    """Whether its step sensors are no longer sure to see floor."""
    x, y, z, w, i, j, k = qpos[int(robot[_QPOS]) : int(robot[_QPOS]) + 7]
    x += robot[_AHEAD] * (1 - 2 * k * k) - robot[_SAFE_X]
    y += robot[_AHEAD] * 2 * w * k - robot[_SAFE_Y]
    is_level = z < robot[_HIGHEST] and 2 * math.sqrt(i * i + j * j) < robot[_MOST_TILT]
    return bool(math.sqrt(x * x + y * y) >= robot[_RADIUS] or not is_level)


@compiled("(i8, i4[:, :], intp, intp, f8[::1], i4[::1], f8[::1], i4[::1], f8[:, ::1])")
def _run(
    count: int,
    contacts: Ints,
    model: int,
    data: int,
    sensors: Floats,
    owners: Ints,
    qpos: Floats,
    asleep: Ints,
    robots: Floats,
) -> tuple[int, bool]:
    """Up to the first step after which there is news. Returns how many it took, and if there is."""
    for step in range(count):
        # The halves run in this order so that rays see the poses after the step.
        _step2(model, data)
        _mark_touching(contacts, int(sensors[0]), owners, robots)
        _step1(model, data)
        has_news = False
        for robot in robots:
            if asleep[int(robot[_TREE])] < 0 if robot[_IS_RESTING] else _has_left(robot, qpos):
                robot[_HAS_NEWS] = True
            has_news |= robot[_HAS_NEWS] > 0
        if has_news:
            return step + 1, True
    return count, False
