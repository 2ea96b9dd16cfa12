"""The sorting cell's line: measuring, pushing and plowing."""

import math

import pytest

from kachaka_isaac_sim import InputError
from tests.cells import CAN, FITS, LONG, TRUE_SIZES, exits_of, feed, sorted_as, write_cell

PHYSX = pytest.param("physx", marks=pytest.mark.physx)


@pytest.fixture
def cell(simulate, tmp_path):
    def start(*settings, capacity=8, at=(0, 0, 0), **options):
        return simulate(*settings, world=write_cell(tmp_path, capacity, at), **options)

    return start


def test_the_portal_measures_each_kind_and_it_leaves_by_its_exit(cell):
    sim = cell(at=(3, -2, 2.2))
    parcels = {
        ("box", (0.44, 0.31, 0.31)): ("B", "lane_b"),
        ("box", (0.46, 0.2, 0.1)): ("C", "lane_c"),
        ("box", (0.2, 0.2, 0.44)): ("B", "lane_b"),  # it fits on its side
        ("cylinder", (0.06, 0.06, 0.1)): ("D", "bin"),
        ("cylinder", (0.335, 0.335, 0.1)): ("C", "lane_c"),
        ("box", (0.2, 0.15, 0.008)): ("C", "lane_c"),
        ("box", (0.2, 0.15, 0.012)): ("B", "lane_b"),
    }
    records = sorted_as(sim, feed(sim, list(parcels)))
    assert [(each["class"], each["exit"]) for each in records] == list(parcels.values())
    for (shape, size), record in zip(parcels, records, strict=True):
        assert record["size"] == pytest.approx(size, abs=0.006)
        assert (record["roundness"] > 0.85) if shape == "cylinder" else (record["roundness"] < 0.75)


@pytest.mark.parametrize("engine", ["mujoco", PHYSX])
def test_runs_of_round_ones_and_changes_of_lane_all_go_right(cell, engine):
    sim = cell(TRUE_SIZES, engine=engine)
    small, large = ("cylinder", (0.08, 0.08, 0.16)), ("cylinder", (0.32, 0.32, 0.3))
    order = [LONG, small, large, CAN, LONG, FITS, LONG, ("box", (0.44, 0.31, 0.3)), LONG, small]
    wanted = [
        "lane_c",
        "bin",
        "bin",
        "bin",
        "lane_c",
        "lane_b",
        "lane_c",
        "lane_b",
        "lane_c",
        "bin",
    ]
    assert exits_of(sim, feed(sim, order, yaw=0.3)) == wanted
    sim.expect(min_sorted=100)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parcel", "way"),
    [
        (("box", (0.44, 0.31, 0.3)), "lane_b"),
        (("box", (0.58, 0.31, 0.3)), "lane_c"),
        (("cylinder", (0.32, 0.32, 0.32)), "bin"),
    ],
)
def test_an_exit_takes_forty_and_then_the_infeed_waits(simulate, parcel, way):
    sim = simulate(TRUE_SIZES, "auto_homing.enabled=false", world="sorting_cell")
    names = feed(sim, [parcel] * 41)
    sim.step(20)
    state = sim.state()
    assert (state["cell"]["status"], state["cell"][way]["waiting"]) == ("full", 40)
    heights = [state["parcels"][name][2] for name in names[:40]]
    assert min(heights) > (0.25 if way == "bin" else 0.9)
    assert sorted(sim.collect_parcels(way)) == sorted(names[:40])
    assert exits_of(sim, names) == [way] * 41


def test_a_round_one_that_cannot_be_pushed_alone_goes_to_lane_c(cell):
    sim = cell(TRUE_SIZES)
    sim.feed_parcel("can", *CAN)
    sim.step(0.3)
    sim.feed_parcel("box", *FITS)
    can, _ = sorted_as(sim, ["can", "box"])
    assert (can["class"], can["exit"], sim.state()["cell"]["counts"]["bin"]) == ("D", "lane_c", 0)
    with pytest.raises(AssertionError, match="of 2 parcels left by the right exit; 90 % expected"):
        sim.expect(min_sorted=90)


def test_one_blind_pair_is_outvoted_and_with_two_a_parcel_is_marked_and_goes_to_lane_c(cell):
    sim = cell()
    sim.fault("blind_camera")
    (seen,) = sorted_as(sim, feed(sim, [CAN]))
    assert (seen["measured"], seen["exit"]) == (True, "bin")
    sim.fault("blind_camera", pair="left")
    (unseen,) = sorted_as(sim, feed(sim, [CAN], "q"))
    assert [unseen[key] for key in ("measured", "size", "class", "exit")] == [
        False,
        None,
        "C",
        "lane_c",
    ]
    sim.clear_faults()
    assert exits_of(sim, feed(sim, [CAN], "r")) == ["bin"]


@pytest.mark.parametrize("after", [0.0, 0.2, 0.45])
def test_a_stopped_belt_holds_everything_and_nothing_is_missorted_afterwards(cell, after):
    sim = cell(TRUE_SIZES, seed=3)
    sim.start_feeder(10)
    sim.step(5 + after)
    sim.fault("stopped_belt", seconds=4)
    sim.step(2)
    before = sim.state()
    sim.step(1)
    assert before["cell"]["status"] == "stopped"
    for name, place in sim.state()["parcels"].items():
        assert name in before["sorted"] or math.dist(place, before["parcels"][name]) < 0.002
    sim.wait_until(lambda: len(sim.state()["sorted"]) == 10, timeout=30)
    sim.expect(min_sorted=100)


def test_a_jam_stops_the_infeed_and_what_piled_up_goes_to_lane_c(cell):
    sim = cell(TRUE_SIZES)
    sim.fault("jam")
    piled = feed(sim, [FITS, CAN])
    sim.wait_until(lambda: sim.state()["cell"]["status"] == "jammed", timeout=10)
    sim.step(3)
    assert sim.state()["sorted"] == {}
    sim.clear_faults()
    assert exits_of(sim, piled) == ["lane_c", "lane_c"]
    assert sim.state()["cell"]["status"] == "running"
    assert exits_of(sim, feed(sim, [FITS, CAN], "q")) == ["lane_b", "bin"]


def test_a_seed_repeats_the_stream_and_its_measurements_and_so_does_a_reset(cell):
    def run(sim):
        sim.start_feeder(2)
        return sorted_as(sim, ["parcel_1", "parcel_2"]), sim.state()["parcels"]

    first = cell(seed=5)
    records, places = run(first)
    assert run(cell(seed=5)) == (records, places)
    first.reset()
    assert (first.state()["sorted"], first.state()["parcels"]) == ({}, {})
    assert run(first)[0] == records
    assert run(cell(TRUE_SIZES, seed=6))[0][0]["size"] != pytest.approx(
        records[0]["size"], abs=0.01
    )


def test_what_cannot_be_fed_is_refused_with_its_cause(cell):
    sim = cell(TRUE_SIZES)
    sim.feed_parcel("first", *FITS)
    refused = {
        "'first' is taken": ("first", *FITS),
        "would lie on first": ("second", *FITS),
        "'box' or 'cylinder'": ("ball", "sphere", (0.1, 0.1, 0.1)),
        "0.85 m or less from corner to corner": ("wide", "box", (0.3, 1.0, 0.1)),
        "0.6 m high or less": ("tall", "box", (0.3, 0.3, 0.9)),
        "each edge needs 0.003 m": ("film", "box", (0.3, 0.3, 0.001)),
        "both its diameter": ("oval", "cylinder", (0.3, 0.2, 0.1)),
        "size": ("void", "box", (0.3, math.nan, 0.1)),
    }
    for cause, arguments in refused.items():
        with pytest.raises(InputError, match=cause):
            sim.feed_parcel(*arguments)
    assert exits_of(sim, ["first"]) == ["lane_b"]
    sim.remove("first")
    with pytest.raises(InputError, match="taken by a parcel that has been sorted"):
        sim.feed_parcel("first", *FITS)
    assert (sim.state()["cell"]["fed"], sim.state()["parcels"]) == (1, {})


def test_a_world_with_no_cell_says_so(simulate):
    sim = simulate()
    assert (sim.state()["cell"], sim.state()["sorted"]) == (None, {})
    for call in (lambda: sim.feed_parcel("a", *FITS), sim.start_feeder, lambda: sim.fault("jam")):
        with pytest.raises(InputError, match="no sorting cell"):
            call()
    with pytest.raises(InputError, match="no sorting cell"):
        sim.expect(min_sorted=1)


@pytest.mark.physx
def test_an_engine_with_no_cameras_asks_for_true_sizes(cell):
    with pytest.raises(InputError, match=r"set sorting\.true_sizes=true, because .* no cameras"):
        cell(engine="physx").feed_parcel("a", *FITS)
