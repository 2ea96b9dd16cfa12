"""Layout data: turning a whole site, and loading it as a user's file is loaded."""

import json
import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.world import World

Layout = dict[str, Any]

WALL = 0.1  # m thick
CHARGER_FROM_WALL = 0.23  # m from the wall's face to a docked robot


def empty_layout(name: str) -> Layout:
    keys = ("walls", "doors", "furniture", "locations", "shelves", "chargers", "robots")
    return {"version": 1, "name": name} | {key: [] for key in keys}


def add_named(layout: Layout, key: str, name: str, pose: Pose) -> None:
    """Locations are numbered L01, L02 and so on, and shelves S01."""
    number = len(layout[key]) + 1
    entry = {"id": f"{key[0].upper()}{number:02}", "name": f"{name} {number}", "at": pose}
    layout[key].append(entry)


def turned_at_random(layout: Layout, generator: np.random.Generator) -> Layout:
    """One in four stays upright."""
    frame = Pose(yaw=0.0 if generator.random() < 0.25 else generator.uniform(-math.pi, math.pi))

    def moved(at: Sequence[float]) -> list[float]:
        return [round(float(value), 4) for value in frame.compose(Pose(*at))[: len(at)]]

    turned = layout | {
        "walls": [[moved(point) for point in wall] for wall in layout["walls"]],
        "doors": [
            {"between": [moved(point) for point in door], "type": "doorway"}
            for door in layout["doors"]
        ],
    }
    for key in ("furniture", "locations", "shelves", "chargers", "robots"):
        turned[key] = [entry | {"at": moved(entry["at"])} for entry in layout[key]]
    return turned


def write_layout(layout: Layout, path: Path) -> None:
    path.write_text(json.dumps(layout))  # JSON is YAML too


def load_site(layout: Layout, config: Config) -> World:
    with tempfile.TemporaryDirectory() as folder:
        write_layout(layout, path := Path(folder, "site.yaml"))
        return load_world(str(path), config, WorldOptions())
