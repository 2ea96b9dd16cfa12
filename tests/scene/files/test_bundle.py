import codecs
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from kachaka_isaac_sim.scene.files.bundle import MapStore, decode_bundle
from kachaka_isaac_sim.scene.maps.image import decode_cells
from kachaka_isaac_sim.scene.maps.occupancy import Cell
from tests.frontends.grpc.maps import saved

# Never rewrite this file: every later release has to open it.
VERSION_1 = (Path(__file__).parent / "version_1.json").read_bytes()


@pytest.mark.parametrize("data", [VERSION_1, codecs.BOM_UTF8 + VERSION_1.replace(b"\n", b"\r\n")])
def test_version_1_opens_whole(data):
    site = decode_bundle(data, "id")
    assert (site.map.name, site.map.resolution, site.map.origin) == ("1F/倉庫", 0.1, (-1, -2))
    assert site.map.cells.shape == (30, 40)
    assert site.map.cells[[0, 15, 29], 20].tolist() == [Cell.WALL, Cell.FREE, Cell.UNKNOWN]
    assert [(each.id, each.type) for each in site.locations] == [("home", 1), ("S01_home", 2)]
    assert [(s.name, s.pose, s.size) for s in site.shelves] == [
        ("棚", (2, 0, 1.5), (0.489, 0.329, 1.5))
    ]


def test_a_damaged_file_is_left_out_but_kept(tmp_path, caplog):
    (tmp_path / "good.json").write_bytes(VERSION_1)
    (tmp_path / "cut.json").write_bytes(VERSION_1[:200])
    assert MapStore(tmp_path).names.value == {"good": "1F/倉庫"}
    assert "cut.json" in caplog.text
    assert (tmp_path / "cut.json").read_bytes() == VERSION_1[:200]


GREYS = np.array([[0, 254, 205]], np.uint8)  # as ROS draws wall, floor and unknown space


@pytest.mark.parametrize(
    "image",
    [
        Image.fromarray(GREYS),
        Image.fromarray(GREYS).convert("P"),
        Image.fromarray(GREYS.astype(np.uint16) * 257),
        Image.fromarray(np.array([[(191, 170, 155), (253, 253, 253), (244, 232, 219)]], np.uint8)),
        Image.fromarray(
            np.array([[(0, 0, 90, 255), (255, 255, 255, 255), (0, 0, 0, 0)]], np.uint8)
        ),
    ],
)
def test_pictures_of_every_usual_kind_mean_the_same(image):
    assert decode_cells(saved(image)).tolist() == [[Cell.WALL, Cell.FREE, Cell.UNKNOWN]]
