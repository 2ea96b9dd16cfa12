"""The robot's own part under `--navigator nav2`. A driver of straight lines stands in for Nav2."""

import math

import pytest

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.firmware.commands.model import MoveShelf, MoveToPose, ReturnHome
from kachaka_isaac_sim.geometry import Pose, Rect, wrap_angle
from tests.rig import Rig, assert_near, assert_shelf_near, block

GAVE_UP = "Nav2 gave up, with its code 104"
DEAD_END = [block(Rect(1.0, y, 3.0, y + 0.1), name=f"side{y}") for y in (-0.32, 0.22)]
GAP = [block(Rect(0.5, low, 0.6, high), name=f"jamb{low}") for low, high in ((-3, -0.3), (0.3, 3))]
BOX = block(Rect.centred(1.5, 0, 0.4, 0.4))


class WithNav2(Rig):
    def __init__(self, gives_up=lambda rig: False, **options):
        super().__init__(remote=True, **options)
        self.goals, self.turn_rate, self._gives_up = [], 0.0, gives_up
        self.left_by_nav2 = math.inf  # m to its goal, when it last steered

    def finish(self):
        self.run_until(lambda: self._steer() or not self.commands.is_busy)
        assert self.collisions == 0
        return self.results[-1]

    def _steer(self):
        self.turn_rate = max(self.turn_rate, abs(self.base.drive.angular))
        if not (goal := self.robot.firmware.remote_navigator.goal.value):
            return
        self.goals += [goal] * (goal not in self.goals)
        here = self.base.localization.belief.value.pose
        left, off = here.distance_to(goal.pose), wrap_angle(here.bearing_to(goal.pose) - here.yaw)
        self.left_by_nav2 = left
        if self._gives_up(self):
            self.control("report_navigation", goal.number, ErrorCode.UNREACHABLE, GAVE_UP)
        elif left < 0.06:
            self.control("report_navigation", goal.number)
        else:
            self.control("set_autonomous_velocity", min(left, 0.5) * (abs(off) < 0.1), 3 * off)

    @property
    def message(self):
        return self.commands.history.value[-1].message


def test_on_open_floor_nav2_gets_the_goal_itself():
    rig = WithNav2(at=(-1, 0, 0))
    assert rig.do(MoveToPose(1.5, 0, 2)) is None
    assert [goal.pose for goal in rig.goals] == [Pose(1.5, 0, 2)]
    assert_near(rig.pose, (1.5, 0, 2))


@pytest.mark.parametrize(("x", "reason"), [(3.02, "off the map's free floor"), (50, "off the map")])
def test_a_hopeless_goal_fails_at_once_and_never_reaches_nav2(x, reason):
    rig = WithNav2()
    assert rig.do(MoveToPose(x, 0, 0)) is ErrorCode.UNREACHABLE
    assert (rig.goals, reason in rig.message, rig.time < 1) == ([], True, True)


def test_it_drives_into_and_backs_out_of_a_place_with_no_room_to_turn():
    rig = WithNav2(at=(-1, 0, 0), mapped=DEAD_END)
    assert rig.do(MoveToPose(1.5, 0, 0)) is None
    assert_near(rig.pose, (1.5, 0, 0))
    assert 0 < rig.goals[0].pose.x < 1
    assert rig.do(MoveToPose(-1, 0, 0)) is None
    assert_near(rig.pose, (-1, 0, 0))
    assert len(rig.goals) == 2


def test_it_arrives_if_nav2_gives_up_just_short():
    rig = WithNav2(lambda rig: rig.pose.x > 0.85)
    assert rig.do(MoveToPose(1, 0, 1)) is None
    assert_near(rig.pose, (1, 0, 1))


def test_if_it_cannot_finish_where_nav2_gave_up_the_message_has_both_reasons():
    def gives_up_for_a_new_box(rig):
        if is_near := rig.pose.x > 0.85:
            rig.control("place_box", "box", 1.4, 0)
        return is_near

    rig = WithNav2(gives_up_for_a_new_box)
    assert rig.do(MoveToPose(1.2, 0, 0)) is ErrorCode.UNREACHABLE
    assert "not on the map blocks the way" in rig.message
    assert rig.message.endswith(GAVE_UP)


# For a goal that the box hides whole, the robot first drives round to look.
@pytest.mark.parametrize(("x", "seconds"), [(1.3, 20), (1.5, 25)])
def test_it_takes_back_a_goal_on_which_something_stands_and_fails_soon(x, seconds):
    rig = WithNav2(at=(-1, 0, 0), unmapped=[BOX])
    assert rig.do(MoveToPose(x, 0, 0)) is ErrorCode.UNREACHABLE
    assert "not on the map blocks the way" in rig.message
    assert rig.left_by_nav2 > 1
    assert rig.time < seconds


def test_it_takes_back_a_goal_beside_a_box_and_arrives():
    rig = WithNav2(at=(-1, 0, 0), unmapped=[BOX])
    assert rig.do(MoveToPose(1.5, 0.4, 0)) is None
    assert_near(rig.pose, (1.5, 0.4, 0))
    assert rig.left_by_nav2 > 1


def test_the_legs_of_its_own_shelf_do_not_make_it_take_the_goal_back():
    rig = WithNav2(at=(0, 0, 0), shelves=[Pose(0, 0, 0)])
    assert rig.hardware.raise_pin()
    assert rig.do(MoveToPose(1.5, 0, 0)) is None
    assert rig.left_by_nav2 < 0.06


def test_on_open_floor_a_failure_of_nav2_is_not_covered_up():
    rig = WithNav2(lambda _: True, at=(-2, 0, 0))
    assert rig.do(MoveToPose(2, 0, 0)) is ErrorCode.UNREACHABLE
    assert rig.message.endswith(GAVE_UP)
    assert rig.pose.x == pytest.approx(-1, abs=0.05)


def test_it_leaves_a_spot_of_open_floor_on_which_nav2_cannot_move():
    rig = WithNav2(lambda rig: -1 < rig.pose.x < -0.5, at=(-2, 0, 0))
    assert rig.do(MoveToPose(2, 0, 0)) is None
    assert len(rig.goals) == 2


def test_it_passes_a_gap_at_which_nav2_gives_up_and_hands_back():
    rig = WithNav2(lambda rig: 0 < rig.pose.x < 0.6, at=(-1, 0, 0), mapped=GAP)
    assert rig.do(MoveToPose(2.2, 0, 0)) is None
    assert [goal.pose.x for goal in rig.goals] == [2.2, 2.2]


def test_a_cramped_start_does_not_hide_the_gap_that_nav2_cannot_plan_through():
    post = block(Rect(-2.05, 0.33, -1.95, 0.43), name="post")
    rig = WithNav2(lambda rig: rig.pose.x < 0.6, at=(-2, 0, 0), mapped=[*GAP, post])
    assert rig.do(MoveToPose(2.2, 0, 0)) is None
    assert len(rig.goals) == 2


def test_if_the_gap_is_blocked_the_message_has_both_reasons():
    plug = block(Rect(0.5, -0.29, 0.6, 0.29))
    rig = WithNav2(lambda rig: rig.pose.x > -0.2, at=(-1, 0, 0), mapped=GAP, unmapped=[plug])
    assert rig.do(MoveToPose(2.2, 0, 0)) is ErrorCode.UNREACHABLE
    assert "not on the map blocks the way" in rig.message
    assert rig.message.endswith(GAVE_UP)


def test_the_localisers_error_shows_on_open_floor_but_not_where_it_would_collide():
    rig = WithNav2(at=(-1, 0, 0), mapped=DEAD_END)
    rig.control("correct_odometry", Pose(0, 0.12, 0))
    assert rig.do(MoveToPose(-0.5, 0, 0)) is None
    assert_near(rig.pose, (-0.5, -0.12, 0))
    assert rig.do(MoveToPose(1.5, 0, 0)) is None
    assert_near(rig.pose, (1.5, 0, 0))
    assert_near(rig.base.localization.belief.value.pose, (1.5, 0.12, 0))


def test_a_wrong_pose_is_told_to_the_localiser_and_does_not_mislead_the_robots_own_moves():
    rig, told = WithNav2(at=(-1, 0, 0), mapped=DEAD_END), []
    rig.base.localization.told.listen(told.append)
    rig.base.localization.believe(Pose(-1, 0.3, 0))
    assert [belief.pose for belief in told] == [Pose(-1, 0.3, 0)]
    assert rig.do(MoveToPose(1.5, 0, 0)) is None
    assert_near(rig.pose, (1.5, 0, 0))


def test_a_delivery_and_the_way_home():
    rig = WithNav2()
    assert rig.do(MoveShelf("S01", "L01", undock_on_destination=True)) is None
    assert_shelf_near(rig.state()["shelves"]["S01"], rig.base.memory.location("L01").pose)
    assert rig.do(ReturnHome()) is None
    assert rig.state()["charging"]


@pytest.mark.parametrize(("towing", "rate"), [(False, 1.57), (True, 0.98)])
def test_the_turn_rate(towing, rate):
    rig = WithNav2(at=(0, 0, 0), shelves=[Pose(0, 0, 0) if towing else Pose(2, 1, 0)])
    assert bool(rig.hardware.raise_pin()) == towing
    assert rig.do(MoveToPose(-1, 0.1, math.pi / 2)) is None
    assert rig.turn_rate == pytest.approx(rate, abs=0.005)
