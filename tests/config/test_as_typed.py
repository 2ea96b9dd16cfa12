"""Files and arguments as people type them."""

import numpy as np
import pytest
from PIL import Image

from kachaka_isaac_sim import InputError, Simulator
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from tests.layouts import HALL, write_layout
from tests.testing.scenarios.files import result_of


def load(folder, text):
    (folder / "site.yaml").write_text(text, encoding="utf-8")
    return load_world(str(folder / "site.yaml"), load_config(), WorldOptions())


def test_a_quoted_version_and_a_capital_are_read_as_meant(tmp_path):
    plain = HALL + "furniture: [{type: table, at: [1, 1]}]"
    typed = plain.replace("version: 1", 'version: "1"').replace("table", "Table")
    assert load(tmp_path, typed).bodies == load(tmp_path, plain).bodies
    assert load_config(settings=['version="1"']) == load_config()


@pytest.mark.parametrize("name", ["101", "007", "1.10", "2027-04-01", "1e3", "true"])
def test_a_name_that_looks_like_a_number_stays_as_it_was_typed(tmp_path, name):
    world = load(tmp_path, HALL + f"locations: [{{id: {name}, name: {name}, at: [1, 1]}}]")
    first = world.ground.site.locations[0]
    assert (first.id, first.name) == (name, name)


def test_a_scenario_can_name_a_numbered_room(tmp_path):
    write_layout(tmp_path, "locations: [{id: 101, at: [1, 1]}]")
    text = "world: site.yaml\nsteps: [{move_to_location: 101}]\nexpect: {robots: {1: 101}}"
    assert result_of(tmp_path, text).problems == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HALL + "name:\u3000Hall\nwall_height: 2", r"line 4: a full-width space \(U\+3000\)"),
        (HALL + "robots:\n\u00a0\u00a0- at: [1, 1]", r"a no-break space \(U\+00A0\)"),
        (HALL + "robots: [{at:\u3000[1, 1]}]", "full-width space"),
        (HALL + "name\uff1a Hall\nwall_height: 2", "full-width colon"),
        ("", "it is empty"),
        ("# walls: []\n", "only comments"),
        (HALL + f"map: {'a' * 300}", "File name too long"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, text)


def test_a_huge_rack_has_few_parts_and_a_long_turned_map_is_refused(tmp_path):
    rack = "furniture: [{id: r, type: rack, at: [3, 0], size: [1, 200, 200]}]\n"
    rack += "robots: [{at: [0, 0]}]\nchargers: [{at: [-3.72, -2.5]}]"
    assert len(load(tmp_path, HALL + rack).body("r").parts) < 200
    Image.new("L", (40_000, 40), 255).save(tmp_path / "thin.png")
    with pytest.raises(InputError, match="origin: the yaw of its origin spreads the map"):
        load(tmp_path, "image: thin.png\nresolution: 0.05\norigin: [0, 0, 0.78]")


def test_a_camera_of_another_size_keeps_its_view_and_warns_if_it_is_too_large(caplog):
    front = load_config(settings=["cameras.front.size=[1280, 720]"]).cameras.front
    assert (front.centre, front.focal, caplog.text) == ((639.5, 359.5), (509.8, 509.8), "")
    real = load_config(profile="measured").cameras.front
    half = load_config(None, ["cameras.front.size=[640, 360]"], "measured").cameras.front
    assert half.focal[0] == real.focal[0] / 2
    given = ["cameras.back.size=[1920, 1080]", "cameras.back.centre=[900, 500]"]
    assert load_config(settings=given).cameras.back.centre == (900, 500)
    assert "cameras.back, at 1920 × 1080, is over the 4 MB" in caplog.text


def test_python_arguments_do_what_was_meant_or_raise_input_error():
    with Simulator(seed=np.int64(3), spawn=np.array([0.5, 0]), realtime="0") as sim:
        sim.set_front_stop("off")
        sim.step("1")
        assert (sim.seed, sim.time, sim.state()["front_stop"]["enabled"]) == (3, 1, False)
        for call in (lambda: sim.step("long"), lambda: sim.wait_until(True)):
            with pytest.raises(InputError):
                call()
    for wrong in ({"spawn": 1}, {"sweep_gate": "perhaps"}, {"settings": "a=1"}, {"world": 3}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            Simulator(**wrong)


def test_the_shipped_shortcut_delivers_on_a_site_with_other_ids(tmp_path, simulate):
    more = "locations: [{id: L46, at: [2, 1]}]\nshelves: [{id: cart, at: [-1, -1]}]"
    sim = simulate(world=write_layout(tmp_path, more))
    assert sim.client.start_shortcut_command("deliver").success
    assert (sim.finish(), sim.state()["docked_shelf"]) == (None, "cart")
