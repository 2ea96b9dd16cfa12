"""The little that differs between bare PhysX and Isaac Sim."""

import enum
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.geometry import Floats, Placed, Vector3
from kachaka_isaac_sim.physics.engine import Renderer
from kachaka_isaac_sim.scene.world import World

Table = NDArray[np.float32]

CONTACTS_PER_BODY = 64


class Column(enum.Enum):
    """A row for each robot, or for each other body that moves. SI units, in the world frame.

    A pose is x, y, z and a quaternion x, y, z, w. A velocity is that of the centre of mass,
    then the angular one. Wheels are left, right.
    """

    ROBOT_POSE = enum.auto()
    ROBOT_VELOCITY = enum.auto()
    WHEEL_ANGLE = enum.auto()
    WHEEL_SPEED = enum.auto()
    WHEEL_TARGET = enum.auto()
    BODY_POSE = enum.auto()
    BODY_VELOCITY = enum.auto()


class Contacts(NamedTuple):
    """The points of the last step. Each reporting body has a run of the other rows."""

    counts: Sequence[int]
    starts: Sequence[int]
    forces: Table  # (n, 1)
    normals: Table  # (n, 3)
    others: NDArray[np.uint64]  # (n,), for `path_of`


class Runtime(Protocol):
    def open(self, file: Path, robots: Sequence[str], bodies: Sequence[str]) -> None:
        """In place of any other stage. The paths set the rows; contacts have the robots' first."""

    def step(self) -> None: ...

    def nudge(self, seconds: float) -> None:
        """A step of another length."""

    def read(self, column: Column) -> Table:
        """Valid until the next call."""

    def write(self, column: Column, table: Table, rows: Sequence[int]) -> None:
        """`table` has all rows, but only `rows` are taken."""

    def cast_ray(self, origin: Sequence[float], direction: Sequence[float], reach: float) -> float:
        """Infinity for a miss; 0 from inside a primitive."""

    def last_scan(self, robot: int) -> Floats | None:
        """The distances of `rays.nominal_scan` for that row, if it casts them all at once."""

    def contacts(self) -> Contacts: ...

    def path_of(self, actor: int) -> str: ...

    def set_attribute(self, path: str, name: str, value: bool | float | Vector3) -> None:
        """One that the stage has. PhysX takes it up before the next step."""

    def edit(self, before: World, after: World) -> bool:
        """Change the open stage from one world to the other. False if it must be opened anew."""

    def show(self, world: World, placement: Callable[[str], Placed]) -> None:
        """After each step, for a window."""

    def asset_root(self) -> str | None:
        """The address of Isaac Sim's characters and scenes, if they can be reached."""

    def check_cameras(self) -> None: ...

    def renderer(self, world: World, config: Config) -> Renderer: ...

    def close(self) -> None: ...


def require_rows(found: Sequence[str], wanted: Sequence[str]) -> None:
    """A stage can open without an error and still lack a body, or hold them in another order."""
    if list(found) != list(wanted):
        raise KachakaSimError(f"PhysX built {list(found)} where the stage has {list(wanted)}")
