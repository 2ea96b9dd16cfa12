"""Moves that need no route, and the charger."""

import math

import numpy as np
import pytest

from tests.driver import ON_CHARGER, PERIOD
from tests.poses import Pose, assert_near, assert_shelf_near


@pytest.mark.parametrize("distance", [1.0, -0.5, 0.02, 0.0])
def test_move_forward(simulate, distance):
    sim = simulate(spawn=(0, 0, 0.4))
    assert sim.do("move_forward", distance) is None
    assert_near(sim.pose, Pose(0, 0, 0.4).ahead(distance), 0.015, 0.03)


def test_reversing_into_a_wall_fails(simulate):
    assert simulate(spawn=(2.7, 0, math.pi)).do("move_forward", -1) == -9


@pytest.mark.parametrize("towing", [False, True])
@pytest.mark.parametrize("angle", [1.0, -4.0, 2 * math.tau])
def test_rotate_in_place_turns_the_whole_angle(simulate, towing, angle):
    sim = simulate(towing=towing)
    yaws = np.unwrap(sim.trace(("rotate_in_place", angle), lambda: sim.pose.yaw, every=0.2))
    assert yaws[-1] == pytest.approx(angle, abs=0.02)
    assert sim.pose.distance_to(Pose()) < 0.005


def test_move_by_velocity_runs_for_its_duration(simulate):
    sim = simulate()
    assert sim.do("move_by_velocity_with_muted_sensors", -0.1, 3) is None
    assert sim.pose.x == pytest.approx(-0.3, abs=0.01)


@pytest.mark.parametrize(
    "command", [("return_home",), ("move_to_location", "home"), ("move_to_pose", *ON_CHARGER)]
)
def test_the_robot_backs_onto_the_charger(simulate, command):
    sim = simulate()
    speeds = sim.trace(command, lambda: (sim.pose.x, sim.speed))
    assert max(speed for x, speed in speeds if x < -2.45) <= 1e-3
    assert_near(sim.pose, ON_CHARGER, 0.01, 0.03)
    assert (sim.state()["charging"], sim.collisions) == (True, 0)


def test_return_home_puts_the_shelf_away_first(simulate):
    sim = simulate()
    sim.do("move_shelf", "S01", "L01")
    assert sim.do("return_home") is None
    assert_shelf_near(sim.shelf_pose("S01"), (1.5, -1.3, 0))
    assert sim.state()["charging"]


@pytest.mark.parametrize(
    ("at", "command"), [(ON_CHARGER, ("return_home",)), ((0, 0, 0), ("depart_from_charger",))]
)
def test_what_is_so_already_moves_nothing(simulate, at, command):
    sim = simulate(spawn=at)
    assert sim.do(*command) is None
    assert_near(sim.pose, at, 1e-4, 1e-4)


@pytest.mark.parametrize(
    "command", [("depart_from_charger",), ("move_to_location", "L01"), ("rotate_in_place", 3)]
)
def test_the_robot_leaves_the_charger_without_touching_it(simulate, command):
    sim = simulate(spawn=ON_CHARGER)
    assert sim.do(*command) is None
    assert (sim.state()["charging"], sim.collisions) == (False, 0)


def test_localize_turns_once_and_mends_the_belief(simulate):
    sim = simulate()
    sim.believe(1, 1, 1)
    yaws = np.unwrap(sim.trace(("localize",), lambda: sim.pose.yaw, every=0.2))
    assert yaws[-1] == pytest.approx(math.tau, abs=0.02)
    assert_near(sim.believed_pose, sim.pose)


def test_auto_homing_waits_for_thirty_idle_seconds(simulate):
    sim = simulate()
    sim.step(40)
    assert (sim.is_busy, sim.results) == (False, [])
    sim.client.set_auto_homing_enabled(True)
    sim.step(20)
    sim.do("speak", "busy", every=PERIOD)
    assert sim.until(lambda: sim.is_busy) == pytest.approx(30, abs=0.1)
    assert sim.finish() is None
    sim.step(40)
    assert sim.state()["charging"]
    assert len(sim.results) == 2


def test_auto_homing_gives_way_to_any_command(simulate):
    sim = simulate("auto_homing.enabled=true", "auto_homing.idle_time=1")
    sim.step(3)
    assert sim.do("move_to_location", "L01") is None
    assert sim.results == [10001, None]


def test_localize_does_not_turn_with_a_wall_close_behind(simulate):
    sim = simulate(spawn=(2.8, 0, math.pi))
    assert (sim.do("localize"), sim.collisions) == (None, 0)
