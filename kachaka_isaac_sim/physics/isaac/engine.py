"""The `Engine` protocol on the stage, whichever runtime steps it."""

import math
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import (
    Floats,
    Placed,
    Pose,
    Pose3,
    Vector3,
    rotation_matrix,
    wrap_angle,
)
from kachaka_isaac_sim.physics.engine import Renderer, Twist, kept_bodies
from kachaka_isaac_sim.physics.isaac.chassis import StageChassis
from kachaka_isaac_sim.physics.isaac.paths import BELT_VELOCITY, DRIVES
from kachaka_isaac_sim.physics.isaac.rays import cast_through, colliding_parts
from kachaka_isaac_sim.physics.isaac.readings import Readings
from kachaka_isaac_sim.physics.isaac.runtime import Column, Runtime
from kachaka_isaac_sim.physics.isaac.stage.builder import write_stage
from kachaka_isaac_sim.scene.body import Belt, Joint, Kind, mass_properties
from kachaka_isaac_sim.scene.world import World

_OF_BODIES = (Column.BODY_POSE, Column.BODY_VELOCITY)


class StageEngine:
    world: World
    is_asleep = False

    def __init__(self, runtime: Runtime, world: World, config: Config) -> None:
        self._runtime, self._config = runtime, config
        self._chassis = {
            robot.name: StageChassis(robot, config) for robot in world.bodies_of(Kind.ROBOT)
        }
        self._folder = tempfile.TemporaryDirectory(prefix="kachaka-stage-")
        self._stages = 0
        self._renderer: Renderer | None = None
        self._open(world)

    def load(self, world: World) -> None:
        if world is not self.world and not self._edit(world):
            self._open(world)
            return
        for body in world.bodies:
            if body.is_dynamic:
                self.teleport(body.name, body.start)
            if isinstance(body.motion, Joint):
                self.set_joint_target(body.name, 0.0)
            elif isinstance(body.motion, Belt):
                self.set_belt_speed(body.name, body.motion.speed)
        if world.movers:
            self.move({body.name: body.start for body in world.movers})
        for chassis in self._chassis.values():
            chassis.set_wheel_speeds(0.0, 0.0)

    def rebuild(self, world: World) -> None:
        if self._edit(world):
            return
        before, targets, kept = self._readings, self._targets, kept_bodies(self.world, world)
        columns = [each for each in Column if before.bodies or each not in _OF_BODIES]
        tables = {column: self._runtime.read(column).copy() for column in columns}
        couplings = [each.coupled for each in self._chassis.values()]
        self._open(world)
        after = self._readings
        for column, table in tables.items():
            old, new = (
                each.bodies if column in _OF_BODIES else each.robots for each in (before, after)
            )
            # PhysX refuses a velocity for a scripted body.
            having = [b for b in kept if b.is_dynamic or column is not Column.BODY_VELOCITY]
            if names := [body.name for body in having if body.name in new]:
                rows, fresh = [new[name] for name in names], self._runtime.read(column)
                fresh[rows] = table[[old[name] for name in names]]
                self._runtime.write(column, fresh, rows)
        for name, row in after.robots.items():
            after.wheel_angles[row] = before.wheel_angles[before.robots[name]]
        after.renew(stepped=False)
        for body in kept:
            if body.name in targets:
                is_belt = isinstance(body.motion, Belt)
                (self.set_belt_speed if is_belt else self.set_joint_target)(
                    body.name, targets[body.name]
                )
        for chassis, coupled in zip(self._chassis.values(), couplings, strict=True):
            if coupled and coupled[0] in after.bodies:
                chassis.couple(*coupled)

    def step(self, count: int = 1, on_news: Callable[[str], None] | None = None) -> None:
        for _ in range(count):
            self._runtime.step()
            self._readings.renew(stepped=True)
            self._runtime.show(self.world, self.placement)
            if on_news:
                for name in self._chassis:
                    on_news(name)

    def chassis(self, robot: str) -> StageChassis:
        return self._chassis[robot]

    def pose_of(self, body: str) -> Pose:
        return self.placement(body).planar

    def placement(self, body: str) -> Pose3:
        return self._readings.placement(body)

    def velocity(self, body: str) -> Twist:
        readings, described = self._readings, self.world.body(body)
        if not described.is_dynamic:
            return Twist()
        if body in readings.robots:
            row = readings.table(Column.ROBOT_VELOCITY)[readings.robots[body]]
        else:
            row = readings.table(Column.BODY_VELOCITY)[readings.bodies[body]]
        to_centre = (
            rotation_matrix(self.placement(body).orientation) @ mass_properties(described, 1.0)[0]
        )
        x, y, z = (row[:3] - np.cross(row[3:], to_centre)).tolist()
        about_x, about_y, about_z = row[3:].tolist()
        return Twist((x, y, z), (about_x, about_y, about_z))

    def teleport(self, body: str, pose: Placed) -> None:
        readings, placed = self._readings, (*pose.position, *pose.orientation)
        if body in readings.robots:
            readings.set_row(Column.ROBOT_POSE, readings.robots[body], placed)
            for column in (Column.ROBOT_VELOCITY, Column.WHEEL_SPEED):
                readings.set_row(column, readings.robots[body], 0.0)
        else:
            readings.set_row(Column.BODY_POSE, readings.bodies[body], placed)
            readings.set_row(Column.BODY_VELOCITY, readings.bodies[body], 0.0)
        readings.renew(stepped=False)

    def set_velocity(self, body: str, linear: Vector3) -> None:
        readings = self._readings
        readings.set_row(Column.BODY_VELOCITY, readings.bodies[body], (*linear, 0.0, 0.0, 0.0))
        readings.forget(Column.BODY_VELOCITY)

    def move(self, placed: Mapping[str, Placed]) -> None:
        rows = [self._readings.bodies[name] for name in placed]
        table = self._runtime.read(Column.BODY_POSE)
        table[rows] = [(*place.position, *place.orientation) for place in placed.values()]
        self._runtime.write(Column.BODY_POSE, table, rows)
        self._readings.forget(Column.BODY_POSE)

    def set_joint_target(self, body: str, position: float) -> None:
        drive, scale = DRIVES[self._joint_of(body).type]
        if self._targets.get(body) != position:  # a change to the stage is slow
            self._targets[body], name = position, f"drive:{drive}:physics:targetPosition"
            self._runtime.set_attribute(self._readings.paths.joint(body), name, position * scale)

    def joint_position(self, body: str) -> float:
        joint, start, now = self._joint_of(body), self.world.body(body).start, self.placement(body)
        axis, frame = (
            np.array(joint.axis) / math.hypot(*joint.axis),
            rotation_matrix(start.orientation),
        )
        if joint.type == "slide":
            return float(np.subtract(now.position, start.position) @ frame @ axis)
        turn = frame.T @ rotation_matrix(now.orientation)
        twice_sine = (turn - turn.T)[(2, 0, 1), (1, 2, 0)] @ axis
        middle = sum(joint.limits) / 2
        return middle + wrap_angle(math.atan2(twice_sine, turn.trace() - 1) - middle)

    def set_belt_speed(self, body: str, speed: float) -> None:
        belt = self.world.body(body).motion
        assert isinstance(belt, Belt)
        if self._targets.get(body, belt.speed) != speed:
            self._targets[body], path = speed, self._readings.paths.frame(body)
            self._runtime.set_attribute(path, BELT_VELOCITY, (speed, 0.0, 0.0))

    def cast_rays(
        self, mount: str | None, origin: Floats, directions: Floats, max_range: float
    ) -> Floats:
        self._readings.update_for_rays()
        placed: Placed = Pose() if mount is None else self.placement(mount)
        world = self.world
        own = (
            [] if mount is None else colliding_parts(world.body(mount), self._config, world.is_flat)
        )
        return cast_through(self._runtime, placed, own, origin, directions, max_range)

    def check_cameras(self) -> None:
        self._runtime.check_cameras()

    def renderer(self) -> Renderer:
        if self._renderer is None:
            self._renderer = self._runtime.renderer(self.world, self._config)
        return self._renderer

    def close(self) -> None:
        self._renderer = None
        self._runtime.close()
        self._folder.cleanup()

    def _joint_of(self, body: str) -> Joint:
        joint = self.world.body(body).motion
        if not isinstance(joint, Joint):
            raise KeyError(f"{body} is on no joint")
        return joint

    def _edit(self, world: World) -> bool:
        if edited := self._runtime.edit(self.world, world):
            self.world = world
            self._readings.adopt(world, self._config)
            self._readings.renew(stepped=False)
        return edited

    def _open(self, world: World) -> None:
        self._renderer = None
        self._targets: dict[str, float] = {}  # of the joints and belts that were given one
        self._stages += 1
        file = Path(self._folder.name) / f"stage_{self._stages}.usdc"  # USD caches by file name
        wanted = self._config.people.characters if world.bodies_of(Kind.PERSON) else ()
        root = self._runtime.asset_root() if wanted else None
        write_stage(file, world, self._config, [f"{root}/{path}" for path in wanted if root])
        self.world, self._readings = world, Readings(self._runtime, world, self._config)
        readings = self._readings
        robots, bodies = (
            [*map(readings.paths.frame, names)] for names in (readings.robots, readings.bodies)
        )
        self._runtime.open(file, robots, bodies)
        for chassis in self._chassis.values():
            chassis.bind(readings)
        readings.renew(stepped=False)
