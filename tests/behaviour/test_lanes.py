"""The sorting cell's lanes, and the shelves that they load."""

import math
import runpy
import sys
from pathlib import Path

import pytest

from tests.cells import FITS, LONG, TRUE_SIZES, exits_of, feed, write_cell

SMALL = ("box", (0.12, 0.1, 0.08))
TOP = 0.741  # m: of a shelf's board
EXAMPLE = Path(__file__).parents[2] / "examples" / "serve_sorting_cell.py"


def is_full(sim, lane):
    return sim.state()["cell"][lane]["shelf_full"]


@pytest.mark.parametrize("engine", ["mujoco", pytest.param("physx", marks=pytest.mark.physx)])
def test_a_lane_lays_a_row_on_a_shelf_until_it_is_full(simulate, tmp_path, engine):
    world = write_cell(tmp_path, 4, (2, 1, -0.7), shelves=("lane_b", "lane_c"))
    sim = simulate(TRUE_SIZES, world=world, engine=engine)
    shelves = sim.state()["shelves"]
    names = feed(sim, [SMALL, LONG, SMALL, SMALL, SMALL])
    sim.wait_until(lambda: is_full(sim, "lane_b") and is_full(sim, "lane_c"), timeout=60)
    state = sim.state()
    for name, shelf, height in (("p0", "S01", 0.08), ("p3", "S01", 0.08), ("p1", "S02", 0.2)):
        *place, z = state["parcels"][name]
        assert math.dist(place, shelves[shelf][:2]) < 0.2
        assert z == pytest.approx(TOP + height / 2, abs=0.003)
        assert state["shelves"][shelf] == pytest.approx(shelves[shelf], abs=0.01)
    assert state["cell"]["lane_b"]["waiting"] == 1
    assert sim.collect_parcels("S01") == ["p0", "p2", "p3"]
    sim.wait_until(lambda: sim.state()["cell"]["lane_b"]["waiting"] == 0, timeout=20)
    sim.step(3)
    assert sim.collect_parcels("S01") == names[-1:]


def test_a_lane_holds_its_parcels_apart_with_no_shelf_and_a_full_one_stops_the_infeed(
    simulate, tmp_path
):
    sim = simulate(TRUE_SIZES, world=write_cell(tmp_path, 3))
    names = feed(sim, [FITS] * 4)
    sim.step(15)
    state = sim.state()
    assert (state["cell"]["status"], state["cell"]["lane_b"]["waiting"]) == ("full", 3)
    places = [state["parcels"][name][0] for name in names]
    assert places[:3] == pytest.approx([13.75, 12.95, 12.15], abs=0.12)
    assert places[3] < 2.9
    sim.remove(names[0])
    assert exits_of(sim, names) == ["lane_b"] * 4


def test_a_parcel_goes_back_onto_the_lane_if_its_shelf_leaves(simulate, tmp_path):
    sim = simulate(TRUE_SIZES, world=write_cell(tmp_path, shelves=["lane_b"]))
    bay = sim.state()["shelves"]["S01"]
    feed(sim, [FITS])
    sim.wait_until(lambda: sim.state()["parcels"]["p0"][0] > 14.2, timeout=30)
    sim.move("S01", 16, -2, 0)
    sim.step(8)
    assert sim.state()["parcels"]["p0"][2] > 0.8
    assert sim.state()["cell"]["lane_b"]["waiting"] == 1
    sim.move("S01", *bay)
    sim.step(12)
    assert sim.collect_parcels("S01") == ["p0"]


@pytest.mark.slow
def test_the_example_carries_full_shelves_away(simulate, monkeypatch, capsys):
    sim = simulate(TRUE_SIZES, world="sorting_cell", realtime="lockstep")
    monkeypatch.setattr(sys, "argv", ["example", sim.address, "4"])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert "S01 has brought parcel_2 to packing" in capsys.readouterr().out
    state = sim.state()
    assert all(
        z > TOP or state["sorted"][n]["exit"] == "bin" for n, (*_, z) in state["parcels"].items()
    )
    sim.expect(happens=[{"delivered": "S03"}], min_sorted=100)
