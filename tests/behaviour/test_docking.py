"""Which way round the robot drives under a shelf, and shelves that it does not know."""

import math

import pytest

from tests.layouts import block, write_layout
from tests.poses import Pose, assert_near, assert_shelf_near

DOCK_ANY = "dock_any_shelf_with_registration"


def last_speed_before_docking(sim, *command):
    speeds = sim.trace(command, lambda: 0 if sim.state()["docked_shelf"] else sim.speed, every=0.1)
    return next(speed for speed in reversed(speeds) if abs(speed) > 0.05)


def shelf_at_a_location(folder, x, registered=True):
    contents = f"""\
chargers: [{{at: [-3.72, 0]}}]
robots: [{{at: [0, 0, 0]}}]
locations: [{{id: L01, at: [{x}, 1, 0]}}]
shelves: [{{id: S01, at: [{x}, 1, 0], registered: {registered}}}]
"""
    return write_layout(folder, contents)


def test_it_goes_head_first_where_there_is_room(simulate):
    assert last_speed_before_docking(simulate(shelves=[Pose(1, 0, 0)]), "dock_shelf") > 0


def test_it_goes_tail_first_when_the_nose_has_no_room(simulate):
    sim = simulate(shelves=[Pose(1, 0, 0)], unmapped=[block(1.2, -0.1, 1.25, 0.1)])
    assert last_speed_before_docking(sim, "dock_shelf") < 0
    assert_near(sim.pose, (1, 0, math.pi))
    assert sim.collisions == 0


@pytest.mark.parametrize("forward", [False, True])
def test_dock_any_shelf_honours_dock_forward(simulate, tmp_path, forward):
    sim = simulate(world=shelf_at_a_location(tmp_path, 2))
    assert (last_speed_before_docking(sim, DOCK_ANY, "L01", forward) > 0) == forward
    assert (sim.state()["docked_shelf"], sim.collisions) == ("S01", 0)


def test_head_first_fails_against_a_wall_where_tail_first_works(simulate, tmp_path):
    sim = simulate(world=shelf_at_a_location(tmp_path, 3.76))
    assert sim.do(DOCK_ANY, "L01", True) == 15602
    assert sim.do(DOCK_ANY, "L01", False) is None
    assert sim.collisions == 0


def test_dock_any_shelf_takes_whichever_stands_there(simulate):
    sim = simulate()
    assert sim.do(DOCK_ANY, "L01") == 11005
    sim.teleport(-1, 0, 0)
    sim.move("S01", 0.55, 1.25, 1.4)
    assert sim.do(DOCK_ANY, "L01") is None
    assert (sim.state()["docked_shelf"], sim.collisions) == ("S01", 0)


def test_an_unknown_shelf_is_registered_with_a_home_where_it_stood(simulate, tmp_path):
    sim = simulate(world=shelf_at_a_location(tmp_path, 2, registered=False))
    assert not sim.client.get_shelves()
    assert sim.do(DOCK_ANY, "L01") is None
    assert [shelf.id for shelf in sim.client.get_shelves()] == ["S01"]
    assert sim.client.get_moving_shelf_id() == "S01"
    assert sim.do("move_to_pose", -1, -1, 0) is None
    assert sim.do("return_shelf") is None
    assert_shelf_near(sim.shelf_pose("S01"), (2, 1, 0))


def test_dock_shelf_refuses_an_unknown_shelf(simulate, tmp_path):
    sim = simulate(world=shelf_at_a_location(tmp_path, 2, registered=False))
    sim.teleport(1.2, 1, 0)
    assert sim.do("dock_shelf") == 10250
