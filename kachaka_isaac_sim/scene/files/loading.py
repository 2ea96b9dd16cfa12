"""Loads whichever kind of world a name or a path stands for."""

import os
from pathlib import Path

from kachaka_isaac_sim.config.loading import shipped_path
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.layout.reader import load_layout
from kachaka_isaac_sim.scene.files.rmf.reader import is_building, load_building
from kachaka_isaac_sim.scene.files.ros_map import NO_SCALE, PICTURES, is_ros_map, read_ros_map
from kachaka_isaac_sim.scene.files.snapshot import load_snapshot
from kachaka_isaac_sim.scene.map_world import build_map_world
from kachaka_isaac_sim.scene.options import WorldOptions, apply_options
from kachaka_isaac_sim.scene.room import build_room
from kachaka_isaac_sim.scene.world import World

SHIPPED_LAYOUTS = ("home", "office", "warehouse", "two_floors", "sorting_cell")


def load_world(name: str, config: Config, options: WorldOptions) -> World:
    if name == "room":
        return build_room(config, options)
    path = shipped_path(f"layouts/{name}.yaml") if name in SHIPPED_LAYOUTS else Path(name)
    return apply_options(_load(path, config, options), config, options)


def _load(path: Path, config: Config, options: WorldOptions) -> World:
    if os.path.isdir(path):  # noqa: PTH112 - Path's own raises for a name that is too long
        return load_snapshot(path, config)
    if not os.path.exists(path):  # noqa: PTH110
        names = ", ".join(("room", *SHIPPED_LAYOUTS))
        raise InputError(
            f"{path}: there is no such file or folder; the built-in worlds are {names}"
        )
    if path.suffix.lower() in PICTURES:
        raise InputError(f"{path}: {NO_SCALE}")
    if path.suffix.lower() == ".json" and (path.parent / "pngMap.json").exists():
        raise InputError(f"{path}: name the snapshot's folder, not one of its files")
    document = Document(path)
    if is_building(document):
        return load_building(document, config)
    if not is_ros_map(document):
        return load_layout(document, config)
    drawn = read_ros_map(document)
    try:
        return build_map_world("site", drawn, config, options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
