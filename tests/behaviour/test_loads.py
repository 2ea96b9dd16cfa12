"""Shelves with a payload, and parcels that come and go while the simulator runs."""

import math

import pytest

from kachaka_isaac_sim import InputError, Simulator
from tests.engines import ENGINES
from tests.layouts import write_layout

GOAL = (2, 1.5, 1.0)


def hall(folder, payload=0, more=""):
    text = f"""
robots: [{{at: [-2, 0, 0]}}]
locations: [{{id: L01, at: {list(GOAL)}}}]
shelves: [{{id: S01, at: [0, -1, 0], payload: {payload}}}]
"""
    return write_layout(folder, text + more, f"{payload}.yaml")


@pytest.mark.parametrize("engine", [each for each in ENGINES if "isaac" not in str(each)])
def test_a_loaded_shelf_is_delivered_as_exactly_as_an_empty_one(simulate, tmp_path, engine):
    times = {}
    for payload in (0, 8, 30) if engine == "mujoco" else (0, 30):
        sim = simulate(world=hall(tmp_path, payload), engine=engine)
        assert sim.do("move_shelf", "S01", "L01", True) is None
        x, y, yaw = sim.shelf_pose("S01")
        assert math.dist((x, y), GOAL[:2]) < 0.012
        assert abs(math.remainder(yaw - GOAL[2], math.pi)) < 0.016
        assert sim.collisions == 0
        times[payload] = sim.time
        sim.close()
    assert max(times.values()) < 1.5 * times[0]


def test_a_loaded_shelf_stops_short_of_a_drop(simulate, tmp_path):
    sim = simulate(world=hall(tmp_path, 30, "drops: [{at: [2.5, -1], size: [1, 1]}]"))
    sim.teleport(-0.6, -1)
    assert sim.do("dock_shelf") is None
    assert sim.do("move_forward", 3, speed=0.5) == 10105
    sim.step(1)
    sim.press_power_button()
    assert sim.do("move_forward", -0.5) is None
    assert sim.pose.x < 1.5


def test_a_parcel_is_added_to_a_shelf_under_way_and_removed(simulate):
    sim = simulate(towing=True)
    sim.add_parcel("P1", on="S01", size=(0.2, 0.15, 0.1), mass=1.5)
    assert sim.do("move_to_pose", -1, 0.5, 2) is None
    assert sim.state()["parcels"]["P1"] == pytest.approx([*sim.pose[:2], 0.791], abs=0.005)
    sim.remove("P1")
    assert (sim.state()["parcels"], sim.state()["docked_shelf"]) == ({}, "S01")


def test_parcels_go_along_when_their_shelf_is_moved_by_hand(simulate):
    sim = simulate()
    for name in ("P1", "P2"):
        sim.add_parcel(name, on="S01")
    for carry in (
        lambda: sim.move("S01", -1, 1, 2),
        lambda: sim.fault("shelf_moved"),
        lambda: sim.client.reset_shelf_pose("S01"),
    ):
        carry()
        sim.step(1)
        for x, y, z in sim.state()["parcels"].values():
            assert math.dist((x, y), sim.shelf_pose("S01")[:2]) < 0.17
            assert z == pytest.approx(0.791, abs=0.003)


def test_a_parcel_is_moved_to_the_floor_and_is_gone_after_a_reset(simulate):
    sim = simulate()
    sim.add_parcel("P1", on="S01")
    sim.move("P1", 1, 0)
    sim.step(1)
    assert sim.state()["parcels"]["P1"] == pytest.approx([1, 0, 0.05], abs=0.002)
    assert sim.check("move_forward", 1)["obstacle"] == "P1"
    sim.reset()
    assert sim.state()["parcels"] == {}


def test_things_are_put_on_top_of_a_rug(simulate):
    sim = simulate(towing=True)
    sim.add_parcel("P1", on="S01")
    sim.place_box("rug", -1.5, 0, size=(1.5, 1.5, 0.015))
    sim.teleport(-1.5, 0)
    sim.add_parcel("P2", at=(-2, 0.5))
    sim.step(1)
    heights = [z for _, _, z in sim.state()["parcels"].values()]
    assert (heights, sim.collisions) == (pytest.approx([0.806, 0.065], abs=0.002), 0)


def test_the_gate_lets_a_loaded_shelf_over_a_sill(simulate):
    sim = simulate(sweep_gate=True)
    sim.add_parcel("P1", on="S01")
    sim.place_box("sill", 0, 0.7, size=(5, 0.05, 0.003))
    assert sim.do("move_shelf", "S01", "L01") is None


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"on": "S09"}, "'S09'; the shelves are: S01"),
        ({"at": (3.0, 0)}, "is inside wall_east"),
        ({"at": (0, 0)}, "is inside robot_1"),
        ({}, "either on or at"),
        ({"on": "S01", "at": (1, 0)}, "either on or at"),
        ({"on": "S01", "size": (1, 1, 1)}, "make it smaller"),
        ({"on": "S01", "mass": -1}, "mass: should be greater"),
    ],
)
def test_a_parcel_with_no_place_is_refused(simulate, arguments, complaint):
    sim = simulate()
    with pytest.raises(InputError, match=complaint):
        sim.add_parcel("P1", **arguments)
    assert sim.state()["parcels"] == {}


def test_a_switch_is_no_mass_or_size(simulate, tmp_path):
    for payload, more, key in (
        ("true", "", "payload"),
        (0, "parcels: [{on: S01, mass: true}]", "mass"),
        (0, "parcels: [{on: S01, size: [0.1, 0.1, true]}]", r"size\[2\]"),
    ):
        with pytest.raises(InputError, match=f"{key}: should be a number"):
            Simulator(hall(tmp_path, payload, more))
    with pytest.raises(InputError, match="mass: should be a number"):
        simulate().add_parcel("P1", on="S01", mass=True)
