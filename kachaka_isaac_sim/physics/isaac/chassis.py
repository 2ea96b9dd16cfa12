"""One robot's hardware on the stage."""

import math
from collections.abc import Sequence

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Floats, Pose, clamp, rotation_matrix, yaw_of
from kachaka_isaac_sim.physics.engine import ChassisState
from kachaka_isaac_sim.physics.isaac.rays import nominal_scan, way_out
from kachaka_isaac_sim.physics.isaac.readings import Readings
from kachaka_isaac_sim.physics.isaac.runtime import Column
from kachaka_isaac_sim.scene.body import Body, mass_properties
from kachaka_isaac_sim.scene.models.parcels import is_off_the_floor

_ENABLED = "physics:jointEnabled"
_CASTERS = 4  # of a shelf
_DOWN = np.array([[0.0, 0.0, -1.0]])
_LEVEL = math.cos(0.002)  # a batched scan tilts with the robot: by at most 2 cm in 10 m
_PROBES = 8
_SAME = 0.001  # m

_Rays = Sequence[tuple[list[float], list[float]]]  # the start and the direction of each


class StageChassis:
    def __init__(self, body: Body, config: Config) -> None:
        self._name, self._body, self._drive = body.name, config.body, config.drive
        self._mass_centre = mass_properties(body, config.body.mass)[0]
        x, y, z = config.cliff.position
        inside = float(way_out(config.body, np.array([x, y, z]), _DOWN)[0])
        self._step_sensors = np.array([(x, y, z - inside), (x, -y, z - inside)])
        self._step_range = config.cliff.range - inside
        self._scan_directions = nominal_scan(config)[1]

    def bind(self, readings: Readings) -> None:
        """Call before use, and again with each new stage."""
        self._readings, self._runtime = readings, readings.runtime
        self._row = readings.robots[self._name]
        self._joint = self._shelf = ""
        self.coupled: tuple[str, bool] | None = None

    def state(self) -> ChassisState:
        x, y, _, qx, qy, qz, qw = self._own(Column.ROBOT_POSE).tolist()
        yaw, to_world = yaw_of(qx, qy, qz, qw), rotation_matrix((qx, qy, qz, qw))
        at_centre, spin = self._own(Column.ROBOT_VELOCITY).reshape(2, 3)
        velocity = (at_centre - np.cross(spin, to_world @ self._mass_centre)).tolist()
        # PhysX reports no drive's own torque, so it comes from the law that the drive follows.
        lag = self._own(Column.WHEEL_TARGET) - self._own(Column.WHEEL_SPEED)
        return ChassisState(
            Pose(x, y, yaw),
            (qx, qy, qz, qw),
            velocity[0] * math.cos(yaw) + velocity[1] * math.sin(yaw),
            (spin @ to_world).tolist(),
            velocity,
            self._readings.wheel_angles[self._row].tolist(),
            self._own(Column.WHEEL_SPEED).tolist(),
            [clamp(self._drive.speed_gain * each, self._drive.max_torque) for each in lag.tolist()],
        )

    def set_wheel_speeds(self, left: float, right: float) -> None:
        self._readings.set_row(Column.WHEEL_TARGET, self._row, (left, right))

    def steps_seen(self) -> tuple[bool, bool]:
        pose = self._own(Column.ROBOT_POSE)
        to_world = rotation_matrix(pose[3:].tolist())
        down, cast = (-to_world[:, 2]).tolist(), self._runtime.cast_ray
        left, right = (self._step_sensors @ to_world.T + pose[:3]).tolist()
        return (
            math.isinf(cast(left, down, self._step_range)),
            math.isinf(cast(right, down, self._step_range)),
        )

    def touching(self) -> Sequence[str]:
        touched = self._readings.pressing_on(self._name)
        if self._shelf:
            touched |= self._readings.pressing_on(self._shelf)
        return sorted(filter(self._is_obstacle, touched - {self._name, self._shelf}))

    def cast_rays(self, origin: Floats, directions: Floats, max_range: float) -> Floats:
        self._readings.update_for_rays()
        pose = self._own(Column.ROBOT_POSE)
        yaw = yaw_of(*pose[3:].tolist())
        level = rotation_matrix((0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)))
        # Each starts where it leaves the hull as that truly stands, which may be tilted.
        into_hull = level.T @ rotation_matrix(pose[3:].tolist())
        inside = way_out(self._body, origin @ into_hull, directions @ into_hull)
        starts = (origin + directions * inside[:, np.newaxis]) @ level.T + pose[:3]
        rays = list(zip(starts.tolist(), (directions @ level.T).tolist(), strict=True))
        is_usual = into_hull[2, 2] > _LEVEL and np.array_equal(directions, self._scan_directions)
        outside = self._batched(rays, max_range) if is_usual else None
        distances = inside + (self._one_by_one(rays, max_range) if outside is None else outside)
        return np.where(distances > max_range, np.inf, distances)

    def _one_by_one(self, rays: _Rays, reach: float) -> Floats:
        cast = self._runtime.cast_ray
        return np.array([cast(start, direction, reach) for start, direction in rays])

    def _batched(self, rays: _Rays, reach: float) -> Floats | None:
        """A few single rays must bear it out, as it may stem from before a move or a teleport."""
        if (distances := self._runtime.last_scan(self._row)) is None:
            return None
        probes = slice(None, None, math.ceil(len(rays) / _PROBES))
        expected = self._one_by_one(rays[probes], reach)
        agrees = np.allclose(distances[probes], expected, atol=_SAME)
        return distances if agrees and np.isfinite(expected).any() else None

    def couple(self, shelf: str, flipped: bool) -> None:
        self._joint, self._shelf = self._readings.paths.pin_joint(self._name, shelf, flipped), shelf
        self._runtime.set_attribute(self._joint, _ENABLED, True)
        self._enable_skids(True)
        self.coupled = shelf, flipped

    def fall_asleep(self) -> bool:
        """Asleep, it would report no contacts."""
        return False

    def wake(self) -> None:
        """It never sleeps."""

    def release(self) -> None:
        if self._joint:
            self._runtime.set_attribute(self._joint, _ENABLED, False)
            self._enable_skids(False)
        self._joint = self._shelf = ""
        self.coupled = None

    def _enable_skids(self, on: bool) -> None:
        for caster in range(_CASTERS if self._readings.sills else 0):
            path = self._readings.paths.skid(self._shelf, caster)
            self._runtime.set_attribute(path, "physics:collisionEnabled", on)

    def _is_obstacle(self, name: str) -> bool:
        if parcel := self._readings.parcels.get(name):
            floor = self._own(Column.ROBOT_POSE)[2]
            return not is_off_the_floor(parcel, self._readings.placement(name), floor)
        return name not in self._readings.sills

    def _own(self, column: Column) -> Floats:
        row: Floats = self._readings.table(column)[self._row]
        return row
