"""Users' files, written by the tests."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.maps.image import PALETTE
from kachaka_isaac_sim.scene.maps.occupancy import Cell
from kachaka_isaac_sim.scene.options import WorldOptions
from tests.layouts import HALL as HALL
from tests.layouts import write_layout as write_layout

SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real robots' data is not here")


def load(path, **options):
    return load_world(str(path), load_config(), WorldOptions(**options))


def refusal(path):
    with pytest.raises(InputError) as caught:
        load(path)
    return str(caught.value)


def two_rooms():
    """6 × 4 m at 5 cm, with a doorway in the wall at x = 3, in 0.5 m of unknown space."""
    cells = np.full((100, 140), Cell.UNKNOWN, np.uint8)
    cells[9:91, 9:131] = Cell.WALL
    cells[10:90, 10:130] = Cell.FREE
    cells[10:60, 70] = cells[80:90, 70] = Cell.WALL
    return cells


def write_ros_map(folder, cells=None, image="map.pgm", levels=(254, 0, 205), **keys):
    cells = two_rooms() if cells is None else cells
    Image.fromarray(np.array(levels, np.uint8)[cells[::-1]]).save(folder / image)
    usual = {"mode": "trinary", "resolution": 0.05, "origin": [-0.5, -0.5, 0], "negate": 0}
    keys = {"image": image, **usual, "occupied_thresh": 0.65, "free_thresh": 0.25} | keys
    text = "".join(f"{key}: {value}\n" for key, value in keys.items())
    (folder / "map.yaml").write_text(text, encoding="utf-8")
    return folder / "map.yaml"


def messy_flat():
    """The replies of a robot in `two_rooms`, as untidy as real ones."""
    cells = two_rooms()
    cells[9, 20:40:3] = cells[30:34, 130] = Cell.UNKNOWN  # broken walls
    cells[50, 40] = cells[22, 100] = Cell.WALL  # specks
    cells[48:53, 11:14] = Cell.WALL  # the charger
    for rows in (15, 24):
        cells[rows, [47, 53]] = Cell.WALL  # the legs of a shelf at its home
    picture = io.BytesIO()
    Image.fromarray(np.array([PALETTE[cell] for cell in Cell], np.uint8)[cells[::-1]]).save(
        picture, "PNG"
    )

    def entry(name, title, x, y, theta=0.0, **more):
        return {"id": name, "name": title, "pose": {"x": x, "y": y, "theta": theta}, **more}

    home = {"type": "LOCATION_TYPE_SHELF_HOME", "undockShelfAligningToWall": True}
    return {
        "pngMap.json": {
            "map": {
                "data": base64.b64encode(picture.getvalue()).decode(),
                "name": "マップ",
                "resolution": 0.05,
                "origin": {"x": -0.5, "y": -0.5},
            }
        },
        "locations.json": {
            "locations": [
                entry("L03", "棚の下", 3.1, 3.0),
                entry("L07", "居間", 1.5, 3.0),
                entry("L09", "寝室", 5.0, 2.0),
                entry("S01_home", "棚のホーム", 2.0, 0.5, **home),
                entry("S02_home", "ワゴンのホーム", 5.0, 3.2, **home),
                entry("home", "充電ドック", 0.25, 2.0, type="LOCATION_TYPE_CHARGER"),
            ],
            "defaultLocationId": "L07",
        },
        "shelves.json": {
            "shelves": [
                entry("S01", "棚", 1.9, 0.7, homeLocationId="S01_home"),
                entry(
                    *("S02", "ワゴン", 3.0, 3.0),
                    homeLocationId="S02_home",
                    appearance="SHELF_APPEARANCE_KACHAKA_SHELF_2DRAWERS",
                    recognizableNames=[{"name": "わごん"}],
                ),
            ]
        },
        "pose.json": {"pose": {"x": 0.6, "y": 2.0}},
    }


def write_replies(folder, replies):
    folder.mkdir(exist_ok=True)
    for name, reply in replies.items():
        (folder / name).write_text(json.dumps(reply, ensure_ascii=False, indent=1), "utf-8")
    return folder
