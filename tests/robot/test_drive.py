import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.sim import requests
from tests.rig import Rig


@pytest.mark.parametrize("make", [Rig, Rig.towing])
def test_manual_velocity_is_capped(make):
    rig = make()
    rig.drive(5, 0, 1)
    assert rig.speed == pytest.approx(0.3, rel=0.02)
    rig.drive(0, -9, 2)
    assert rig.robot.truth.angular_velocity[2] == pytest.approx(-1.57, rel=0.04)


@pytest.mark.parametrize(("make", "cap"), [(Rig, 0.8), (Rig.towing, 0.5)])
@pytest.mark.parametrize(
    "command",
    [
        model.MoveForward(3, 9),
        model.MoveToPose(1, 0, 0),
        model.MoveByVelocityWithMutedSensors(9, 3),
    ],
)
def test_commands_reach_their_cap_and_no_more(make, cap, command):
    rig = make(at=(-2, 0, 0))
    assert max(rig.trace(command, lambda: rig.speed)) == pytest.approx(cap, rel=0.02)


def test_a_velocity_holds_for_the_watchdog_time():
    rig = Rig()
    rig.drive(0.3, 0, 1)
    rig.apply(requests.SetVelocity(0.3, 0))
    assert rig.run_until(lambda: rig.robot.drive.linear < 0.3) == pytest.approx(0.3, abs=0.04)
    rig.run(0.5)
    assert rig.robot.at_rest


def test_manual_mode_ends_a_minute_after_the_last_velocity():
    rig = Rig()
    rig.apply(requests.SetManualMode(True))
    rig.run(40)
    rig.apply(requests.SetVelocity(0, 0))
    assert rig.run_until(lambda: not rig.robot.manual.enabled.value) == pytest.approx(60, abs=0.1)


def test_manual_mode_drives_the_robot_off_the_charger():
    rig = Rig(at=(-2.78, 0, 0))
    rig.apply(requests.SetManualMode(True))
    rig.run(3)
    assert -2.6 < rig.pose.x < -2.5
    assert not rig.robot.battery.charging


def test_a_command_takes_the_wheels_from_manual_mode():
    rig = Rig()
    rig.apply(requests.SetManualMode(True))
    rig.start(model.MoveForward(1))
    rig.drive(-0.3, 1, 2)
    assert rig.pose == pytest.approx((0.55, 0, 0), abs=0.03)
