"""A setup or a request as JSON, and back. Unlike a pickle, reading it can run no foreign code."""

import base64
import dataclasses
import enum
import inspect
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kachaka_isaac_sim import geometry
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.scene import body as motion
from kachaka_isaac_sim.scene import body as parts
from kachaka_isaac_sim.scene import site, world
from kachaka_isaac_sim.scene import site as layout
from kachaka_isaac_sim.scene.maps import occupancy
from kachaka_isaac_sim.scene.maps import occupancy as turned_map
from kachaka_isaac_sim.scene.maps.image import MAX_PIXELS
from kachaka_isaac_sim.sim import controls, edits, map_switch, remote_requests, requests
from kachaka_isaac_sim.sim.faults import catalogue as fault_requests
from kachaka_isaac_sim.sim.setup import Setup

_MODULES = (
    *(geometry, layout, motion, occupancy, parts, site, turned_map, world, model),
    *(controls, edits, fault_requests, map_switch, remote_requests, requests),
)
_KINDS: dict[str, Any] = {"Setup": Setup, "ErrorCode": ErrorCode} | {
    name: kind
    for module in _MODULES
    for name, kind in inspect.getmembers(module, inspect.isclass)
    if kind.__module__ == module.__name__
}


def encode(value: Any) -> Any:
    """Anything but plain values becomes an object with one key, which names its kind."""
    kind = type(value).__name__
    if isinstance(value, enum.Enum) and kind in _KINDS:
        return {kind: [value.value]}
    if dataclasses.is_dataclass(value) and kind in _KINDS:
        return {kind: [encode(getattr(value, field.name)) for field in dataclasses.fields(value)]}
    if isinstance(value, tuple | list):
        items = [*map(encode, value)]
        return {kind: items} if kind in _KINDS else items
    if isinstance(value, Mapping):
        return {"mapping": encode(list(value.items()))}
    if isinstance(value, np.ndarray):
        if value.dtype != np.uint8:  # not a map's cells: a point from a user of the Python API
            return encode(value.tolist())
        packed = base64.b64encode(zlib.compress(value.tobytes())).decode()
        return {"cells": [packed, *value.shape]}
    if isinstance(value, Config):
        return {"config": [value.model_dump_json()]}
    if isinstance(value, bytes):
        return {"bytes": [base64.b64encode(value).decode()]}
    if isinstance(value, Path):
        return {"path": [str(value.resolve())]}
    return value.item() if isinstance(value, np.generic) else value


def decode(value: Any) -> Any:
    """Raises whatever a damaged value causes."""
    if isinstance(value, list):
        return tuple(map(decode, value))
    if not isinstance(value, dict):
        return value
    ((kind, arguments),) = value.items()
    return (_SPECIAL.get(kind) or _KINDS[kind])(*decode(arguments))


def _cells(packed: str, *shape: int) -> Any:
    data = zlib.decompressobj().decompress(base64.b64decode(packed), 3 * MAX_PIXELS)
    return np.frombuffer(data, np.uint8).reshape(shape)


_SPECIAL: dict[str, Any] = {
    "mapping": lambda *pairs: dict(pairs),
    "cells": _cells,
    "config": Config.model_validate_json,
    "bytes": base64.b64decode,
    "path": Path,
}
