"""No command fails where the independent check finds a way."""

import pytest

from benchmarks.navigation.runner import run_site
from benchmarks.navigation.way import State, WayCheck
from kachaka_isaac_sim.firmware.commands import model
from tests.rig import Rig
from tests.sites import SHARED, needs_shared


def problems(records):
    assert sum(not record.failure for record in records) > len(records) / 2
    return [record.problem for record in records if record.problem]


def test_a_few_commands_on_a_hard_site():
    assert problems(run_site(5000, count=5)) == []


@pytest.mark.parametrize("profile", ["spec", "measured"])
@pytest.mark.parametrize("seed", range(5001, 5006))
@pytest.mark.slow
def test_a_sample_of_hard_sites(seed, profile):
    assert problems(run_site(seed, profile)) == []


@pytest.mark.parametrize(
    ("seed", "profile", "count"),
    [
        pytest.param(31, "spec", 19, id="clutter touches a shelf's home"),
        pytest.param(221, "spec", 3, id="a home in a corner"),
        pytest.param(240, "spec", 18, id="a shelf's leg in the stop zone"),
        pytest.param(618, "measured", 4, id="shut in, with many ways to a shelf"),
        pytest.param(83, "measured", 1, id="an S-bend at speed"),
        pytest.param(89, "measured", 8, id="an S-bend between walls"),
    ],
)
@pytest.mark.slow
def test_sites_of_a_hard_kind(seed, profile, count):
    assert problems(run_site(seed, profile, count)) == []


@needs_shared
@pytest.mark.parametrize("undock", [False, True])
@pytest.mark.parametrize("place", ["L46", "L64", "L67", "L74"])
@pytest.mark.parametrize("shelf", ["S01", "S02", "S03"])
@pytest.mark.slow
def test_deliveries_in_the_real_apartment(shelf, place, undock):
    rig = Rig(world=SHARED / "apartment")
    check, delivery = WayCheck(rig.simulation.world, rig.simulation.config), (shelf, place, undock)
    rig.run(0.1)
    before = State.of(rig.simulation)
    error = rig.do(model.MoveShelf(*delivery))
    assert error is None or not check.has_way(before, model.MoveShelf(*delivery))
    assert rig.do(model.ReturnHome()) is None
    assert rig.collisions == 0
