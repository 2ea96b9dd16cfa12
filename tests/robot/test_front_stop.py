import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.sim import controls
from tests.rig import Rig, block

NOSE_AT_WALL = 3 - 0.237


def test_it_keeps_three_centimetres_and_allows_turning_and_backing():
    rig = Rig(at=(2, 0, 0))
    rig.drive(0.3, 0, 6)
    assert NOSE_AT_WALL - rig.pose.x == pytest.approx(0.03, abs=0.005)
    assert rig.robot.front_stop.state.value == (True, False, True)
    rig.drive(0, 0.1, 0.5)
    assert rig.pose.yaw > 0.03
    rig.drive(-0.3, 0, 1)
    assert rig.pose.x < 2.55
    assert not rig.robot.front_stop.state.value.blocked
    assert rig.collisions == 0


def test_braking_starts_at_the_specified_clearance():
    rig = Rig()
    rig.start(model.MoveForward(5, speed=0.8))
    rig.run_until(lambda: rig.robot.front_stop.state.value.blocked)
    specified = 0.03 + 0.8 * 0.1 + 0.8**2 / (2 * 1.5)
    assert specified - 0.08 < rig.robot.front_stop.clearance <= specified


def test_move_forward_fails_after_being_held_for_a_second():
    rig = Rig()
    rig.start(model.MoveForward(5, speed=0.8))
    rig.run_until(lambda: rig.robot.drive.forward_limit == 0)
    held_since = rig.time
    assert rig.finish() == -9
    assert rig.time - held_since == pytest.approx(1.0, abs=0.1)
    assert NOSE_AT_WALL - rig.pose.x == pytest.approx(0.03, abs=0.008)


def test_the_robot_drives_on_once_the_way_is_clear():
    rig = Rig(at=(1.5, -0.5, -1.5708), shelves=None)
    rig.apply(controls.Teleport(rig.pose._replace(x=1.65)))
    rig.drive(0.3, 0, 3)
    assert rig.speed == pytest.approx(0, abs=1e-3)
    rig.engine.teleport("S01", rig.pose._replace(x=-1))
    rig.drive(0.3, 0, 1)
    assert rig.speed == pytest.approx(0.3, rel=0.02)


@pytest.mark.parametrize(
    ("obstacle", "stops"),
    [
        (block(Rect(1, 0.14, 1.2, 0.5)), True),
        (block(Rect(1, 0.16, 1.2, 0.5)), False),
        (block(Rect(1, 0.14, 1.2, 0.5), height=0.1), False),
    ],
)
def test_only_the_lane_at_scan_height_counts(obstacle, stops):
    rig = Rig(unmapped=[obstacle])
    rig.drive(0.3, 0, 5)
    assert (rig.pose.x < 1) == stops


@pytest.mark.parametrize(
    "command",
    [model.MoveForward(0.3, mute_sensors=True), model.MoveByVelocityWithMutedSensors(0.2, 2)],
)
def test_muting_lasts_as_long_as_the_command(command):
    rig = Rig(at=(2.6, 0, 0))
    rig.start(command)
    rig.run(0.5)
    assert rig.robot.front_stop.state.value.muted
    rig.finish()
    assert rig.collisions == 1
    assert not rig.robot.front_stop.state.value.muted


def test_cancelling_ends_the_muting():
    rig = Rig()
    rig.start(model.MoveByVelocityWithMutedSensors(0.2, 20))
    rig.run(0.5)
    rig.commands.cancel()
    assert not rig.robot.front_stop.state.value.muted


def test_it_can_be_switched_off():
    rig = Rig(at=(2.6, 0, 0))
    rig.apply(controls.SetFrontStop(False))
    rig.drive(0.3, 0, 2)
    assert rig.collisions == 1
