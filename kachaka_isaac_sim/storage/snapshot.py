"""A snapshot: a folder with the JSON of a robot's replies about its map, layout and pose."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message
from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.config.values import name_problem
from kachaka_isaac_sim.config.yaml_file import read_text
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.storage import fields
from kachaka_isaac_sim.world.layout import Location, LocationType, Shelf
from kachaka_isaac_sim.world.map_image import decode_cells
from kachaka_isaac_sim.world.turned_map import DrawnMap

Reply = TypeVar("Reply", bound=Message)

MAP, LOCATIONS, SHELVES, POSE = "pngMap.json", "locations.json", "shelves.json", "pose.json"
_MAX_MAP_BYTES = 32_000_000
_MAX_BYTES = 2_000_000


class Snapshot(NamedTuple):
    map: DrawnMap
    locations: list[Location]
    shelves: list[Shelf]
    pose: Pose | None


def write_snapshot(folder: Path, replies: Mapping[str, Message]) -> None:
    """`replies` go by their files' names. No file is replaced until all are written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".kachaka-") as drafts:
            for name, reply in replies.items():
                text = json_format.MessageToJson(reply, ensure_ascii=False)
                Path(drafts, name).write_text(text + os.linesep, encoding="utf-8")
            for name in replies:
                Path(drafts, name).replace(folder / name)
    except OSError as error:
        raise InputError(f"{folder}: cannot write there ({error.strerror})") from None


def read_snapshot(folder: Path) -> Snapshot:
    if not (folder / MAP).exists():
        raise InputError(f"{folder}: it has no {MAP}; make a snapshot with kachaka-sim snapshot")
    drawn = _map(folder / MAP)
    locations, shelves = _locations(folder / LOCATIONS), _shelves(folder / SHELVES)
    seen: set[str] = set()
    ids = {LOCATIONS: [each.id for each in locations], SHELVES: [each.id for each in shelves]}
    for name in ids:
        for index, entry in enumerate(ids[name]):
            where = f"{folder / name}: {Path(name).stem}[{index}]"
            if problem := name_problem(entry, slashes=False):
                raise InputError(f"{where}.id {problem}")
            if entry in seen:
                raise InputError(f"{where}: the id {entry!r} is used twice")
            seen.add(entry)
    reply = _read(folder / POSE, pb2.GetRobotPoseResponse())
    pose = _pose(reply.pose, f"{folder / POSE}: pose") if reply.HasField("pose") else None
    return Snapshot(drawn, locations, shelves, pose)


def _read(file: Path, reply: Reply, most: int = _MAX_BYTES) -> Reply:
    """A missing file is an empty reply. Protobuf takes both snake_case and camelCase."""
    if not file.exists():
        return reply
    try:
        values = json.loads(read_text(file, most))
        if not isinstance(values, dict):
            raise InputError(f"{file}: it should hold one object, the robot's whole reply")
        return json_format.ParseDict(values, reply)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except (json_format.ParseError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{file}: {' '.join(str(error).split())[:500]}") from None


def _pose(message: pb2.Pose, where: str) -> Pose:
    pose = Pose(message.x, message.y, message.theta)
    if not all(abs(value) <= fields.FARTHEST for value in pose):
        raise InputError(f"{where}: each number must lie within ±{fields.FARTHEST}")
    return pose


def _map(file: Path) -> DrawnMap:
    message = _read(file, pb2.GetPngMapResponse(), _MAX_MAP_BYTES).map
    if not fields.FINEST <= message.resolution <= fields.COARSEST:
        raise InputError(
            f"{file}: map.resolution must be from {fields.FINEST} to {fields.COARSEST}"
        )
    try:
        cells = decode_cells(message.data)
    except InputError as error:
        raise InputError(f"{file}: map.data: {error}") from None
    if (message.width or message.height) and cells.shape != (message.height, message.width):
        size = f"{cells.shape[1]} × {cells.shape[0]}"
        raise InputError(f"{file}: map.width and map.height differ from the picture's, {size}")
    corner = _pose(message.origin, f"{file}: map.origin")
    return DrawnMap.at(
        message.name or file.resolve().parent.name, cells, message.resolution, corner
    )


def _locations(file: Path) -> list[Location]:
    reply = _read(file, pb2.GetLocationsResponse())
    if len(reply.locations) > fields.MOST_LOCATIONS:
        raise InputError(f"{file}: it has more than {fields.MOST_LOCATIONS} locations")
    known = {int(kind): kind for kind in LocationType}
    return [
        Location(
            each.id,
            each.name or each.id,
            _pose(each.pose, f"{file}: locations[{index}].pose"),
            known.get(each.type, LocationType.PLAIN),
            is_default=each.id == reply.default_location_id,
            undock_aligning_to_wall=each.undock_shelf_aligning_to_wall,
            undock_avoiding_obstacles=each.undock_shelf_avoiding_obstacles,
        )
        for index, each in enumerate(reply.locations)
    ]


def _shelves(file: Path) -> list[Shelf]:
    reply = _read(file, pb2.GetShelvesResponse())
    if len(reply.shelves) > fields.MOST_SHELVES:
        raise InputError(f"{file}: it has more than {fields.MOST_SHELVES} shelves")
    return [
        Shelf(
            each.id,
            each.name or each.id,
            _pose(each.pose, f"{file}: shelves[{index}].pose"),
            each.home_location_id or f"{each.id}_home",
            (each.size.width, each.size.depth, each.size.height),
            each.appearance,
            each.speed_mode,
            tuple(spoken.name for spoken in each.recognizable_names),
        )
        for index, each in enumerate(reply.shelves)
    ]
