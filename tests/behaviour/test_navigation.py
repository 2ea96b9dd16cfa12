"""Finding a way, and following it."""

import math

import numpy as np
import pytest

from benchmarks.errands import run_errand
from tests.layouts import block
from tests.poses import Pose, assert_near


def partition(door):
    """A wall across the room at x = -0.5, with a doorway."""
    return [
        block(-0.55, door / 2, -0.45, 2.5, id="north_half"),
        block(-0.55, -2.5, -0.45, -door / 2, id="south_half"),
    ]


def assert_reaches(sim, *goal):
    assert sim.do("move_to_pose", *goal) is None
    assert_near(sim.pose, goal)
    assert sim.collisions == 0


@pytest.mark.parametrize("seed", range(1000, 1006))
@pytest.mark.slow
def test_seeded_errands(seed):
    report = run_errand(seed)
    assert (report.failure, report.collisions) == ("", 0)
    assert (np.maximum(report.arrival, report.placement) < (0.03, 0.05)).all()


def test_it_rounds_a_corner_without_stopping(simulate):
    sim = simulate(spawn=(-2, -0.2, 0), mapped=[block(-0.3, -2.5, 0.3, 0.2)])
    speeds = np.array(sim.trace(("move_to_pose", 2, -0.2, 0), lambda: sim.speed))
    cruise = speeds[np.flatnonzero(speeds > 0.5)[0] : np.flatnonzero(speeds > 0.5)[-1]]
    assert cruise.min() > 0.45
    assert cruise.mean() > 0.68
    assert np.abs(np.diff(speeds)).max() * 30 < 1.6


@pytest.mark.parametrize("start", [(-2, 1, 0), (-1, -1, 2), (-1, 0.9, -1)])
@pytest.mark.parametrize(("towing", "door"), [(False, 0.4), (True, 0.7)])
def test_the_true_footprint_passes_a_narrow_door(simulate, towing, door, start):
    assert_reaches(simulate(towing=towing, spawn=start, mapped=partition(door)), 0.5, 1.2, 0)


@pytest.mark.parametrize(("towing", "door"), [(False, 0.25), (True, 0.5)])
def test_a_door_that_is_too_narrow_fails_at_once(simulate, towing, door):
    sim = simulate(towing=towing, spawn=(-2, 0, 0), mapped=partition(door))
    start = sim.time
    assert sim.do("move_to_pose", 1, 0, 0, every=0.1) == 19001
    assert sim.time - start < 1
    assert_near(sim.pose, (-2, 0, 0), 1e-3, 1e-3)


@pytest.mark.parametrize("goal", [(3, 0, 0), (50, 50, 0), (0.5, 2.3, 0), (1.5, -1.3, 0)])
def test_a_goal_in_a_wall_furniture_or_a_shelf_is_unreachable(simulate, goal):
    assert simulate().do("move_to_pose", *goal) == 19001


def test_it_goes_around_a_parked_shelf_and_not_between_its_legs(simulate):
    sim = simulate(shelves=[Pose(1, 0, 0)])
    poses = sim.trace(("move_to_pose", 2, 0, 0), lambda: sim.pose)
    assert min(pose.distance_to(Pose(1, 0)) for pose in poses) > 0.245 + 0.12


def test_it_gets_out_from_under_a_shelf(simulate):
    assert_reaches(simulate(shelves=[Pose()]), 0, 1, math.pi)


@pytest.mark.parametrize("towing", [False, True])
def test_it_replans_around_what_only_the_lidar_sees(simulate, towing):
    sim = simulate(
        towing=towing,
        spawn=(-2.4, 0, 0),
        unmapped=[block(1.2, -0.5, 1.5, 0.5)],
        people=[Pose(-0.5, 0, 0)],
    )
    assert_reaches(sim, 2.4, 0, 0)


def test_it_finds_an_obstacle_that_was_behind_it(simulate):
    assert_reaches(simulate(people=[Pose(-0.7, 0, 0)]), -2, 0, 0)


def test_a_way_that_stays_blocked_fails_after_the_patience(simulate):
    sim = simulate(spawn=(-2, 0, 0), mapped=partition(0.7), people=[Pose(-0.5, 0, 0)])
    assert sim.do("move_to_pose", 1, 0, 0) == 19001
    assert 10 < sim.times_of("failed")[0] < 25
    assert sim.collisions == 0


def test_it_waits_for_a_blocked_way_to_clear(simulate):
    sim = simulate(spawn=(-2, 0, 0), mapped=partition(0.7), shelves=[Pose(2, -1, 0)])
    sim.move("S01", -0.75, 0.05, math.pi / 2)
    sim.start("move_to_pose", 1, 0, 0)
    sim.step(8)
    assert sim.pose.x < -1
    sim.move("S01", 2, -1, 0)
    assert sim.finish() is None


DEAD_END = [
    block(1.5, 0.2, 3, 0.3, id="left"),
    block(1.5, -0.3, 3, -0.2, id="right"),
]


def test_it_backs_out_of_a_dead_end(simulate):
    sim = simulate(spawn=(2.6, 0, 0), mapped=DEAD_END)
    assert min(sim.trace(("move_to_pose", 0, 1, 0), lambda: sim.speed)) < -0.15
    assert sim.collisions == 0


@pytest.mark.parametrize("start", [(0, 1, 0), (2.2, 0, 0)])
def test_it_backs_into_a_dead_end_to_face_out(simulate, start):
    assert_reaches(simulate(spawn=start, mapped=DEAD_END), 2.5, 0, math.pi)


@pytest.mark.parametrize(
    "start", [(2.74, 0, 0), (2.85, 0, 1.5708), (2.75, 2.36, 0), (2.84, 0, math.pi)]
)
def test_it_leaves_a_wall_that_it_almost_touches(simulate, start):
    assert_reaches(simulate(spawn=start), 0, 0, 0)


def test_something_below_the_scan_ends_the_command(simulate):
    sim = simulate(unmapped=[block(1, -2, 1.1, 2, height=0.08)])
    assert sim.do("move_to_pose", 2, 0, 0) == 19001
    assert sim.time < 60


def test_it_goes_on_after_a_teleport(simulate):
    sim = simulate()
    sim.start("move_to_pose", 2, 0, 0)
    sim.step(1.5)
    sim.teleport(-1, 1, 2)
    assert sim.finish() is None
    assert_near(sim.pose, (2, 0, 0))


@pytest.mark.parametrize(
    ("towing", "person", "goal"),
    [(False, (0, -0.29, 0.7), (0.5, 1.2, 1.57)), (True, (-0.48, -0.04, -2.4), (-1.5, 0, 0))],
)
def test_the_tail_does_not_swing_into_the_blind_sector(simulate, towing, person, goal):
    assert_reaches(simulate(towing=towing, people=[Pose(*person)]), *goal)


def test_it_remembers_what_it_was_driven_past_by_hand(simulate):
    sim = simulate(towing=True, spawn=(-2, 0, 0), unmapped=[block(-0.3, -0.4, -0.05, -0.27)])
    sim.drive(0.3, 0, 6.6)
    sim.step(40)
    assert_reaches(sim, 0, 1, math.pi)
