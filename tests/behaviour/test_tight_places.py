"""Dead ends, and shelves that stand close to walls."""

import math

import pytest

from tests.layouts import block, write_layout
from tests.poses import Pose, assert_near, assert_shelf_near

EAST_WALL, NORTH_WALL = 3.95, 2.95  # their faces, in the hall of `write_layout`
HALF_DEPTH, HALF_WIDTH = 0.1645, 0.2445  # of a shelf


def hall(folder, shelf, walls=""):
    contents = f"""\
chargers: [{{at: [-3.72, 0]}}]
robots: [{{at: [0, 0, 0]}}]
locations: [{{id: L01, at: [1, -1, 0]}}, {{id: END, at: [3.1, 0, 0]}}]
shelves: [{{id: S01, at: {list(shelf)}}}]
"""
    return write_layout(folder, walls + contents)


def dead_end(width):
    y = width / 2 + 0.05
    return f"  - [[2, {y}], [4, {y}]]\n  - [[2, {-y}], [4, {-y}]]\n"


def assert_fetched_and_put_back(sim, home):
    for command in (("move_shelf", "S01", "L01"), ("return_shelf",), ("return_home",)):
        assert sim.do(*command) is None, sim.story()[-1]
    assert_shelf_near(sim.shelf_pose("S01"), home)
    assert sim.collisions == 0


@pytest.mark.parametrize("width", [0.62, 0.8])
def test_it_leaves_under_the_shelf_with_which_it_has_shut_itself_in(simulate, tmp_path, width):
    sim = simulate(world=hall(tmp_path, (1, 1, 0), dead_end(width)))
    assert sim.do("move_shelf", "S01", "END", True) is None
    assert sim.pose.x > 3.4
    assert sim.do("return_home") is None
    assert_shelf_near(sim.shelf_pose("S01"), (3.1, 0, 0))
    assert sim.collisions == 0


def test_it_backs_out_of_a_dead_end_with_a_shelf(simulate, tmp_path):
    sim = simulate(world=hall(tmp_path, (1, 1, 0), dead_end(0.6)))
    assert sim.do("move_shelf", "S01", "END") is None
    speeds = sim.trace(("move_to_pose", 0, 1, 0), lambda: sim.speed, every=0.2)
    assert min(speeds) < -0.1
    assert sim.collisions == 0


@pytest.mark.parametrize(
    "degrees",
    [0, 35, 90, *(pytest.param(d, marks=pytest.mark.slow) for d in (3, 15, 55, 75, 87, 120, 165))],
)
def test_a_shelf_2_cm_from_a_wall_is_fetched_and_put_back(simulate, tmp_path, degrees):
    yaw = math.radians(degrees)
    reach = HALF_DEPTH * abs(math.cos(yaw)) + HALF_WIDTH * abs(math.sin(yaw))
    home = (EAST_WALL - 0.02 - reach, 1, yaw)
    assert_fetched_and_put_back(simulate(world=hall(tmp_path, home)), home)


@pytest.mark.parametrize("side", [0.02, 0.0206, 0.024])
def test_a_shelf_is_backed_along_a_wall_into_a_corner(simulate, tmp_path, side):
    home = (EAST_WALL - 0.025 - HALF_DEPTH, NORTH_WALL - side - HALF_WIDTH, 0)
    assert_fetched_and_put_back(simulate(world=hall(tmp_path, home)), home)


def test_a_shelf_that_stands_before_its_own_home_is_put_back(simulate, tmp_path):
    home = (EAST_WALL - 0.04 - HALF_DEPTH, 1, 0)
    sim = simulate(world=hall(tmp_path, home), profile="measured")
    for command in (
        ("move_shelf", "S01", "L01"),
        ("move_to_pose", home[0] - 0.55, 1, math.pi),
        ("undock_shelf",),
        ("return_shelf", "S01"),
    ):
        assert sim.do(*command) is None
    assert_shelf_near(sim.shelf_pose("S01"), home)


def test_it_stops_just_beside_a_goal_that_clutter_all_but_touches(simulate):
    sim = simulate(towing=True, unmapped=[block(1.3, HALF_WIDTH + 0.004, 1.7, 0.6)])
    assert sim.do("move_to_pose", 1.5, 0, 0) is None
    assert_near(sim.pose, (1.5, 0, 0))
    assert (sim.pose.y < -0.005, sim.collisions) == (True, 0)


def test_it_reaches_and_leaves_a_charger_that_a_shelf_stands_before(simulate, tmp_path):
    sim = simulate(world=hall(tmp_path, (-2.9, 0, 0)))
    assert sim.do("return_home") is None
    assert sim.do("move_to_location", "L01") is None
    assert_shelf_near(sim.shelf_pose("S01"), Pose(-2.9, 0, 0))
    assert sim.collisions == 0


@pytest.mark.parametrize("gap", [0.015, 0.03])
def test_it_leaves_a_corner_that_it_has_backed_into_beside_a_wall(simulate, tmp_path, gap):
    """The wall is in the front stop's lane, which is 3 cm wider than the hull on each side."""
    sim = simulate(world=hall(tmp_path, (1, 1, 0)))
    sim.teleport(EAST_WALL - 0.2, NORTH_WALL - 0.12 - gap, math.pi)
    assert sim.do("move_to_location", "L01") is None, sim.story()[-1]
    assert not sim.state()["front_stop"]["muted"]
    assert sim.collisions == 0


def test_it_leaves_a_charger_that_stands_close_beside_a_wall(simulate, tmp_path):
    at = f"[{{at: [-3.72, {NORTH_WALL - 0.145}, 0]}}]"
    sim = simulate(world=write_layout(tmp_path, f"chargers: {at}\nrobots: {at}\n"))
    assert sim.do("move_to_pose", 0, 0, 0) is None, sim.story()[-1]
    assert sim.collisions == 0


@pytest.mark.parametrize("gap", [0.0245, 0.026, 0.03])
def test_a_shelf_in_a_corner_is_edged_away_from_the_wall_beside_it(simulate, tmp_path, gap):
    home = (EAST_WALL - HALF_DEPTH - 0.04, NORTH_WALL - HALF_WIDTH - gap, 0)
    sim = simulate(world=hall(tmp_path, home, "  - [[2.4, 2.3], [2.4, 3]]\n"))
    assert_fetched_and_put_back(sim, home)
