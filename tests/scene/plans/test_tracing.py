import itertools

import numpy as np
import pytest
from PIL import Image, ImageDraw

from kachaka_isaac_sim.config.yaml_file import read_yaml
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.plans.building import scale_for_width
from kachaka_isaac_sim.scene.plans.ink import read_plan
from kachaka_isaac_sim.scene.plans.tracing import trace
from tests.plans import STYLES, Plan, score, sketch
from tests.sites import SHARED, needs_shared

_FAST = ("coarse", "slanted_outlined")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in _FAST)) for name in STYLES]
)
def test_every_wall_and_door_is_found_and_nothing_else(name):
    plan = Plan(style := STYLES[name])
    keys = trace(plan.picture, "plan.png", style.scale, (0, 0))
    assert score(keys, plan.walls, plan.doors) == (len(plan.walls), 0, len(plan.doors), 0)
    assert sum(len(wall) - 1 for wall in keys["walls"]) == len(plan.walls)
    assert not any("type" in door for door in keys["doors"])
    # An outline and its blur lie outside the wall.
    assert keys["wall_thickness"] == pytest.approx(style.thickness, abs=2.1 * style.scale)


@pytest.mark.slow
@needs_shared
def test_the_clinic_is_traced_as_it_was_typed():
    typed = read_yaml(SHARED / "clinic.yaml")
    keys = trace(read_plan(SHARED / "clinic_plan.png"), "plan.png", 0.025, (-1, -1))
    walls = [pair for wall in typed["walls"] for pair in itertools.pairwise(wall)]
    assert score(keys, walls, [door["between"] for door in typed["doors"]]) == (14, 0, 8, 0)


def test_a_bare_gap_is_a_doorway_and_a_block_is_a_pillar():
    keys = trace(sketch(), "plan.png", 0.05)
    assert keys["plan"] == {"image": "plan.png", "scale": 0.05, "origin": [-1, -1]}
    assert keys["walls"] == [[[0, 0], [0, 5], [8, 5], [8, 0], [0, 0]], [[4, 0], [4, 5]]]
    (door,), (pillar,) = keys["doors"], keys["furniture"]
    assert (door["type"], sorted(door["between"])) == ("doorway", [[4, 2], [4, 3]])
    assert pillar == {"type": "pillar", "at": [6, 4], "size": [0.5, 0.5, 2.4]}


def test_a_line_across_an_inner_gap_is_a_sliding_door():
    picture = sketch()
    ImageDraw.Draw(picture).line((100, 60, 100, 80), "black")
    (door,) = trace(picture, "plan.png", 0.05)["doors"]
    assert "type" not in door


def test_a_hinged_door_keeps_its_hinge_and_its_side():
    picture = sketch()
    ImageDraw.Draw(picture).pieslice((80, 60, 120, 100), 270, 360, outline="black")
    (door,) = trace(picture, "plan.png", 0.05, door_type="hinged")["doors"]
    assert np.allclose(door["between"], [[4, 2], [4, 3]], atol=0.06)
    assert (door["type"], door["swing"]) == ("hinged", "right")


def test_the_width_gives_the_scale():
    assert scale_for_width(sketch(), 8.2) == pytest.approx(0.05, rel=0.005)


def test_transparent_paper_is_white_and_a_photograph_is_turned_upright(tmp_path):
    lines = Image.new("RGBA", sketch().size)
    lines.putalpha(sketch().convert("L").point(lambda grey: 255 - grey))
    exif = Image.Exif()
    exif[0x0112] = 6  # it is to be turned clockwise
    lines.rotate(90, expand=True).save(tmp_path / "plan.png", exif=exif)
    assert np.array_equal(read_plan(tmp_path / "plan.png"), sketch())


@pytest.mark.parametrize(
    ("picture", "scale", "words"),
    [
        (Image.new("RGB", (200, 100), "white"), 0.05, "no walls were found.*10.0 × 5.0 m"),
        (Image.new("RGB", (1, 1)), 0.05, "no walls were found"),
        (sketch(), 0.005, "no walls were found"),
        (sketch(), 25, "must be from 0.001 to 0.15"),
    ],
)
def test_a_picture_without_a_building_is_refused(picture, scale, words):
    with pytest.raises(InputError, match=words):
        trace(picture, "plan.png", scale)
