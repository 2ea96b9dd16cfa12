"""A snapshot: a folder with the JSON of a robot's replies about its map, layout and pose."""

import dataclasses
import itertools
import json
import logging
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.values import name_problem
from kachaka_isaac_sim.config.yaml_file import read_text
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files import fields
from kachaka_isaac_sim.scene.map_world import build_site_world
from kachaka_isaac_sim.scene.maps.editing import is_in_a_wall
from kachaka_isaac_sim.scene.maps.image import decode_cells
from kachaka_isaac_sim.scene.maps.occupancy import DrawnMap
from kachaka_isaac_sim.scene.maps.open_floor import OpenFloor
from kachaka_isaac_sim.scene.models import bodies
from kachaka_isaac_sim.scene.outlines import overlap
from kachaka_isaac_sim.scene.site import (
    Location,
    LocationType,
    Shelf,
    Site,
    charger_location,
    home_of,
)
from kachaka_isaac_sim.scene.world import World, placement_problem

Reply = TypeVar("Reply", bound=Message)

MAP, LOCATIONS, SHELVES, POSE = "pngMap.json", "locations.json", "shelves.json", "pose.json"
_MAX_MAP_BYTES = 32_000_000
_MAX_BYTES = 2_000_000

_log = logging.getLogger(__name__)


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
        found = error.doc[error.pos : error.pos + 12].strip()
        where = (
            f"at {found!r}" if found else "at the end" if error.doc.strip() else "as it is empty"
        )
        raise InputError(
            f"{file}, line {error.lineno}: not valid JSON: {error.msg}, {where}"
        ) from None
    except Exception as error:  # protobuf raises anything, even SystemError for an odd key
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
    try:
        name = message.name or file.resolve().parent.name
        return DrawnMap.at(name, cells, message.resolution, corner)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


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


def load_snapshot(folder: Path, config: Config) -> World:
    snapshot = read_snapshot(folder)
    occupancy, locations, spawn = snapshot.map.upright, snapshot.locations, snapshot.pose
    known = {location.id for location in locations}
    locations += [home_of(shelf) for shelf in snapshot.shelves if shelf.home_id not in known]
    shelves = _standing_shelves(snapshot, folder / SHELVES, config)
    try:
        if not any(location.type is LocationType.CHARGER for location in locations):
            floor = OpenFloor(occupancy, config)
            spawn = spawn or floor.spawn()
            taken = [spawn, *(each.pose for each in shelves), *(each.pose for each in locations)]
            locations.append(charger_location(floor.charger(taken), 2 if "home" in known else 1))
        site = Site("site", occupancy, tuple(locations), tuple(shelves), snapshot.map.turned)
        world = build_site_world(site, config, bodies.robots_at(config, [Pose()]))
    except InputError as error:
        names_a_shelf = {shelf.id for shelf in shelves} & set(str(error).split())
        raise InputError(f"{folder / (SHELVES if names_a_shelf else MAP)}: {error}") from None

    *others, _ = world.bodies
    robot, docked = (
        bodies.robots_at(config, [at])[0] for at in (spawn or Pose(), site.charger.pose)
    )
    if spawn and (problem := placement_problem(robot, world, others)):
        _log.warning(
            "warning: %s: the robot %s, so it starts on the charger", folder / POSE, problem
        )
        spawn = None
    return dataclasses.replace(world, bodies=(*others, robot if spawn else docked))


def _standing_shelves(snapshot: Snapshot, file: Path, config: Config) -> list[Shelf]:
    """A robot remembers where it last saw each shelf, so two may claim one place."""
    homes = {location.id: location.pose for location in snapshot.locations}
    occupancy, standing = snapshot.map.upright, list(snapshot.shelves)
    for pair in itertools.combinations(range(len(standing)), 2):
        if overlap(*(bodies.shelf_body(config.shelf, "", standing[index].pose) for index in pair)):
            stays, leaves = sorted(
                pair,
                key=lambda index: standing[index].pose.distance_to(homes[standing[index].home_id]),
            )
            shelf, other = standing[leaves], standing[stays]
            _log.warning("warning: %s: %s is in %s, so it starts at home", file, shelf.id, other.id)
            standing[leaves] = dataclasses.replace(shelf, pose=homes[shelf.home_id])
    for index, shelf in enumerate(standing):
        x, y, _ = shelf.pose
        if is_in_a_wall(occupancy, shelf.pose) or not occupancy.extent.contains(x, y):
            problem = "in a wall" if occupancy.extent.contains(x, y) else "off the map"
            raise InputError(
                f"{file}: shelves[{index}]: {shelf.id} at ({x:g}, {y:g}) is {problem}; move it"
            )
    return standing
