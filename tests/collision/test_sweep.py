import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from kachaka_isaac_sim.collision.motion import Motion
from kachaka_isaac_sim.collision.shape import Piece, Shape
from kachaka_isaac_sim.collision.sweep import first_contact
from kachaka_isaac_sim.geometry import Pose, Rect

MM, DEGREE = 0.001, math.radians(1)


def block(x, y, depth, width, bottom=0.0, top=1.0):
    return Piece(Rect.centred(x, y, depth, width).corners(), bottom, top)


def post(x, y, radius):
    return Piece(np.array([[x, y]]), 0.0, 1.0, radius)


def moving(*poses, start=0.0, seconds=1.0):
    return Motion(start + np.linspace(0, seconds, len(poses)), np.array(poses, float))


CART = Shape([block(0, 0, 0.4, 0.2, top=0.1)])
WALL = Shape([block(1.05, 0, 0.1, 10)])  # its face is at x = 1


def test_a_straight_move_meets_a_wall_at_the_right_time():
    contact = first_contact(CART, moving((0, 0, 0), (4, 0, 0), start=10, seconds=2), WALL)
    assert contact.pose == pytest.approx((0.8, 0, 0), abs=MM / 2)
    assert contact.time == pytest.approx(10.4, abs=MM)


def test_a_grazing_approach_is_as_exact():
    contact = first_contact(CART, moving((0.7, -4, 0), (0.9, 4, 0)), WALL)
    assert contact.pose[:2] == pytest.approx((0.8, 0), abs=MM)


@pytest.mark.parametrize("way", [1, -1])
def test_a_turn_swings_a_corner_into_a_wall_that_both_ends_clear(way):
    contact = first_contact(CART, moving((0.79, 0, 0), (0.79, 0, way * math.pi)), WALL)
    angle = math.atan(0.5) - math.acos(0.21 / math.hypot(0.2, 0.1))
    assert contact.pose.yaw == pytest.approx(way * angle, abs=DEGREE / 5)


def test_nothing_is_too_thin_to_be_met():
    wire = Shape([post(70, 0.05, 1e-4)])
    assert first_contact(CART, moving((0, 0, 0), (100, 0, 0)), wire).pose.x == pytest.approx(
        69.8, abs=MM
    )


def test_a_hollow_thing_is_its_pieces():
    legs = [block(x, y, 0.04, 0.04, top=0.7) for x in (1, 2) for y in (-0.3, 0.3)]
    table, through = (
        Shape([*legs, block(1.5, 0, 1.1, 0.7, 0.7, 0.73)]),
        moving((0, 0, 0), (3, 0, 0)),
    )
    assert first_contact(CART, through, table) is None
    loaded = Shape([*CART.pieces, block(0, 0, 0.2, 0.2, 0.1, 0.8)])
    contact = first_contact(loaded, through, table)
    assert (contact.piece, contact.obstacle_piece) == (1, 4)
    assert contact.pose.x == pytest.approx(0.85, abs=MM)
    assert first_contact(loaded, through, table, among=np.arange(5) < 4) is None


def test_the_margin_counts_a_near_miss():
    along = moving((0.795, -3, 0), (0.7, 3, 0))
    assert first_contact(CART, along, WALL) is None
    assert first_contact(CART, moving(*along.poses[::-1]), WALL, margin=0.004) is None
    assert first_contact(
        CART, moving(*along.poses[::-1]), WALL, margin=0.01
    ).pose.x == pytest.approx(0.79, abs=MM)


@pytest.mark.parametrize("gap", [-0.001, 0.0, 0.005])
def test_what_is_too_near_at_the_start_may_leave_but_not_press_on_or_scrape_along(gap):
    def meets(dx, dy):
        motion = moving((0.8 - gap, 0, 0), (0.8 - gap + dx, dy, 0))
        return first_contact(CART, motion, WALL, margin=0.01) is not None

    assert [meets(-0.5, 0), meets(0.002, 0), meets(0, 0.5), meets(0, 0)] == [
        False,
        True,
        True,
        False,
    ]


def test_two_movers_are_judged_over_the_time_that_they_share():
    east = moving((-2, 0, 0), (2, 0, 0), seconds=4)

    def north(start):
        return moving((0, -2, math.pi / 2), (0, 2, math.pi / 2), start=start, seconds=4)

    assert first_contact(CART, east, CART, north(0)).time == pytest.approx(1.7, abs=MM)
    assert first_contact(CART, east, CART, north(1)) is None  # the same floor, a second later
    assert first_contact(CART, east, CART, Motion.standing(Pose(), 0, 1.5)) is None
    assert first_contact(CART, east, CART, Motion.standing(Pose(), 5, 6)) is None
    assert first_contact(CART, east, CART, Pose()).time == pytest.approx(1.6, abs=MM)


def test_among_4000_pieces_a_sweep_makes_a_handful_of_exact_tests():
    forest = Shape([post(x, y, 0.05) for x in range(80) for y in range(50)])
    assert first_contact(CART, moving((10.5, 20.5, 0), (30.5, 20.5, 0)), forest) is None
    assert forest.exact_tests == 0
    assert first_contact(CART, moving((10.2, 20.2, -0.79), (10.8, 19.8, -0.79)), forest) is None
    assert 0 < forest.exact_tests <= 4
    forest.exact_tests = 0
    assert first_contact(CART, moving((10.5, 20, 0), (30.5, 20, 0)), forest)
    assert forest.exact_tests <= 6


numbers = st.floats(-1, 1).map(lambda value: round(value, 3))
poses = st.tuples(numbers, numbers, numbers.map(lambda value: 4 * value))


@given(st.lists(poses, min_size=2, max_size=3), st.lists(poses, min_size=2, max_size=3))
def test_it_agrees_with_dense_sampling_while_both_move_and_turn(own, theirs):
    bar = Shape([block(0.3, 0, 0.8, 0.1)])
    own, theirs = moving((-3, 0, 0), *own), moving(*theirs)

    def gaps(times):
        def outlines(shape, motion):
            x, y, yaw = motion.sampled(times).poses.T
            corners = shape.corners[0] * np.exp(1j * yaw)[:, None] + (x + 1j * y)[:, None]
            return shapely.polygons(np.stack((corners.real, corners.imag), axis=-1))

        return shapely.distance(outlines(CART, own), outlines(bar, theirs))

    contact = first_contact(CART, own, bar, theirs)
    if contact:
        assert gaps(np.array([contact.time]))[0] < MM
    assert gaps(np.linspace(0, contact.time - 0.001 if contact else 1, 1500)).min() > 0
