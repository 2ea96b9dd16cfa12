"""Belts and laser gates that a layout places by themselves."""

import math

import pytest

from kachaka_isaac_sim import InputError, Simulator
from tests.cells import write_cell
from tests.layouts import write_layout

PARCEL = "box", (0.25, 0.2, 0.12)


def conveyor(folder, path, more=""):
    return write_layout(folder, f"belts: [{{id: feed, path: {path}, width: 0.6}}]\n{more}")


@pytest.mark.parametrize("engine", ["mujoco", pytest.param("physx", marks=pytest.mark.physx)])
def test_a_belt_carries_round_corners_of_any_angle_to_its_end(simulate, tmp_path, engine):
    path = [[-3, -2], [-0.5, -2], [-0.5, 0], [1, 1.2], [3, 0.8]]
    gate = "laser_gates: [{id: last, between: [[2.4, 0.62], [2.5, 1.19]], height: 0.85}]"
    sim = simulate(world=conveyor(tmp_path, path, gate), engine=engine)
    sim.feed_parcel("P", *PARCEL, belt="feed")
    sim.wait_until(lambda: sim.state()["laser_gates"]["last"]["blocked"], timeout=12)
    sim.set_belt("feed", 0)
    sim.step(1)
    x, y, z = sim.state()["parcels"]["P"]
    assert math.dist((x, y), (2.45, 0.9)) < 0.25
    assert z == pytest.approx(0.851, abs=0.002)
    sim.set_belt("feed", 1)
    sim.step(2)
    assert sim.state()["laser_gates"] == {"last": {"blocked": False, "count": 1}}
    assert sim.state()["parcels"]["P"][2] < 0.2


def test_a_stopped_belt_runs_again_at_its_own_speed(simulate, tmp_path):
    sim = simulate(world=conveyor(tmp_path, [[-3, 2], [3, 2]]))
    sim.set_belt("feed", 0.5)
    sim.feed_parcel("P", *PARCEL, belt="feed")
    sim.fault("stopped_belt", seconds=3)
    sim.step(2.9)
    assert (sim.state()["belts"], sim.state()["parcels"]["P"][0]) == (
        {"feed": 0},
        pytest.approx(-2.66, abs=0.02),
    )
    sim.step(2.1)
    assert sim.state()["parcels"]["P"][0] == pytest.approx(-1.7, abs=0.03)
    with pytest.raises(InputError, match="the belts are: feed"):
        sim.set_belt("other", 1)


def test_a_robot_drives_round_a_belt(simulate, tmp_path):
    sim = simulate(world=conveyor(tmp_path, [[0, -2], [0, 1]], "robots: [{at: [-1.5, -1, 0]}]"))
    assert sim.do("move_to_pose", 1.5, -1, 0) is None
    assert sim.collisions == 0


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ([[0, 0], [2, 0], [0.5, 1]], "it turns by 146°"),
        ([[0, 0], [0.3, 0]], "as long as it is wide"),
        ([[0, 0], [9, 0]], r"belts\[0\].*feed reaches outside the walls"),
    ],
)
def test_a_belt_that_cannot_be_built_is_refused(tmp_path, path, cause):
    with pytest.raises(InputError, match=cause):
        Simulator(conveyor(tmp_path, path))


def test_a_cell_must_have_room(tmp_path):
    with pytest.raises(InputError, match=r"sorting_cell.* stands in pillar_1"):
        Simulator(write_cell(tmp_path, furniture=[{"type": "pillar", "at": [12, 1]}]))
