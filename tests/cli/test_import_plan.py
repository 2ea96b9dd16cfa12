from pathlib import Path

import pytest
from click.testing import CliRunner

from kachaka_isaac_sim.cli.import_plan import import_plan
from kachaka_isaac_sim.config.yaml_file import read_yaml
from kachaka_isaac_sim.errors import InputError
from tests.plans import sketch
from tests.sites import load


@pytest.fixture(autouse=True)
def beside_a_plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sketch().save("plan.png")


def imported(words):
    return CliRunner().invoke(import_plan, words.split(), catch_exceptions=False)


@pytest.mark.parametrize("how", ["--scale 0.05", "--length 20 20 180 20 8", "--width 8.2"])
def test_it_writes_a_layout_that_loads(how):
    done = imported(f"plan.png {how}")
    assert "wrote plan.yaml: 8.0 × 5.0 m, 5 walls of 0.2 m, 1 doors" in done.stdout
    assert done.stderr == ""
    assert load("plan.yaml").ground.floor == pytest.approx((0, 0, 8, 5), abs=0.02)


def test_the_layout_names_the_picture_from_its_own_folder():
    Path("sites").mkdir()
    imported("plan.png --scale 0.05 --origin 10 -2 --output sites/a.yaml")
    assert read_yaml(Path("sites/a.yaml"))["plan"]["image"] == "../plan.png"
    assert load("sites/a.yaml").ground.floor == (11, -1, 19, 4)


def test_a_file_is_replaced_only_on_request_and_then_kept():
    Path("plan.yaml").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        imported("plan.png --scale 0.05")
    assert Path("plan.yaml").read_text() == "mine"
    assert "plan.yaml.backups/1.yaml" in imported("plan.png --scale 0.05 --force").stdout
    assert Path("plan.yaml.backups/1.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("plan.png", "give one of --scale"),
        ("plan.png --scale 0.05 --width 8", "give one of --scale"),
        ("plan.png --length 5 5 5 5 2", "the two points are the same"),
        ("plan.png --length 5 5 900 5 2", "must lie in its 200 × 140 pixels"),
        ("plan.png --width 8200", "lengths are in metres"),
        ("plan.png --scale 0.05 --output plan.png --force", "end the layout's name with .yaml"),
        ("plan.png --scale 0.05 --output nowhere/a.yaml", "cannot write it"),
        ("gone.png --scale 0.05", "cannot read it"),
        ("plan.pdf --scale 0.05", "export its page as a PNG"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(words, problem):
    Path("plan.pdf").write_bytes(b"%PDF-1.7")
    with pytest.raises(InputError, match=problem):
        imported(words)
    assert sorted(each.name for each in Path().iterdir()) == ["plan.pdf", "plan.png"]
