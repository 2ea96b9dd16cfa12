"""Doorways, from any side."""

import math

import pytest

from tests.layouts import write_layout
from tests.poses import Pose, assert_near


def doorway(folder, width, slant, shelf=None):
    """In a wall through the origin that faces `slant`."""
    ends, sides = (
        [list(Pose(yaw=slant + math.pi / 2).ahead(way * reach)[:2]) for way in (1, -1)]
        for reach in (3 / math.cos(slant), width / 2)
    )
    more = f"  - {ends}\ndoors: [{{between: {sides}, type: doorway}}]\n"
    if shelf:
        more += f"shelves: [{{id: S01, at: {list(shelf)}}}]\n"
    return write_layout(folder, more + "chargers: [{at: [-3.7, -2.6]}]")


@pytest.mark.parametrize("slant", [0.0, 0.45])
@pytest.mark.parametrize("degrees", [-75, -50, -25, 0, 35, 60, 75])
@pytest.mark.parametrize(("towing", "width"), [(True, 0.8), (False, 0.5)])
@pytest.mark.slow
def test_it_gets_through_from_any_side(simulate, tmp_path, towing, width, degrees, slant):
    angle, frame = math.radians(degrees), Pose(yaw=slant)
    start = frame.compose(Pose(yaw=angle).ahead(-1.8))
    goal = frame.compose(Pose(yaw=-angle * (degrees % 2 or -1)).ahead(1.8))
    sim = simulate(
        towing=towing, world=doorway(tmp_path, width, slant, towing and start), spawn=start
    )
    assert sim.do("move_to_pose", *goal) is None
    assert_near(sim.pose, goal)
    assert sim.collisions == 0


def test_a_shelf_is_not_taken_through_a_gap_that_is_too_narrow(simulate, tmp_path):
    sim = simulate(towing=True, world=doorway(tmp_path, 0.5, 0.0, (-1.5, 0, 0)), spawn=(-1.5, 0, 0))
    assert sim.do("move_to_pose", 1.5, 0, 0) == 19001
    assert sim.collisions == 0
