"""Map bundles: the JSON file of ExportMap and ImportMap, and the folder that keeps them."""

import base64
import binascii
import codecs
import collections
import dataclasses
import json
import logging
import os
import tempfile
import threading
import uuid
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from kachaka_isaac_sim.config.values import NonNegative, Section, require
from kachaka_isaac_sim.errors import InputError, KachakaSimError, TooLargeError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files.fields import (
    MOST_LOCATIONS,
    MOST_SHELVES,
    Id,
    Name,
    Number,
    Resolution,
    Triple,
)
from kachaka_isaac_sim.scene.maps.image import decode_cells, encode_png
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap
from kachaka_isaac_sim.scene.site import Location, LocationType, Shelf, Site

FORMAT = "kachaka-sim-map"
VERSION = 1
_MOST_VALUES = 50_000
_Code = Annotated[int, Field(ge=0, le=1000)]

MAX_MAPS = 200

_log = logging.getLogger(__name__)


class ForeignBundleError(KachakaSimError):
    """The data does not even claim to be a bundle."""


class _Location(Section):
    id: Id
    name: Name
    pose: Triple
    type: LocationType
    is_default: bool = False
    undock_aligning_to_wall: bool = False
    undock_avoiding_obstacles: bool = False


class _Shelf(Section):
    id: Id
    name: Name
    pose: Triple
    home_id: Id
    size: tuple[NonNegative, NonNegative, NonNegative]
    appearance: _Code = Shelf.appearance
    speed_mode: _Code = Shelf.speed_mode
    spoken_names: tuple[Name, ...] = ()


class _Bundle(Section):
    format: Literal["kachaka-sim-map"]
    version: Literal[1]
    name: Name
    resolution: Resolution
    origin: tuple[Number, Number]
    locations: Annotated[tuple[_Location, ...], Field(max_length=MOST_LOCATIONS, fail_fast=True)]
    shelves: Annotated[tuple[_Shelf, ...], Field(max_length=MOST_SHELVES, fail_fast=True)]
    png: str  # base64

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ids = [each.id for each in self.locations]
        counts = collections.Counter(ids + [shelf.id for shelf in self.shelves])
        for name, count in counts.items():
            require(count == 1, f"the id {name!r} is used twice")
        for shelf in self.shelves:
            require(shelf.home_id in ids, f"the home of {shelf.id} is not among the locations")
        chargers = [each for each in self.locations if each.type is LocationType.CHARGER]
        require(bool(chargers), "no location is a charger")
        return self


def encode_bundle(site: Site) -> bytes:
    document = {
        "format": FORMAT,  # first, so that even a truncated file shows what it is
        "version": VERSION,
        "name": site.map.name,
        "resolution": site.map.resolution,
        "origin": site.map.origin,
        "locations": [*map(_without_defaults, site.locations)],
        "shelves": [_without_defaults(s) for s in site.shelves if s.home_id and not s.is_elsewhere],
        "png": base64.b64encode(encode_png(site.map)).decode(),
    }
    return json.dumps(document, ensure_ascii=False).encode()


def _without_defaults(entry: Location | Shelf) -> dict[str, object]:
    unset = {
        field.name: field.default for field in dataclasses.fields(entry) if field.name != "type"
    }
    return {key: value for key, value in vars(entry).items() if value != unset.get(key)}


def bundle_name(data: bytes) -> str:
    """Without the cost of unpacking the picture."""
    return _parse(data).name


def decode_bundle(data: bytes, site_id: str) -> Site:
    bundle = _parse(data)
    try:
        cells = decode_cells(base64.b64decode(bundle.png, validate=True))
    except (binascii.Error, ValueError):
        raise InputError("png: not base64") from None
    return Site(
        site_id,
        OccupancyMap(bundle.name, cells, bundle.resolution, bundle.origin),
        tuple(Location(**_arguments(each)) for each in bundle.locations),
        tuple(Shelf(**_arguments(each)) for each in bundle.shelves),
    )


def _arguments(entry: _Location | _Shelf) -> dict[str, Any]:
    return vars(entry) | {"pose": Pose(*entry.pose)}


def _parse(data: bytes) -> _Bundle:
    if FORMAT.encode() not in data:
        raise ForeignBundleError(
            "it is not a map that this simulator exported. A real robot's export format is private;"
            " send that robot's GetPngMap picture to ImportImageAsMap instead"
        )
    if data.count(b",") > _MOST_VALUES:  # a report on each of millions would take minutes
        raise TooLargeError(f"it holds more than {_MOST_VALUES} values")
    try:
        return _Bundle.model_validate_json(data.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        problems = error.errors(include_input=False)
    if any(problem["loc"] == ("version",) for problem in problems):
        raise InputError(f"its version is not {VERSION}, the newest that this release reads")
    first = problems[0]
    if first["type"] == "json_invalid":
        raise InputError(f"it is damaged or cut short ({first['msg']})")
    place = ".".join(map(str, first["loc"]))[:80]
    raise InputError(f"{place or 'the bundle'}: {first['msg'].removeprefix('Value error, ')}")


class MapStore:
    """For any thread. A file is named by an id made here, never by anything that a client sent."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._adding = folder, threading.Lock()
        self.names: Feed[dict[str, str]] = Feed(self._scan())  # by id, the oldest first

    def add(self, site: Site) -> str:
        """Returns the new id, once the map is safely on the disk."""
        map_id, data = str(uuid.uuid4()), encode_bundle(site)
        with self._adding:
            if len(self.names.value) >= MAX_MAPS:
                raise TooLargeError(f"{MAX_MAPS} maps are stored; delete some in {self._folder}")
            self._folder.mkdir(parents=True, exist_ok=True)
            _write_atomically(self._path(map_id), data)
            self.names.publish(self.names.value | {map_id: site.map.name})
        return map_id

    def load(self, map_id: str) -> Site | None:
        if map_id not in self.names.value:
            return None
        return decode_bundle(self._path(map_id).read_bytes(), map_id)

    def _path(self, map_id: str) -> Path:
        return self._folder / f"{map_id}.json"

    def _scan(self) -> dict[str, str]:
        found = []
        for path in self._folder.glob("*.json"):
            try:
                found.append((path.stat().st_mtime_ns, path.stem, bundle_name(path.read_bytes())))
            except (OSError, KachakaSimError) as error:
                _log.warning("warning: leaving out the stored map %s: %s", path, error)
        return {map_id: name for _, map_id, name in sorted(found)}


def _write_atomically(path: Path, data: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
