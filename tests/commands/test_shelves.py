import math

import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.sim import controls
from tests.rig import Rig, assert_near, assert_shelf_near, block

KITCHEN, HOME = (0.5, 1.2, 1.5708), (1.5, -1.3, 0)


def carried(rig):
    return rig.robot.coupling.shelf_id.value


@pytest.mark.parametrize("undock", [False, True])
def test_move_shelf_stays_docked_unless_told(undock):
    rig = Rig()
    assert rig.do(model.MoveShelf("S01", "L01", undock)) is None
    assert_shelf_near(rig.engine.pose_of("S01"), KITCHEN)
    assert carried(rig) == ("" if undock else "S01")
    if undock:
        assert rig.pose.y > 1.2 + 0.165 + 0.15
        assert_shelf_near(rig.robot.memory.shelf("S01").pose, KITCHEN)


@pytest.mark.parametrize(
    "shelf", [(0.6, 0, 0), (1.2, 0.4, 0.5), (1, 0, math.pi), (1, 0, 1.5), (0, 0, 0)]
)
def test_dock_shelf_takes_the_one_ahead_from_either_end(shelf):
    rig = Rig(shelves=[Pose(-0.9, 0, 0), Pose(*shelf)])
    assert rig.do(model.DockShelf()) is None
    assert (carried(rig), rig.collisions) == ("S02", 0)
    assert_shelf_near(rig.engine.pose_of("S02"), shelf)


def test_a_shelf_near_a_wall_is_entered_from_the_open_side_and_left_towards_it():
    home = (2.6, 0, 0)
    rig = Rig(shelves=[Pose(*home)])
    assert rig.do(model.MoveShelf("S01", "L01")) is None
    assert rig.do(model.ReturnShelf()) is None
    assert_shelf_near(rig.engine.pose_of("S01"), home)
    assert (carried(rig), rig.collisions) == ("", 0)


def test_a_shelf_that_was_nudged_is_still_found():
    rig = Rig()
    rig.engine.teleport("S01", Pose(1.6, -1.15, 0.3))
    assert rig.do(model.MoveShelf("S01", "L01")) is None
    assert rig.collisions == 0


def test_a_shelf_that_was_taken_away_is_reported():
    rig = Rig()
    rig.engine.teleport("S01", Pose(-1.5, 1, 0))
    assert rig.do(model.MoveShelf("S01", "L01")) == 11005
    rig.apply(controls.ResetShelfPose("S01"))
    assert rig.do(model.MoveShelf("S01", "L01")) is None


def test_the_carried_shelf_is_put_away_before_another_is_fetched():
    rig = Rig(shelves=[Pose(*HOME), Pose(-1, -0.8, 1)])
    assert rig.do(model.MoveShelf("S01", "L01")) is None
    assert rig.do(model.MoveShelf("S02", "L01")) is None
    assert_shelf_near(rig.engine.pose_of("S01"), HOME)
    assert (carried(rig), rig.collisions) == ("S02", 0)


def test_undocking_fails_before_letting_go_when_the_way_is_blocked():
    rig = Rig.towing(at=(2.6, 0, 0))
    assert rig.do(model.UndockShelf()) == -9
    assert carried(rig) == "S01"
    assert rig.commands.history.value[-1].command.target_shelf_id == "S01"


def test_undocking_can_be_allowed_to_back_out():
    rig = Rig.towing("docking.exit_either_way=true", at=(2.6, 0, 0))
    assert rig.do(model.UndockShelf()) is None
    assert rig.pose.x < 2.6 - 0.165 - 0.237
    assert rig.collisions == 0


def test_dock_any_shelf_takes_whichever_stands_there():
    rig = Rig()
    assert rig.do(model.DockAnyShelfWithRegistration("L01")) == 11005
    rig.apply(controls.Teleport(Pose(-1, 0, 0)))
    rig.engine.teleport("S01", Pose(0.55, 1.25, 1.4))
    assert rig.do(model.DockAnyShelfWithRegistration("L01")) is None
    assert (carried(rig), rig.collisions) == ("S01", 0)


@pytest.mark.parametrize(
    ("make", "command", "code"),
    [
        (Rig, model.DockShelf(), 11103),
        (Rig, model.UndockShelf(), 14606),
        (Rig, model.ReturnShelf(), 10254),
        (Rig, model.MoveShelf("S01", "home"), 11019),
        (Rig, model.MoveShelf("S01", "home", True), 14605),
        (Rig.towing, model.DockShelf(), 10255),
        (Rig.towing, model.DockAnyShelfWithRegistration("L01"), 10255),
    ],
)
def test_what_makes_no_sense_fails_without_moving(make, command, code):
    rig = make()
    assert rig.do(command) == code
    assert_near(rig.pose, (0, 0, 0), 1e-3, 1e-3)


def test_cancelling_keeps_the_shelf():
    rig = Rig()
    rig.start(model.MoveShelf("S01", "L01"))
    rig.run_until(lambda: carried(rig) and rig.speed > 0.45)
    rig.commands.cancel()
    rig.run(1)
    assert rig.robot.at_rest
    assert carried(rig) == "S01"


@pytest.mark.parametrize("depth", [0.45, 0.25, 0.05])
def test_a_docking_that_was_cancelled_halfway_can_be_taken_up_or_left(depth):
    for command in (model.MoveShelf("S01", "L01"), model.ReturnHome()):
        rig = Rig(shelves=[Pose(0.7, 0, 0)])
        rig.start(model.DockShelf())
        rig.run_until(lambda rig=rig: rig.pose.x > 0.7 - depth)
        assert rig.do(command, cancel_all=True) is None
        assert rig.collisions == 0


def test_a_shelf_is_left_the_other_way_round_when_a_person_blocks_the_exit():
    rig = Rig(people=[Pose(2.09, -1.3, 2.1)])
    assert rig.do(model.MoveShelf("S01", "L01")) is None
    assert rig.do(model.ReturnShelf()) is None
    assert_shelf_near(rig.engine.pose_of("S01"), HOME)
    assert rig.collisions == 0


def test_the_other_end_is_tried_when_the_nose_has_no_room():
    rig = Rig(shelves=[Pose(1, 0, 0)], unmapped=[block(Rect(1.2, -0.1, 1.25, 0.1))])
    rig.start(model.DockShelf())
    rig.run_until(lambda: rig.robot.drive.forward_limit == 0)
    assert rig.finish() == 11103  # the block is in the way from that end too
    assert rig.pose.x > 1.3
    assert rig.collisions == 0


def test_the_robot_does_not_leave_one_shelf_by_driving_under_the_next():
    rig = Rig(shelves=[Pose(*HOME), Pose(2.1, -1.3, 0)])
    assert rig.do(model.MoveShelf("S01", "L01")) is None
    assert rig.do(model.ReturnShelf()) is None
    assert rig.pose.x < 1.2


def test_a_teleport_while_driving_in_starts_the_fetch_again():
    rig = Rig(shelves=[Pose(0.7, 0, 0)])
    rig.start(model.MoveShelf("S01", "L01"))
    rig.run_until(lambda: rig.pose.x > 0.2)
    rig.apply(controls.Teleport(Pose(-1, 0, 0)))
    assert (rig.finish(), rig.collisions) == (None, 0)
