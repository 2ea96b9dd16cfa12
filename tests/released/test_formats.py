"""Each stored format of version 1 opens whole. The run log has a file of its own."""

import base64
import io
import json
import math
import shutil

import numpy as np
import pytest
from kachaka_api import KachakaApiClient
from PIL import Image
from ruamel.yaml import YAML

from kachaka_isaac_sim.config.loading import load_config
from tests.poses import Pose, assert_near, assert_shelf_near
from tests.process import started
from tests.released.frozen import SAMPLES, command_results
from tests.testing.scenarios.sweeps import swept

BUNDLE = json.loads((SAMPLES / "bundle.json").read_text(encoding="utf-8"))


def pixels(png):
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"))


def assert_knows_the_workshop(client):
    """The bundle, the data folder and the snapshot were all saved from layout.yaml."""
    locations = {e.id: (e.name, e.type, e.pose.x, e.pose.y) for e in client.get_locations()}
    assert locations == {
        "L01": ("旋盤", 0, 3.5, 3),
        "L02": ("L02", 0, 6.5, 1.5),
        "S01_home": ("Tools home", 2, 2.5, 1),
        "home": ("充電ドック", 1, 0.3, 3),
        "far": ("Far dock", 1, 8.7, 2.5),
    }
    shelves = [(s.id, s.name, s.home_location_id, s.pose.x, s.pose.y) for s in client.get_shelves()]
    assert shelves == [("S01", "Tools", "S01_home", 2.5, 1.2)]
    png = client.get_png_map()
    assert (png.name, png.resolution) == ("工房", BUNDLE["resolution"])
    assert [png.origin.x, png.origin.y] == BUNDLE["origin"]
    assert (pixels(png.data) == pixels(base64.b64decode(BUNDLE["png"]))).all()


@pytest.mark.parametrize("name", ["config.yaml", "early_config.yaml"])
def test_every_key_of_a_config_keeps_its_value(name):
    loaded = load_config(SAMPLES / name).model_dump(mode="json")
    for section, values in YAML(typ="safe").load(SAMPLES / name).items():
        if isinstance(values, dict):
            assert {key: loaded[section][key] for key in values} == values


def test_a_config_drives_a_delivery(simulate):
    assert simulate(config=SAMPLES / "config.yaml").do("move_shelf", "S01", "L01") is None


def test_a_layout(simulate):
    sim = simulate(world=SAMPLES / "layout.yaml")
    assert_knows_the_workshop(sim.client)
    state = sim.state()
    assert (state["pose"], state["doors"]) == ([1.5, 3, 0], {"hatch": 1, "slider": 0})
    sim.step(3)
    movers = sim.state()["movers"]
    assert [movers["Ken"][0], movers["trolley"][0]] == pytest.approx([7.8, 8.1], abs=0.05)
    for pose, obstacle in [((4.3, 1.5, -1.57), "carton"), ((1.5, 0.7, 3.14), "Mei")]:
        sim.teleport(*pose)
        assert sim.check("move_forward", 1)["obstacle"] == obstacle
    sim.teleport(0.7, 4.2, 1.57)
    assert (sim.do("move_forward", 1), sim.errors) == (10105, [21051, 21052])


def test_a_layout_on_a_turned_ros_map(simulate):
    sim = simulate(world=SAMPLES / "layout_on_map.yaml")
    sim.teleport(*Pose(yaw=0.3).compose(Pose(1, 2.5, math.pi)))
    assert_near(sim.check("move_forward", 2)["pose"], sim.pose.ahead(1 - 0.1 - 0.237), 0.05)
    assert (sim.do("move_to_location", "L01"), sim.collisions) == (None, 0)
    assert_near(sim.pose, (1.6, 2.2, 0.3))


def test_a_snapshot(simulate):
    sim = simulate(world=SAMPLES / "snapshot")
    assert_knows_the_workshop(sim.client)
    assert_near(sim.pose, (1.5, 3, 0))
    assert sim.do("move_shelf", "S01", "L01") is None
    assert_shelf_near(sim.shelf_pose("S01"), (3.5, 3, 0))


def test_a_map_bundle(simulate):
    sim = simulate()
    result, map_id = sim.client.import_map(SAMPLES / "bundle.json")
    assert result.success
    assert sim.client.switch_map(map_id).success
    assert_knows_the_workshop(sim.client)
    assert (sim.do("move_shelf", "S01", "L01"), sim.collisions) == (None, 0)


def test_a_data_folder(tmp_path):
    (stored,) = (shutil.copytree(SAMPLES / "data", tmp_path / "old") / "maps").iterdir()
    with started("--no-cameras", "--data-dir", tmp_path / "old") as (_, address):
        client = KachakaApiClient(address)
        assert (stored.stem, "工房") in [(each.id, each.name) for each in client.get_map_list()]
        assert client.switch_map(stored.stem).success
        assert_knows_the_workshop(client)


def assert_says_the_same(now, then, key=""):
    """Keys may be added, and figures may move a little with the physics."""
    if key == "story":
        assert command_results(now) == command_results(then)
    elif key in ("problems", "text"):  # they quote figures
        assert str(now)[:30] == str(then)[:30]
    elif key == "pose":
        assert_near(now, then)
    elif isinstance(then, dict):
        for each in then:
            assert_says_the_same(now[each], then[each], each)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_says_the_same(*pair, key)
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=0.1, abs=0.005), key
    else:
        assert now == then, key


@pytest.mark.slow
def test_every_scenario_step_runs_and_the_results_keep_their_keys_and_meanings(tmp_path):
    folder = SAMPLES / "scenarios"
    files = (folder / "every_step.yaml", folder / "refused.yaml")
    status, printed = swept(tmp_path, *files, "--workers", "1")
    assert (status, "1 passed, 1 failed" in printed) == (1, True), printed
    now, then = (
        json.loads((each / "results.json").read_text(encoding="utf-8"))
        for each in (tmp_path / "out", folder)
    )
    assert_says_the_same(now, then)
