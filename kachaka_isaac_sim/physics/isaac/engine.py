"""The `Engine` protocol on the stage, whichever runtime steps it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Placed, Pose, Pose3
from kachaka_isaac_sim.physics.engine import Renderer
from kachaka_isaac_sim.physics.isaac.chassis import StageChassis
from kachaka_isaac_sim.physics.isaac.readings import Readings
from kachaka_isaac_sim.physics.isaac.runtime import Column, Runtime
from kachaka_isaac_sim.physics.isaac.stage.builder import write_stage
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.world import World

_OF_BODIES = (Column.BODY_POSE, Column.BODY_VELOCITY)


class StageEngine:
    world: World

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
        if world is not self.world:
            self._open(world)
            return
        for body in world.bodies_of(Kind.ROBOT, Kind.SHELF):
            self.teleport(body.name, body.pose)
        if world.movers:
            self.move({body.name: body.pose for body in world.movers})
        for chassis in self._chassis.values():
            chassis.set_wheel_speeds(0.0, 0.0)

    def rebuild(self, world: World) -> None:
        columns = [each for each in Column if self._readings.bodies or each not in _OF_BODIES]
        tables = [self._runtime.read(column).copy() for column in columns]
        angles, couplings = (
            self._readings.wheel_angles,
            [each.coupled for each in self._chassis.values()],
        )
        self._open(world)
        for column, table in zip(columns, tables, strict=True):
            self._runtime.write(column, table, range(len(table)))
        self._readings.wheel_angles = angles
        self._readings.renew(stepped=False)
        for chassis, coupled in zip(self._chassis.values(), couplings, strict=True):
            if coupled:
                chassis.couple(*coupled)

    def step(self) -> None:
        self._runtime.step()
        self._readings.renew(stepped=True)

    def chassis(self, robot: str) -> StageChassis:
        return self._chassis[robot]

    def pose_of(self, body: str) -> Pose:
        return self.placement(body).planar

    def placement(self, body: str) -> Pose3:
        readings = self._readings
        if body in readings.robots:
            row = readings.table(Column.ROBOT_POSE)[readings.robots[body]]
        else:
            row = readings.table(Column.BODY_POSE)[readings.bodies[body]]
        x, y, z, qx, qy, qz, qw = row.tolist()
        return Pose3((x, y, z), (qx, qy, qz, qw))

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

    def move(self, placed: Mapping[str, Placed]) -> None:
        rows = [self._readings.bodies[name] for name in placed]
        table = self._runtime.read(Column.BODY_POSE)
        table[rows] = [(*place.position, *place.orientation) for place in placed.values()]
        self._runtime.write(Column.BODY_POSE, table, rows)
        self._readings.forget(Column.BODY_POSE)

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

    def _open(self, world: World) -> None:
        self._renderer = None
        self._stages += 1
        file = Path(self._folder.name) / f"stage_{self._stages}.usdc"  # USD caches by file name
        people = world.bodies_of(Kind.PERSON)
        write_stage(file, world, self._config, self._runtime.characters() if people else ())
        self.world, self._readings = world, Readings(self._runtime, world)
        readings = self._readings
        robots, bodies = (
            [*map(readings.paths.frame, names)] for names in (readings.robots, readings.bodies)
        )
        self._runtime.open(file, robots, bodies)
        for chassis in self._chassis.values():
            chassis.bind(readings)
        readings.renew(stepped=False)
