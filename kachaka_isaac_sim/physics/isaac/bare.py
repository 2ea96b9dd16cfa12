"""The `Runtime` on ovphysx, NVIDIA's PhysX library, which needs neither Kit nor a GPU."""

import contextlib
import functools
import importlib.metadata
import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import ovphysx
import ovstage
from ovphysx.types import GlobalConfigKey, LogLevel, TensorType

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.geometry import Floats, Placed, Vector3
from kachaka_isaac_sim.physics.isaac.runtime import (
    CONTACTS_PER_BODY,
    Column,
    Contacts,
    Table,
    require_rows,
)
from kachaka_isaac_sim.scene.world import World

_ROBOT_COLUMNS = {
    Column.ROBOT_POSE: TensorType.ARTICULATION_ROOT_POSE,
    Column.ROBOT_VELOCITY: TensorType.ARTICULATION_ROOT_VELOCITY,
    Column.WHEEL_ANGLE: TensorType.ARTICULATION_DOF_POSITION,
    Column.WHEEL_SPEED: TensorType.ARTICULATION_DOF_VELOCITY,
    Column.WHEEL_TARGET: TensorType.ARTICULATION_DOF_VELOCITY_TARGET,
}
_BODY_COLUMNS = {
    Column.BODY_POSE: TensorType.RIGID_BODY_POSE,
    Column.BODY_VELOCITY: TensorType.RIGID_BODY_VELOCITY,
}


@functools.cache
def _start_library() -> None:
    ovphysx.set_global_config(GlobalConfigKey.CPU_ONLY, True)
    ovphysx.set_global_config(GlobalConfigKey.NUM_THREADS, 0)  # workers make so few bodies slower
    ovphysx.enable_default_log_output(False)  # it writes to standard output
    ovphysx.enable_python_logging(__name__, min_severity=LogLevel.ERROR)
    schemas = importlib.metadata.distribution("physx-usd-schemas")
    folders = [
        schemas.locate_file(f"physx_usd_schemas/{module}/resources")
        for module in ("PhysxSchema", "OmniUsdPhysicsDeformableSchema")
    ]
    ovstage.population.register_usd_schemas([*map(str, (*folders, ovphysx.newton_schema_root()))])


class BarePhysx:
    """Uses the bindings and the rays that ovphysx 0.7 calls deprecated, hence the exact pin.

    What replaces the bindings is over ten times slower, and nothing replaces the rays.
    """

    def __init__(self, config: Config) -> None:
        warnings.filterwarnings("ignore", "ovphysx .* deprecated")
        _start_library()
        self._period = config.clock.physics_period
        self._opened = contextlib.ExitStack()

    def open(self, file: Path, robots: Sequence[str], bodies: Sequence[str]) -> None:
        self.close()
        self._stage, self._ordinal = ovstage.Stage("kachaka"), 1
        self._opened.callback(self._stage.destroy)
        self._physx = physx = ovphysx.PhysX()
        self._opened.callback(physx.destroy)
        everything = ovstage.PopulationDomain.ALL  # the default leaves the physics out
        ovstage.population.open_usd(self._stage, str(file), ordinal=1, domains=everything)
        self._stage.advance_write_floor(ordinal=1).wait()
        physx.wait_task(physx.attach_ovstage(self._stage, read_ordinal=1))
        self._opened.callback(lambda: physx.wait_task(physx.detach_ovstage()))
        physx.warmup()

        self._bindings: dict[Column, tuple[Any, Table]] = {}
        for columns, paths in ((_ROBOT_COLUMNS, robots), (_BODY_COLUMNS, bodies)):
            for column, kind in columns.items() if paths else ():
                binding = physx.create_tensor_binding(prim_paths=list(paths), tensor_type=kind)
                self._opened.enter_context(binding)
                require_rows(binding.prim_paths, paths)
                self._bindings[column] = binding, np.zeros(binding.shape, np.float32)
        if robots:
            self._bind_contacts([*robots, *bodies])

    def step(self) -> None:
        self._physx.step_sync(self._period)

    def nudge(self, seconds: float) -> None:
        self._physx.step_sync(seconds)

    def read(self, column: Column) -> Table:
        binding, table = self._bindings[column]
        binding.read(table)
        return table

    def write(self, column: Column, table: Table, rows: Sequence[int]) -> None:
        self._bindings[column][0].write(table, indices=np.array(rows, np.int32))

    def cast_ray(self, origin: Sequence[float], direction: Sequence[float], reach: float) -> float:
        hits = self._physx.raycast(origin, direction, reach, both_sides=True)
        return hits[0]["distance"] if hits else math.inf

    def last_scan(self, robot: int) -> Floats | None:
        return None

    def contacts(self) -> Contacts:
        self._contacts.read_raw_contact_data(*self._contact_buffers)
        forces, _, normals, _, runs, actors = self._contact_buffers
        counts, starts = runs.T.tolist()
        return Contacts(counts, starts, forces, normals, actors[:, 1])

    def path_of(self, actor: int) -> str:
        return str(self._contacts.get_other_actor_paths_from_ids(np.array([actor], np.uint64))[0])

    def set_attribute(self, path: str, name: str, value: bool | float | Vector3) -> None:
        values = np.array([value], bool if isinstance(value, bool) else np.float32)
        stage, self._ordinal = self._stage, self._ordinal + 1
        with contextlib.ExitStack() as held:
            names = ovstage.PathDictionary(stage)
            held.callback(names.destroy)
            paths = names.create_path_list_from_strings([path])
            held.callback(names.destroy_path_list, paths)
            query = stage.query_from_path_list(paths)
            held.callback(lambda: stage.release_query(query).wait())
            stage.write_attribute(query, name, self._ordinal, values, is_array=False).wait()
        stage.advance_write_floor(ordinal=self._ordinal).wait()
        self._physx.wait_task(self._physx.update_from_ovstage(self._ordinal, self._ordinal))

    def edit(self, before: World, after: World) -> bool:
        """An addition to a running stage can cost ovphysx its articulations."""
        return False

    def show(self, world: World, placement: Callable[[str], Placed]) -> None:
        """It has no window."""

    def asset_root(self) -> str | None:
        return None

    def check_cameras(self) -> NoReturn:
        raise UnavailableError(
            "--engine physx has no cameras, as PhysX alone draws nothing; use mujoco or isaac"
        )

    def renderer(self, world: World, config: Config) -> NoReturn:
        self.check_cameras()

    def close(self) -> None:
        self._opened.close()

    def _bind_contacts(self, paths: list[str]) -> None:
        most = CONTACTS_PER_BODY * len(paths)
        self._contacts = self._physx.create_contact_binding(paths, max_contact_data_count=most)
        self._opened.enter_context(self._contacts)
        require_rows(self._contacts.sensor_paths, paths)
        self._contact_buffers: list[Any] = [
            *(np.zeros((most, width), np.float32) for width in (1, 3, 3, 1)),
            np.zeros((len(paths), 2), np.int32),
            np.zeros((most, 2), np.uint64),
        ]
