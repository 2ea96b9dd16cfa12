"""The plugin, in a user's own run of pytest."""

import re
from pathlib import Path

import pytest
from PIL import Image

from tests.process import ROOT, run

TESTS = """
import pytest

pytestmark = pytest.mark.kachaka_sim(seed=4, realtime=0)

@pytest.mark.parametrize("turn", range(4))
def test_it_is_fresh(kachaka_sim, turn):
    assert (kachaka_sim.time, kachaka_sim.client.get_error()) == (0, [])
    kachaka_sim.fault("pause")
    kachaka_sim.step(1)

@pytest.mark.kachaka_sim("home", robots=2)
def test_markers_add_up(kachaka_sim):
    assert (len(kachaka_sim.robots), kachaka_sim.time) == (2, 0)
    assert "S02" in kachaka_sim.state()["shelves"]

@pytest.mark.parametrize("kachaka_sim", [{"spawn": (1, 0), "realtime": "auto"}], indirect=True)
def test_失敗(kachaka_sim):
    kachaka_sim.fault("shelf_moved")
    assert kachaka_sim.client.move_shelf("S01", "L01").success
"""


@pytest.mark.slow
def test_under_xdist_a_failure_tells_its_seed_and_leaves_a_picture_and_a_log(pytester):
    pytester.makepyfile(TESTS)
    result = pytester.runpytest_subprocess("-n", "2")
    result.assert_outcomes(passed=5, failed=1)
    result.stdout.fnmatch_lines(["seed 4 (--kachaka-seed 4)", "*failed with 11005*"])
    picture = Path(re.search(r"picture: (.*)", result.stdout.str())[1])
    assert sorted(picture.parent.iterdir()) == [picture.with_suffix(".jsonl"), picture]
    with Image.open(picture) as image:
        assert max(image.size) == 720
    assert "exactly" in run("replay", "--headless", picture.with_suffix(".jsonl")).stdout


def test_the_options_set_the_seed_and_the_folder(pytester):
    pytester.makepyfile(TESTS)
    options = ("--kachaka-seed", "9", "--kachaka-failures", "out/sim")
    result = pytester.runpytest_subprocess("-k", "失敗", *options)
    result.stdout.fnmatch_lines(["seed 9 *", "picture: *out/sim/*.png"])


def test_the_examples_pass(pytester):
    pytester.makepyfile((ROOT / "examples" / "test_delivery.py").read_text())
    pytester.runpytest_subprocess().assert_outcomes(passed=2)
