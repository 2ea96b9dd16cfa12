import math

import numpy as np
import pytest

from benchmarks.errands import run_errand
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.sim import controls
from tests.rig import Rig, assert_near, block


def partition(door, at=0.0):
    """A wall across the room at x = -0.5, with a doorway."""
    return [
        block(Rect(-0.55, at + door / 2, -0.45, 2.5), name="north_half"),
        block(Rect(-0.55, -2.5, -0.45, at - door / 2), name="south_half"),
    ]


def assert_reaches(rig, *goal):
    assert rig.do(model.MoveToPose(*goal)) is None
    assert_near(rig.pose, goal)
    assert rig.collisions == 0


@pytest.mark.parametrize("seed", range(1000, 1006))
def test_seeded_errands(seed):
    report = run_errand(seed)
    assert (report.failure, report.collisions) == ("", 0)
    assert (np.maximum(report.arrival, report.placement) < (0.03, 0.05)).all()


def test_it_rounds_a_corner_without_stopping():
    rig = Rig(at=(-2, -0.2, 0), mapped=[block(Rect(-0.3, -2.5, 0.3, 0.2))])
    speeds = np.array(rig.trace(model.MoveToPose(2, -0.2, 0), lambda: rig.speed))
    cruise = speeds[np.flatnonzero(speeds > 0.5)[0] : np.flatnonzero(speeds > 0.5)[-1]]
    assert cruise.min() > 0.45
    assert cruise.mean() > 0.68
    assert np.abs(np.diff(speeds)).max() * 30 < 1.6


@pytest.mark.parametrize("start", [(-2, 1, 0), (-1, -1, 2), (-1, 0.9, -1)])
@pytest.mark.parametrize(("make", "door"), [(Rig, 0.4), (Rig.towing, 0.7)])
def test_the_true_footprint_passes_a_narrow_door(make, door, start):
    assert_reaches(make(at=start, mapped=partition(door)), 0.5, 1.2, 0)


@pytest.mark.parametrize(("make", "door"), [(Rig, 0.25), (Rig.towing, 0.5)])
def test_a_door_that_is_too_narrow_fails_at_once(make, door):
    rig = make(at=(-2, 0, 0), mapped=partition(door))
    assert rig.do(model.MoveToPose(1, 0, 0)) == 19001
    assert rig.time < 1
    assert_near(rig.pose, (-2, 0, 0), 1e-3, 1e-3)


@pytest.mark.parametrize("goal", [(3, 0, 0), (50, 50, 0), (0.5, 2.3, 0), (1.5, -1.3, 0)])
def test_a_goal_in_a_wall_furniture_or_a_shelf_is_unreachable(goal):
    assert Rig().do(model.MoveToPose(*goal)) == 19001


def test_it_goes_around_a_parked_shelf_and_not_between_its_legs():
    rig = Rig(shelves=[Pose(1, 0, 0)])
    poses = rig.trace(model.MoveToPose(2, 0, 0), lambda: rig.pose)
    assert min(pose.distance_to(Pose(1, 0)) for pose in poses) > 0.245 + 0.12


def test_it_gets_out_from_under_a_shelf():
    assert_reaches(Rig(shelves=[Pose()]), 0, 1, math.pi)


@pytest.mark.parametrize("make", [Rig, Rig.towing])
def test_it_replans_around_what_only_the_lidar_sees(make):
    rig = make(
        at=(-2.4, 0, 0), unmapped=[block(Rect(1.2, -0.5, 1.5, 0.5))], people=[Pose(-0.5, 0, 0)]
    )
    assert_reaches(rig, 2.4, 0, 0)


def test_it_finds_an_obstacle_that_was_behind_it():
    assert_reaches(Rig(people=[Pose(-0.7, 0, 0)]), -2, 0, 0)


def test_a_way_that_stays_blocked_fails_after_the_patience():
    rig = Rig(at=(-2, 0, 0), mapped=partition(0.7), people=[Pose(-0.5, 0, 0)])
    assert rig.do(model.MoveToPose(1, 0, 0)) == 19001
    assert 10 < rig.time < 25
    assert rig.collisions == 0


def test_it_waits_for_a_blocked_way_to_clear():
    rig = Rig(at=(-2, 0, 0), mapped=partition(0.7), shelves=[Pose(2, -1, 0)])
    rig.engine.teleport("S01", Pose(-0.75, 0.05, math.pi / 2))
    rig.start(model.MoveToPose(1, 0, 0))
    rig.run(8)
    assert rig.pose.x < -1
    rig.engine.teleport("S01", Pose(2, -1, 0))
    assert rig.finish() is None


DEAD_END = [
    block(Rect(1.5, 0.2, 3, 0.3), name="left"),
    block(Rect(1.5, -0.3, 3, -0.2), name="right"),
]


def test_it_backs_out_of_a_dead_end():
    rig = Rig(at=(2.6, 0, 0), mapped=DEAD_END)
    assert min(rig.trace(model.MoveToPose(0, 1, 0), lambda: rig.speed)) < -0.15
    assert rig.collisions == 0


@pytest.mark.parametrize("start", [(0, 1, 0), (2.2, 0, 0)])
def test_it_backs_into_a_dead_end_to_face_out(start):
    assert_reaches(Rig(at=start, mapped=DEAD_END), 2.5, 0, math.pi)


@pytest.mark.parametrize(
    "start", [(2.74, 0, 0), (2.85, 0, 1.5708), (2.75, 2.36, 0), (2.84, 0, math.pi)]
)
def test_it_leaves_a_wall_that_it_almost_touches(start):
    assert_reaches(Rig(at=start), 0, 0, 0)


def test_something_below_the_scan_ends_the_command():
    rig = Rig(unmapped=[block(Rect(1, -2, 1.1, 2), height=0.08)])
    assert rig.do(model.MoveToPose(2, 0, 0)) == 19001
    assert rig.time < 60


def test_it_goes_on_after_a_teleport():
    rig = Rig()
    rig.start(model.MoveToPose(2, 0, 0))
    rig.run(1.5)
    rig.apply(controls.Teleport(Pose(-1, 1, 2)))
    assert rig.finish() is None
    assert_near(rig.pose, (2, 0, 0))


@pytest.mark.parametrize(
    ("make", "person", "goal"),
    [(Rig, (0, -0.29, 0.7), (0.5, 1.2, 1.57)), (Rig.towing, (-0.48, -0.04, -2.4), (-1.5, 0, 0))],
)
def test_the_tail_does_not_swing_into_the_blind_sector(make, person, goal):
    assert_reaches(make(people=[Pose(*person)]), *goal)


def test_it_remembers_what_it_was_driven_past_by_hand():
    rig = Rig.towing(at=(-2, 0, 0), unmapped=[block(Rect(-0.3, -0.4, -0.05, -0.27))])
    rig.drive(0.3, 0, 6.6)
    rig.run(40)
    assert_reaches(rig, 0, 1, math.pi)
