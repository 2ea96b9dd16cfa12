import math

import numpy as np
import pytest
from PIL import Image

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.ros_map import read_ros_map
from kachaka_isaac_sim.scene.maps.occupancy import Cell
from tests.rig import Rig, assert_near
from tests.sites import SHARED, load, needs_shared, refusal, two_rooms, write_ros_map


def cells_of(path):
    return read_ros_map(Document(path)).upright.cells


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"image": "地図 1.png"},
        {"image": "map.bmp", "free_thresh": 0.196},
        {"levels": (1, 255, 128), "negate": 1},
        {"levels": (100, 60, 80), "occupied_thresh": 0.75, "free_thresh": 0.62},
        {"levels": (0, 100, 255), "mode": "raw"},
        {"image": "map.png", "levels": [(255, 255), (0, 255), (255, 0)], "mode": "scale"},
        {"image": "map.png", "levels": [(254,) * 3 + (255,), (0, 0, 0, 255), (205,) * 3 + (255,)]},
    ],
)
def test_each_way_of_saving_gives_the_same_cells(tmp_path, options):
    assert np.array_equal(cells_of(write_ros_map(tmp_path, **options)), two_rooms())


@pytest.mark.parametrize("plain", [False, True])
def test_a_pgm_with_comments_and_a_yaml_from_windows(tmp_path, plain):
    file = write_ros_map(tmp_path)
    pixels = np.asarray(Image.open(tmp_path / "map.pgm"))
    data = " ".join(map(str, pixels.ravel())).encode() if plain else pixels.tobytes()
    header = b"P%d\n# CREATOR: map_saver.cpp\n140 100\n# more\n255\n" % (2 if plain else 5)
    (tmp_path / "map.pgm").write_bytes(header + data)
    file.write_text(file.read_text().replace("map.pgm", ".\\map.pgm"), "utf-8-sig", newline="\r\n")
    assert np.array_equal(cells_of(file), two_rooms())


@pytest.mark.parametrize("yaw", [0, 0.6, math.pi / 2, -2.5])
def test_the_robot_drives_a_map_however_it_is_turned(tmp_path, yaw):
    corner = Pose(10, -5, yaw)
    rig = Rig(world=write_ros_map(tmp_path, origin=list(corner)))
    assert len(rig.engine.world.body("walls").parts) <= 8
    goal = corner.compose(Pose(5.5, 1.5, 0))
    assert rig.do(model.MoveToPose(*goal)) is None
    assert_near(rig.pose, goal)
    x, y = rig.scan_points()
    assert np.median(x[(x > 0) & (np.abs(y) < 0.2)]) == pytest.approx(1.0, abs=0.02)
    assert rig.do(model.MoveToPose(*corner.compose(Pose(6.8, 1.5, 0)))) == 19001
    assert rig.do(model.ReturnHome()) is None
    assert (rig.state()["charging"], rig.collisions) == (True, 0)


@needs_shared
@pytest.mark.parametrize(("name", "goal"), [("depot", (28, 13, 0)), ("tb3_sandbox", (1.8, 0.5, 0))])
def test_real_maps(name, goal):
    rig = Rig(world=SHARED / "maps" / f"{name}.yaml")
    assert rig.do(model.MoveToPose(*goal)) is None
    assert rig.do(model.ReturnHome()) is None
    assert rig.collisions == 0


def test_options_are_placed_on_a_map(tmp_path):
    world = load(write_ros_map(tmp_path), spawns=[Pose(5, 2, 1)], shelves=[Pose(1, 1, 0)])
    assert world.body("robot_1").pose == (5, 2, 1)
    assert [location.id for location in world.ground.site.locations] == ["S01_home", "home"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"resolution": 0}, "map.yaml, line 3: resolution: should be greater than or equal to"),
        ({"origin": [0, 0]}, "line 4: origin[2]: is missing"),
        ({"mode": "binary"}, "line 2: mode: should be 'trinary', 'scale' or 'raw'"),
        ({"free_tresh": 0.1}, "line 8: free_tresh: unknown key; did you mean 'free_thresh'?"),
        ({"free_thresh": 0.9}, "free_thresh exceeds occupied_thresh"),
        ({"negate": 1}, "map.yaml: no free floor"),
    ],
)
def test_a_bad_key_is_named(tmp_path, keys, words):
    assert words in refusal(write_ros_map(tmp_path, **keys))


def test_a_missing_a_damaged_and_a_vast_picture_are_named(tmp_path):
    file, picture = write_ros_map(tmp_path), tmp_path / "map.pgm"
    assert "name the map's YAML file" in refusal(picture)
    picture.write_bytes(picture.read_bytes()[:500])
    assert f"line 1: image: {picture}: the picture is damaged" in refusal(file)
    picture.write_bytes(b"P5 9000 9000 255\n")
    assert "more than 16000000 pixels" in refusal(file)
    picture.unlink()
    assert f"map.yaml, line 1: image: {picture}: cannot read it" in refusal(file)


def test_noise_is_refused(tmp_path):
    cells = np.random.default_rng(0).choice([Cell.FREE, Cell.WALL], (600, 600))
    cells[:100, :100] = Cell.FREE
    assert "is it a clean map?" in refusal(write_ros_map(tmp_path, cells))


def test_a_header_with_windows_line_ends_shifts_no_pixel(tmp_path):
    path = write_ros_map(tmp_path)
    clean, picture = load(path).ground.site.map.cells, tmp_path / "map.pgm"
    picture.write_bytes(picture.read_bytes().replace(b"\n", b"\r\n", 3))
    assert (load(path).ground.site.map.cells == clean).all()


def test_the_saved_unknown_stays_unknown_when_negated(tmp_path):
    clean = load(write_ros_map(tmp_path)).ground.site.map.cells
    negated = write_ros_map(tmp_path, levels=(1, 255, 50), negate=1)
    assert (load(negated).ground.site.map.cells == clean).all()
