"""Writes a run as MCAP, in the message types that Foxglove draws without further setup."""

import json
import math
from collections.abc import Mapping
from typing import IO, Any

from foxglove_schemas_protobuf.FrameTransforms_pb2 import FrameTransforms
from foxglove_schemas_protobuf.LaserScan_pb2 import LaserScan
from foxglove_schemas_protobuf.Log_pb2 import Log
from foxglove_schemas_protobuf.SceneUpdate_pb2 import SceneUpdate
from google.protobuf.message import Message
from mcap.writer import Writer
from mcap_protobuf.schema import register_schema

from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.geometry import Placed, Pose, Pose3, quaternion_from_rpy
from kachaka_isaac_sim.hardware import Scan
from kachaka_isaac_sim.scene.body import Body, Kind, Part
from kachaka_isaac_sim.scene.models.materials import material_named
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.sim.story import Remark, commentary

_EVERY = 3  # control periods
_WALL_OPACITY = 0.3
_NUMBER, _NUMBERS = {"type": "number"}, {"type": "array", "items": {"type": "number"}}
_STATE_KEYS = {
    **dict.fromkeys(("time", "collisions", "battery", "queued"), _NUMBER),
    **dict.fromkeys(("pose", "velocity", "errors"), _NUMBERS),
    **dict.fromkeys(("docked_shelf", "command"), {"type": "string"}),  # noqa: RUF024
    "charging": {"type": "boolean"},
}


class Recording:
    def __init__(self, file: IO[bytes], simulation: Simulation) -> None:
        self._simulation, self._writer = simulation, Writer(file)
        self._writer.start(library="kachaka-sim")
        self._channels: dict[str, int] = {}
        self._world: World | None = None
        self._scans: dict[str, Scan] = {}
        self._written_tick = -_EVERY
        for robot in simulation.robots:
            robot.rest.watchers.add(self)
        commentary(simulation).listen(self._write_remark)
        simulation.advanced.listen(self._follow)
        self._follow(None)

    def finish(self) -> None:
        self._simulation.advanced.unlisten(self._follow)
        if self._written_tick < self._simulation.clock.tick:
            self._write_instant()
        self._writer.finish()

    def _follow(self, _: None) -> None:
        """A scan is written in its own period, with the poses, or it would be drawn askew."""
        robots = self._simulation.robots
        scanned = [
            each for each in robots if each.base.lidar.scan.value is not self._scans.get(each.name)
        ]
        if scanned or self._simulation.clock.tick >= self._written_tick + _EVERY:
            self._write_instant()
        for robot in scanned:
            self._scans[robot.name] = scan = robot.base.lidar.scan.value
            self._write(f"/{robot.name}/scan", self._scan(robot.name, scan))

    def _write_instant(self) -> None:
        simulation = self._simulation
        self._written_tick = simulation.clock.tick
        self._write("/tf", self._transforms(simulation.placements()))
        if simulation.engine.world is not self._world:
            self._world = simulation.engine.world
            self._write("/scene", self._scene(self._world))
        for robot in simulation.robots:
            state = simulation.ground_truth(robot)
            self._write(f"/{robot.name}/state", {key: state[key] for key in _STATE_KEYS})

    def _write_remark(self, remark: Remark) -> None:
        line = Log(timestamp=self._stamp(), level=Log.INFO, message=remark.text, name=remark.robot)
        self._write("/log", line)

    def _write(self, topic: str, message: Message | dict[str, Any]) -> None:
        writer, now = self._writer, self._nanoseconds()
        if topic not in self._channels:
            if isinstance(message, Message):
                schema, encoding = register_schema(writer, type(message)), "protobuf"
            else:
                text = json.dumps({"type": "object", "properties": _STATE_KEYS}).encode()
                schema, encoding = (
                    writer.register_schema("kachaka_sim.State", "jsonschema", text),
                    "json",
                )
            self._channels[topic] = writer.register_channel(topic, encoding, schema)
        data = (
            message.SerializeToString()
            if isinstance(message, Message)
            else json.dumps(message).encode()
        )
        writer.add_message(self._channels[topic], now, data, now)

    def _transforms(self, placed: Mapping[str, Placed]) -> Any:
        transforms = [
            {
                "timestamp": self._stamp(),
                "parent_frame_id": frames.MAP,
                "child_frame_id": name,
                "translation": _xyz(place.position),
                "rotation": _xyz(place.orientation),
            }
            for name, place in placed.items()
        ]
        return FrameTransforms(transforms=transforms)

    def _scan(self, robot: str, scan: Scan) -> Any:
        lidar = self._simulation.config.lidar
        mount = Pose3(lidar.position, Pose(yaw=lidar.yaw).orientation)
        return LaserScan(
            timestamp=self._stamp(),
            frame_id=robot,
            pose={"position": _xyz(mount.position), "orientation": _xyz(mount.orientation)},
            start_angle=-math.pi,
            end_angle=math.pi,
            ranges=[distance or math.nan for distance in scan.ranges.tolist()],
        )

    def _scene(self, world: World) -> Any:
        floor = Body(
            "/floor",
            Kind.FURNITURE,
            Pose(),
            tuple(world.floor_slabs(self._simulation.config.drop.depth)),
        )
        scene = SceneUpdate(deletions=[{"timestamp": self._stamp(), "type": "ALL"}])
        for body in (floor, *(body for body in world.bodies if body.kind is not Kind.CEILING)):
            frame = body.name if body.can_move else frames.MAP
            entity = scene.entities.add(
                timestamp=self._stamp(), frame_id=frame, id=body.name, frame_locked=True
            )
            for part in body.parts:
                if part.drawn:
                    _add_part(entity, body, part)
        return scene

    def _nanoseconds(self) -> int:
        return round(self._simulation.clock.time * 1e9)

    def _stamp(self) -> dict[str, int]:
        return dict(zip(("seconds", "nanos"), divmod(self._nanoseconds(), 10**9), strict=True))


def _add_part(entity: Any, body: Body, part: Part) -> None:
    (x, y, z), (roll, pitch, yaw) = part.centre, part.rpy
    x, y, yaw = (Pose() if body.can_move else body.pose).compose(Pose(x, y, yaw))
    red, green, blue = (channel / 255 for channel in material_named(part.material).colour)
    shapes = {"box": entity.cubes, "cylinder": entity.cylinders, "capsule": entity.cylinders}
    shape = shapes.get(part.shape, entity.spheres).add(
        pose={
            "position": _xyz((x, y, z)),
            "orientation": _xyz(quaternion_from_rpy(roll, pitch, yaw)),
        },
        size=_xyz(part.size),
        color={
            "r": red,
            "g": green,
            "b": blue,
            "a": _WALL_OPACITY if body.kind is Kind.WALL else 1,
        },
    )
    if part.shape in ("cylinder", "capsule"):
        shape.bottom_scale = shape.top_scale = 1.0


def _xyz(values: tuple[float, ...]) -> dict[str, float]:
    return dict(zip("xyzw", values, strict=False))
