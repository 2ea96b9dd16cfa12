"""The `Runtime` inside Isaac Sim."""

import functools
import logging
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from isaacsim.core.experimental.utils import app as app_utils
from isaacsim.core.experimental.utils import stage as stage_utils
from isaacsim.core.rendering_manager import RenderingManager, ViewportManager
from isaacsim.core.simulation_manager import SimulationManager
from isaacsim.sensors.experimental.physics import Raycast, RaycastSensor
from isaacsim.simulation_app import SimulationApp
from isaacsim.storage.native import get_assets_root_path
from omni.physics.tensors.api import (
    ArticulationView,
    RigidBodyView,
    RigidContactView,
    SimulationView,
    create_simulation_view,
)
from omni.physx.bindings._physx import PhysXSceneQuery
from omni.physx.scripts.ifaces import (
    get_physx_scene_query_interface,
    get_physx_simulation_interface,
)

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.geometry import Floats, Placed, Vector3
from kachaka_isaac_sim.physics.isaac.paths import OVERVIEW_CAMERA
from kachaka_isaac_sim.physics.isaac.rays import nominal_scan
from kachaka_isaac_sim.physics.isaac.rtx import RtxRenderer
from kachaka_isaac_sim.physics.isaac.runtime import (
    CONTACTS_PER_BODY,
    Column,
    Contacts,
    Table,
    require_rows,
)
from kachaka_isaac_sim.physics.isaac.stage.cameras import CameraStage
from kachaka_isaac_sim.physics.isaac.stage.edits import edit_stage
from kachaka_isaac_sim.scene.world import World

_log = logging.getLogger(__name__)

_WINDOW_RATE = 20  # redraws in a simulated second


class Kit:
    """Poses come from PhysX's views, as USD's own caches keep what was authored."""

    def __init__(self, app: SimulationApp, config: Config, window: bool) -> None:
        self._app, self._config, self._window = app, config, window
        self._steps_a_redraw = max(config.clock.physics_rate // _WINDOW_RATE, 1)
        self._steps = 0
        self._stage: Any = None
        self._queries: PhysXSceneQuery = get_physx_scene_query_interface()
        self._readers: dict[Column, Callable[[], Table]] = {}
        self._writers: dict[Column, Callable[[Table, Any], None]] = {}
        self._renderer: RtxRenderer | None = None
        self._cameras: CameraStage | None = None
        self._lidars: list[RaycastSensor] = []

    def open(self, file: Path, robots: Sequence[str], bodies: Sequence[str]) -> None:
        self.close()
        opened, self._stage = stage_utils.open_stage(str(file))
        if not opened:
            raise KachakaSimError(f"Isaac Sim could not open the stage {file}")
        while stage_utils.is_stage_loading():
            self._app.update()
        self._app.reset_render_settings()  # opening a stage forgets those of the launch
        self._lidars = [self._add_lidar(robot) for robot in robots]
        # The stage has the rate. From a `dt`, Isaac Sim would round it down: 210 Hz to 209.
        SimulationManager.setup_simulation(device="cpu")
        # From here only `step` moves anything: `RenderingManager.render` holds the physics.
        app_utils.play(commit=True)
        SimulationManager.initialize_physics()
        views: SimulationView = create_simulation_view(
            "numpy", stage_utils.get_stage_id(self._stage)
        )
        views.set_subspace_roots("/")
        self._views = views  # the other views live only as long as this one
        if bodies:
            self._bind_bodies(views.create_rigid_body_view(list(bodies)), bodies)
        if robots:
            self._bind_robots(views.create_articulation_view(list(robots)), robots)
            reporting = [*robots, *bodies]
            self._contacts: RigidContactView = views.create_rigid_contact_view(
                reporting, max_contact_data_count=CONTACTS_PER_BODY * len(reporting)
            )
            require_rows(self._contacts.sensor_paths, reporting)
            if self._window:
                ViewportManager.set_camera(OVERVIEW_CAMERA)

    def step(self) -> None:
        SimulationManager.step(steps=1)

    def nudge(self, seconds: float) -> None:
        get_physx_simulation_interface().simulate(seconds, SimulationManager.get_simulation_time())
        get_physx_simulation_interface().fetch_results()

    def read(self, column: Column) -> Table:
        return self._readers[column]()

    def write(self, column: Column, table: Table, rows: Sequence[int]) -> None:
        self._writers[column](table, np.array(rows, np.uint32))

    def cast_ray(self, origin: Sequence[float], direction: Sequence[float], reach: float) -> float:
        start: Any = tuple(origin)  # Kit takes a tuple for its own kind of vector
        way: Any = tuple(direction)
        found = self._queries.raycast_closest(start, way, reach, bothSides=True)
        return float(found["distance"]) if found["hit"] else math.inf

    def last_scan(self, robot: int) -> Floats | None:
        reading: Any = self._lidars[robot].get_sensor_reading()
        if not reading.is_valid:
            return None
        depths = np.asarray(reading.depths, np.float64)
        return np.where(depths < np.float32(self._config.lidar.range_max), depths, np.inf)

    def contacts(self) -> Contacts:
        period = self._config.clock.physics_period
        forces, _, normals, _, counts, starts, others = self._contacts.get_raw_contact_data(period)
        return Contacts(counts.tolist(), starts.tolist(), forces, normals, others)

    def path_of(self, actor: int) -> str:
        return str(self._contacts.get_other_actor_paths_from_ids(np.array([actor], np.uint64))[0])

    def set_attribute(self, path: str, name: str, value: bool | float | Vector3) -> None:
        self._stage.GetPrimAtPath(path).GetAttribute(name).Set(value)
        get_physx_simulation_interface().flush_changes()

    def edit(self, before: World, after: World) -> bool:
        if not edit_stage(self._stage, before, after, self._config):
            return False
        get_physx_simulation_interface().flush_changes()
        if self._cameras:
            self._cameras.adopt(after)
        if self._renderer:
            self._renderer.invalidate()
        return True

    def show(self, world: World, placement: Callable[[str], Placed]) -> None:
        self._steps += 1
        if not self._window or self._steps % self._steps_a_redraw:
            return
        cameras = self._camera_stage(world)
        if cameras.show({name: placement(name) for name in cameras.movable}) and self._renderer:
            self._renderer.invalidate()
        RenderingManager.render()
        if not self._app.is_running() or app_utils.is_stopped():
            _log.info("Isaac Sim's window was closed, or its timeline stopped")
            raise SystemExit(0)

    def asset_root(self) -> str | None:
        return _asset_root()

    def check_cameras(self) -> None:
        """Isaac Sim does not start without RTX."""

    def renderer(self, world: World, config: Config) -> RtxRenderer:
        self._renderer = RtxRenderer(self._camera_stage(world))
        return self._renderer

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
        for lidar in self._lidars:
            lidar.reset()
        self._renderer, self._cameras, self._lidars = None, None, []
        app_utils.stop(commit=True)

    def _camera_stage(self, world: World) -> CameraStage:
        self._cameras = self._cameras or CameraStage(self._stage, world, self._config)
        return self._cameras

    def _add_lidar(self, robot: str) -> RaycastSensor:
        """It casts its rays in native code, with each step."""
        starts, directions = nominal_scan(self._config)
        rays = Raycast(
            f"{robot}/lidar",
            ray_origins=starts,
            ray_directions=directions,
            min_range=0.0,
            max_range=self._config.lidar.range_max,
        )
        return RaycastSensor(rays)

    def _bind_robots(self, view: ArticulationView, paths: Sequence[str]) -> None:
        require_rows(view.prim_paths, paths)
        self._readers |= {
            Column.ROBOT_POSE: view.get_root_transforms,
            Column.ROBOT_VELOCITY: view.get_root_velocities,
            Column.WHEEL_ANGLE: view.get_dof_positions,
            Column.WHEEL_SPEED: view.get_dof_velocities,
            Column.WHEEL_TARGET: view.get_dof_velocity_targets,
        }
        self._writers |= {
            Column.ROBOT_POSE: view.set_root_transforms,
            Column.ROBOT_VELOCITY: view.set_root_velocities,
            Column.WHEEL_ANGLE: view.set_dof_positions,
            Column.WHEEL_SPEED: view.set_dof_velocities,
            Column.WHEEL_TARGET: view.set_dof_velocity_targets,
        }

    def _bind_bodies(self, view: RigidBodyView, paths: Sequence[str]) -> None:
        require_rows(view.prim_paths, paths)
        self._readers |= {
            Column.BODY_POSE: view.get_transforms,
            Column.BODY_VELOCITY: view.get_velocities,
        }
        self._writers |= {
            Column.BODY_POSE: view.set_transforms,
            Column.BODY_VELOCITY: view.set_velocities,
        }


@functools.cache
def _asset_root() -> str | None:
    try:
        return str(get_assets_root_path())
    except RuntimeError:
        _log.info("Isaac Sim's asset server does not answer, so people are mannequins")
        return None
