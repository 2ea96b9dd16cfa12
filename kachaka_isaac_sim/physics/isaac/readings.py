"""What the runtime reports after a step, read once for all robots."""

import math
from collections.abc import Sequence

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Floats, Pose3
from kachaka_isaac_sim.physics.isaac.paths import ROOT, SCENE, StagePaths
from kachaka_isaac_sim.physics.isaac.runtime import Column, Contacts, Runtime
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.world import World

_INSTANT = 1e-4  # s
_UPRIGHT = math.cos(math.radians(45))  # a normal's z above which a contact bears weight


class Readings:
    def __init__(self, runtime: Runtime, world: World, config: Config) -> None:
        self.runtime = runtime
        self.adopt(world, config)
        self.robots = {body.name: row for row, body in enumerate(world.bodies_of(Kind.ROBOT))}
        others = (body for body in world.bodies if body.can_move and body.kind is not Kind.ROBOT)
        self.bodies = {body.name: row for row, body in enumerate(others)}
        self.parcels = {body.name: body for body in world.bodies_of(Kind.PARCEL)}
        self._tables: dict[Column, Floats] = {}
        self._contacts: Contacts | None = None
        self._rays_lag = False
        self.wheel_angles = np.zeros((len(self.robots), 2))

    def adopt(self, world: World, config: Config) -> None:
        """One with the same moving bodies, in the same order."""
        self.paths, self._world, self.sills = StagePaths(world), world, world.sills(config)
        self._names: dict[int, str] = {}

    def renew(self, stepped: bool) -> None:
        """Call whenever anything has moved. Contacts are known only after a step."""
        self._tables.clear()
        self._rays_lag = not stepped
        self._contacts = self.runtime.contacts() if stepped else None
        # PhysX wraps a wheel's angle, but the odometry counts every turn.
        turned = self.table(Column.WHEEL_ANGLE) - self.wheel_angles
        self.wheel_angles += (turned + math.pi) % math.tau - math.pi

    def update_for_rays(self) -> None:
        """Until the next step, PhysX's rays would find a teleported robot where it was."""
        if self._rays_lag:
            self._rays_lag = False
            self.runtime.nudge(_INSTANT)

    def table(self, column: Column) -> Floats:
        if column not in self._tables:
            self._tables[column] = self.runtime.read(column).astype(np.float64)
        return self._tables[column]

    def placement(self, body: str) -> Pose3:
        if body in self.robots:
            x, y, z, qx, qy, qz, qw = self.table(Column.ROBOT_POSE)[self.robots[body]].tolist()
        elif body in self.bodies:
            x, y, z, qx, qy, qz, qw = self.table(Column.BODY_POSE)[self.bodies[body]].tolist()
        else:
            start = self._world.body(body).start
            return Pose3(start.position, start.orientation)
        return Pose3((x, y, z), (qx, qy, qz, qw))

    def forget(self, column: Column) -> None:
        self._tables.pop(column, None)

    def set_row(self, column: Column, row: int, values: Sequence[float] | float) -> None:
        table = self.runtime.read(column)
        table[row] = values
        self.runtime.write(column, table, [row])

    def pressing_on(self, body: str) -> set[str]:
        """The names of what pushes on a robot or a shelf from the side."""
        if self._contacts is None:
            return set()
        counts, starts, forces, normals, others = self._contacts
        row = self.robots[body] if body in self.robots else len(self.robots) + self.bodies[body]
        run = slice(starts[row], starts[row] + counts[row])
        sideways = (forces[run, 0] != 0) & (np.abs(normals[run, 2]) < _UPRIGHT)
        return {self._name_of(actor) for actor in others[run][sideways].tolist()} - {""}

    def _name_of(self, actor: int) -> str:
        """Nothing for the floor. A part of a user's scene goes by its path."""
        if actor not in self._names:
            path = self.runtime.path_of(actor)
            if (index := self.paths.body_index(path)) >= 0:
                self._names[actor] = self._world.bodies[index].whole
            else:
                self._names[actor] = path.removeprefix(f"{ROOT}/") if path.startswith(SCENE) else ""
        return self._names[actor]
