"""A command that finds no way says why, and where."""

import re

import pytest

from tests.driver import ON_CHARGER
from tests.layouts import block
from tests.poses import Pose, assert_near


def partition(door):
    return [block(-0.55, door / 2, -0.45, 2.5), block(-0.55, -2.5, -0.45, -door / 2)]


def failure_of(sim, *command):
    """The story's line, and the last place that it gives."""
    assert sim.do(*command, every=0.1) == 19001
    line = next(line for line in reversed(sim.story()) if "failed" in line)
    x, y = re.findall(r"\((-?\d+\.\d+), (-?\d+\.\d+)\)", line)[-1]
    return line, Pose(float(x), float(y))


@pytest.mark.parametrize(
    ("mapped", "goal", "words", "place"),
    [
        ([], (50, 50), "is off the map", (50, 50)),
        ([], (0.5, 2.3), "off the map's free floor", (0.5, 2.3)),
        ([], (2.9, 0), "too tight for the robot", (2.9, 0)),
        ([], (1.5, -1.3), "S01 stands on the goal", (1.5, -1.3)),
        (partition(0.22), (1, 0), "too narrow for the robot", (-0.5, 0)),
        (partition(0), (1, 0), "no opening", (1, 0)),
    ],
)
def test_what_the_map_rules_out_fails_at_once_on_the_charger(simulate, mapped, goal, words, place):
    sim = simulate(spawn=ON_CHARGER, mapped=mapped)
    line, told = failure_of(sim, "move_to_pose", *goal, 0)
    assert words in line
    assert told.distance_to(place) < 0.15
    assert sim.time < 1
    assert sim.state()["charging"]
    assert_near(sim.pose, ON_CHARGER, 1e-3, 1e-3)


def test_a_shelf_that_fills_the_doorway_is_named_and_not_the_walls(simulate):
    sim = simulate(spawn=ON_CHARGER, mapped=partition(0.6), shelves=[(-1.7, 0.9, 0), (-0.5, 0, 0)])
    assert "S02 blocks the way" in failure_of(sim, "move_shelf", "S01", "L01")[0]


def test_a_delivery_that_the_shelf_cannot_pass_fails_before_the_fetch(simulate):
    sim = simulate(spawn=ON_CHARGER, mapped=partition(0.45), shelves=[Pose(-1.7, 0.9, 0)])
    line, told = failure_of(sim, "move_shelf", "S01", "L01")
    assert "too narrow for the shelf" in line
    assert told.distance_to((-0.5, 0)) < 0.15
    assert sim.state()["charging"]


def test_a_goal_that_is_too_tight_for_the_shelf_alone(simulate):
    sim = simulate(towing=True)
    assert "too tight for the shelf" in failure_of(sim, "move_to_pose", 2.82, 0, 1.5708)[0]


def test_a_parked_shelf_that_blocks_a_towing_robot_is_named(simulate):
    shelves = [Pose(-2, 0, 0), Pose(-0.5, 0, 0)]
    sim = simulate(spawn=(-2, 0, 0), mapped=partition(0.8), shelves=shelves)
    assert sim.do("dock_shelf") is None
    assert "S02 blocks the way" in failure_of(sim, "move_to_pose", 1, 0, 0)[0]


def test_clutter_is_named_by_the_story(simulate):
    crate = block(-0.6, -0.2, -0.4, 0.2, id="crate")
    sim = simulate(spawn=(-2, 0, 0), mapped=partition(0.7), unmapped=[crate])
    line, told = failure_of(sim, "move_to_pose", 1, 0, 0)
    assert "not on the map" in line
    assert "(crate)" in line
    assert told.distance_to((-0.6, 0)) < 0.25
