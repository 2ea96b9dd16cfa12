"""Several robots in one world."""

import math

import pytest
from kachaka_api import pb2

from tests.fleets import assert_all_arrive, do_all, fleet
from tests.poses import Pose, assert_shelf_near

# 0.9 m wide, between rooms at x < -2.5 and x > 2.5, with a bay in its north side.
CORRIDOR = """  - [[-2.5, -3], [-2.5, -0.5], [2.5, -0.5], [2.5, -3]]
  - [[-2.5, 3], [-2.5, 0.5], [%s, 0.5], [%s, 1.4], [%s, 1.4], [%s, 0.5], [2.5, 0.5], [2.5, 3]]
chargers: [{at: [-3.72, 2.3]}, {at: [3.72, 2.3, 3.1416]}]
"""


@pytest.mark.parametrize(("seed", "radius"), [(0, 2.0), (1, 1.0), (2, 1.5), (3, 2.4)])
@pytest.mark.parametrize("count", [2, 4, 7])
@pytest.mark.slow
def test_robots_swap_places_across_a_room(simulate, tmp_path, count, radius, seed):
    spawns = [Pose(yaw=math.tau * n / count + seed / 3).ahead(-radius) for n in range(count)]
    sim = simulate(world=fleet(tmp_path, spawns), seed=seed)
    assert_all_arrive(sim, [spawn.ahead(2 * radius) for spawn in spawns])


@pytest.mark.parametrize("bay", [-1.6, -0.5, 0.8])
@pytest.mark.parametrize("towing", [False, True])
@pytest.mark.slow
def test_two_that_meet_in_a_corridor_use_its_passing_place(simulate, tmp_path, bay, towing):
    more = CORRIDOR % (bay, bay, bay + 1, bay + 1) + "shelves: [{id: S01, at: [-2, 0]}]" * towing
    sim = simulate(world=fleet(tmp_path, [(-2, 0, 0), (bay + 1, 0, 3.14)], more), towing=towing)
    wayside = []

    def watch():
        wayside.extend(robot.pose.y for robot in sim.robots)

    assert_all_arrive(sim, [(3.2, 0, 0), (-3.2, 0, 3.14)], watch)
    assert max(wayside) > 0.4


def test_an_idle_robot_is_driven_around_and_seen_in_the_scan(simulate, tmp_path):
    sim = simulate(world=fleet(tmp_path, [(-2, 0, 0), (0, 0, 0)]))
    x, y = sim.scan_points()
    assert x[(abs(y) < 0.1) & (x > 0)] == pytest.approx(2 - 0.15, abs=0.02)
    assert do_all(sim, [("move_to_pose", 2, 0, 0)]) == [None]
    assert do_all(sim, [("move_to_pose", 0, 0, 0)]) == [19001]


def test_of_two_that_want_one_shelf_one_gets_it_and_the_other_can_have_it_afterwards(simulate):
    sim = simulate(robots=2)
    assert do_all(sim, [("move_shelf", "S01", "L01")] * 2) == [None, -15]
    assert do_all(sim, [("lock", 1), ("return_shelf", "S01")]) == [None, -15]
    assert do_all(sim, [("undock_shelf",)]) == [None]
    assert do_all(sim, [("return_home",), ("return_shelf", "S01")]) == [None, None]
    assert_shelf_near(sim.shelf_pose("S01"), (1.5, -1.3, 0))


def test_each_robot_goes_home_to_a_charger_of_its_own(simulate):
    sim = simulate(robots=4)
    goals = [(0, 0, 0), (1, 0.5, 0), (-1, -0.5, 0), (0, -1, 0)]
    assert_all_arrive(sim, goals)
    assert do_all(sim, [("return_home",)] * 4) == [None] * 4
    assert all(robot.state()["charging"] for robot in sim.robots)
    chargers = [e.id for e in sim.client.get_locations() if e.type == pb2.LOCATION_TYPE_CHARGER]
    assert sorted(chargers) == ["home", "home2", "home3", "home4"]
