"""Fleets in one-lane corridors, and fleets with no manager."""

import math

import pytest

from benchmarks.navigation.traffic import run_corridors
from tests.fleets import assert_all_arrive, do_all, fleet
from tests.poses import assert_near

# One lane of 0.5 m, between rooms at x < -1.5 and x > 1.5.
CORRIDOR = """  - [[-1.5, -3], [-1.5, -0.3], [1.5, -0.3], [1.5, -3]]
  - [[-1.5, 3], [-1.5, 0.3], [1.5, 0.3], [1.5, 3]]
chargers: [{at: [-3.72, 2.4]}, {at: [3.72, 2.4, 3.1416]}, {at: [-3.72, -2.4]},
           {at: [3.72, -2.4, 3.1416]}]
"""
FACING = [(-2.3, 0, 0), (2.3, 0, math.pi)]
FAR_ENDS = [(3.2, 1, 0), (-3.2, 1, math.pi)]


@pytest.mark.parametrize("disturbed", [False, True])
@pytest.mark.parametrize("seed", range(5000, 5007))  # each has another number of robots
@pytest.mark.slow
def test_two_to_eight_robots_all_arrive_on_generated_sites(seed, disturbed):
    assert run_corridors(seed, disturbed).problems == []


def test_two_from_each_end_pass_through_one_lane(simulate, tmp_path):
    spawns = [(x, y, 0 if x < 0 else math.pi) for x in (-2.3, 2.3) for y in (-0.5, 0.5)]
    sim = simulate(world=fleet(tmp_path, spawns, CORRIDOR))
    assert_all_arrive(sim, [(-1.45 * x, y, yaw) for x, y, yaw in spawns])


@pytest.mark.parametrize("count", [3, 5])
def test_robots_in_a_ring_each_take_the_place_of_the_next(simulate, tmp_path, count):
    angles = [math.tau * index / count for index in range(count)]
    ring = [(1.5 * math.cos(angle), 1.5 * math.sin(angle), 0) for angle in angles]
    assert_all_arrive(simulate(world=fleet(tmp_path, ring)), ring[1:] + ring[:1])


def test_two_that_start_face_to_face_inside_it_both_arrive(simulate, tmp_path):
    sim = simulate(world=fleet(tmp_path, [(-0.5, 0, 0), (0.5, 0, math.pi)], CORRIDOR))
    assert_all_arrive(sim, FAR_ENDS)


@pytest.mark.parametrize("order", [1, -1])
def test_one_whose_goal_is_in_the_lane_lets_the_other_through_first(simulate, tmp_path, order):
    sim = simulate(world=fleet(tmp_path, FACING[::order], CORRIDOR))
    assert_all_arrive(sim, [(0.5, 0, 0), (-2.3, 0, math.pi)][::order])


def test_the_time_limit_names_the_paused_robot_that_was_waited_for(simulate, tmp_path):
    spawns = [(0.5, 0, 0), FACING[1]]
    sim = simulate("commands.time_limit=8", world=fleet(tmp_path, spawns, CORRIDOR))
    first, second = sim.robots
    first.start("move_to_pose", *FAR_ENDS[0])
    first.client.set_emergency_stop()
    second.start("move_to_pose", *FAR_ENDS[1])
    sim.until(lambda: not second.is_busy, every=0.5)
    assert second.results == [-2]
    assert "robot_1 stands in the way at (0.5" in sim.story()[-1]


def test_an_undock_that_never_gets_its_lane_keeps_the_shelf(simulate, tmp_path):
    spawns, shelves = [(0, 0, 0), (2, 0, math.pi)], "shelves: [{id: S01, at: [0, 0, 0]}]"
    world = fleet(tmp_path, spawns, f"chargers: [{{at: [-3.72, 2]}}]\n{shelves}")
    sim = simulate("fleet.patience=5", world=world)
    assert sim.do("dock_shelf") is None
    first, second = sim.robots
    second.teleport(0.6, 0, math.pi)
    second.start("move_to_pose", 0, 0, 0)  # so that it seems about to leave
    first.start("undock_shelf")
    sim.until(lambda: not sim.state()["docked_shelf"], every=0.03)
    second.client.cancel_command()
    sim.until(lambda: not first.is_busy, every=0.5)
    assert first.results[-1] == -9
    assert "robot_2 stands in the way" in sim.story()[-1]
    assert sim.state()["docked_shelf"] == "S01"


def test_a_paused_robot_is_waited_for_beyond_the_patience(simulate, tmp_path):
    sim = simulate("fleet.patience=5", world=fleet(tmp_path, FACING, CORRIDOR))
    first, second = sim.robots
    first.start("move_to_pose", *FAR_ENDS[0])
    sim.until(lambda: first.pose.x > -0.5)
    second.start("move_to_pose", *FAR_ENDS[1])
    first.client.set_emergency_stop()
    sim.step(30)
    assert second.is_busy
    first.press_power_button()
    assert do_all(sim, [("move_to_pose", *FAR_ENDS[0])]) == [None]
    sim.until(lambda: not second.is_busy, every=0.5)
    assert (second.results, second.collisions) == ([None], 0)


def test_a_cancelled_robot_frees_the_lane_that_it_had_booked(simulate, tmp_path):
    sim = simulate(world=fleet(tmp_path, [(-3, -1.5, 0), FACING[1]], CORRIDOR))
    first, second = sim.robots
    first.start("move_to_pose", *FAR_ENDS[0])
    sim.step(0.5)
    second.start("move_to_pose", *FAR_ENDS[1])
    sim.step(0.5)
    first.client.cancel_command()
    assert sim.until(lambda: not second.is_busy, every=0.5) < 25
    assert_near(second.pose, FAR_ENDS[1])


def test_a_robot_that_is_parked_in_the_lane_is_named(simulate, tmp_path):
    sim = simulate("fleet.patience=5", world=fleet(tmp_path, [FACING[0], (0, 0, 0)], CORRIDOR))
    assert do_all(sim, [("move_to_pose", *FAR_ENDS[0])]) == [19001]
    assert "robot_2 stands in the way at (0.00, 0.00)" in sim.story()[-1].replace("-0.00", "0.00")


def test_waiting_for_its_turn_does_not_count_against_the_time_limit(simulate, tmp_path):
    sim = simulate("commands.time_limit=20", world=fleet(tmp_path, FACING, CORRIDOR))
    assert_all_arrive(sim, FAR_ENDS)
    assert sim.time > 22


@pytest.mark.parametrize("managed", [True, False])
def test_only_a_managed_fleet_shares_where_a_shelf_was_left(simulate, managed):
    sim = simulate(f"fleet.managed={managed}", robots=2)
    assert sim.do("move_shelf", "S01", "L01", True) is None
    assert sim.do("return_home") is None
    errors = do_all(sim, [("lock", 1), ("return_shelf", "S01")])
    assert errors == [None, None if managed else 11005]


def test_an_unmanaged_robot_knows_another_only_from_its_scans(simulate, tmp_path):
    sim = simulate("fleet.managed=false", world=fleet(tmp_path, [(-2, 0, 0), (0, 0, 0)]))
    assert_all_arrive(sim, [(2, 0, 0)])
    assert do_all(sim, [("move_to_pose", 0, 0, 0)]) == [19001]
    assert "not on the map" in sim.story()[-1]


def test_unmanaged_robots_block_each_other_in_one_lane(simulate, tmp_path):
    sim = simulate("fleet.managed=false", world=fleet(tmp_path, FACING, CORRIDOR))
    assert 19001 in do_all(sim, [("move_to_pose", *goal) for goal in FAR_ENDS])
