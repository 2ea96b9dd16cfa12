"""A ROS map: the YAML file and the picture that `map_saver_cli` writes."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, model_validator

from kachaka_isaac_sim.config.values import Section, Share, Text, require
from kachaka_isaac_sim.config.yaml_file import read_bytes
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.fields import Resolution, Triple
from kachaka_isaac_sim.scene.maps.image import open_picture
from kachaka_isaac_sim.scene.maps.occupancy import Cell, DrawnMap

PICTURES = (".pgm", ".png", ".bmp")
NO_SCALE = "a picture has no scale; name the map's YAML file, or use kachaka-sim import-plan"

_MAX_PICTURE_BYTES = 80_000_000
# `map_saver_cli` draws the unknown in a grey that the free_thresh which it writes would call free.
_SAVED_UNKNOWN, _SAVED_FREE = 205, 0.25
_OPAQUE = 255

_Mode = Annotated[
    Literal["trinary", "scale", "raw"],
    BeforeValidator(lambda mode: mode.lower() if isinstance(mode, str) else mode),
]


class _RosMap(Section):
    image: Text
    resolution: Resolution
    origin: Triple
    mode: _Mode = "trinary"
    negate: bool = False
    occupied_thresh: Share = 0.65
    free_thresh: Annotated[Share, Field(lt=1)] = 0.196

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        require(self.free_thresh <= self.occupied_thresh, "free_thresh exceeds occupied_thresh")
        return self


def is_ros_map(document: Document) -> bool:
    keys = document.values if isinstance(document.values, dict) else {}
    return "version" not in keys and bool({"image", "resolution", "origin"} & set(keys))


def read_ros_map(document: Document) -> DrawnMap:
    settings = document.as_model(_RosMap)
    file = document.beside(settings.image)
    try:
        data = read_bytes(file, _MAX_PICTURE_BYTES)
    except InputError as error:
        raise document.complaint(["image"], str(error)) from None
    try:
        pixels = np.asarray(open_picture(data))
    except InputError as error:
        raise document.complaint(["image"], f"{file}: {error}") from None
    cells = _cells(pixels[::-1], settings)
    try:
        return DrawnMap.at(document.path.stem, cells, settings.resolution, Pose(*settings.origin))
    except InputError as error:
        raise document.complaint(["origin"], str(error)) from None


def _cells(pixels: NDArray[np.uint8], settings: _RosMap) -> NDArray[np.uint8]:
    """By way of a table with an entry for each sum of red, green and blue."""
    grey = np.arange(3 * 255 + 1) / 3
    if settings.mode == "raw":
        occupancy = np.where(grey <= 100, grey / 100, np.nan)
    else:
        occupancy = grey / 255 if settings.negate else 1 - grey / 255
    if (settings.mode, settings.free_thresh) == ("trinary", _SAVED_FREE):
        occupancy[3 * (255 - _SAVED_UNKNOWN if settings.negate else _SAVED_UNKNOWN)] = np.nan
    meanings = np.full(len(grey), Cell.UNKNOWN, dtype=np.uint8)
    meanings[occupancy <= settings.free_thresh] = Cell.FREE
    meanings[occupancy >= settings.occupied_thresh] = Cell.WALL
    cells: NDArray[np.uint8] = meanings[pixels[..., :3].sum(axis=2, dtype=np.uint16)]
    cells[pixels[..., 3] < (_OPAQUE if settings.mode == "scale" else _OPAQUE / 2)] = Cell.UNKNOWN
    return cells
