"""Speed limits and manual mode."""

import pytest

from tests.driver import ON_CHARGER


@pytest.mark.parametrize("towing", [False, True])
def test_manual_velocity_is_capped(simulate, towing):
    sim = simulate(towing=towing)
    sim.drive(5, 0, 1)
    assert sim.speed == pytest.approx(0.3, rel=0.02)
    sim.drive(0, -9, 2)
    assert sim.state()["velocity"][1] == pytest.approx(-1.57, rel=0.04)


@pytest.mark.parametrize(("towing", "cap"), [(False, 0.8), (True, 0.5)])
@pytest.mark.parametrize(
    "command",
    [
        ("move_forward", 3, 9),
        ("move_to_pose", 1, 0, 0),
        ("move_by_velocity_with_muted_sensors", 9, 3),
    ],
)
def test_commands_reach_their_cap_and_no_more(simulate, towing, cap, command):
    sim = simulate(towing=towing, spawn=(-2, 0, 0))
    assert max(sim.trace(command, lambda: sim.speed)) == pytest.approx(cap, rel=0.02)


def test_a_velocity_holds_for_the_watchdog_time(simulate):
    sim = simulate()
    sim.drive(0.3, 0, 1)
    assert sim.send_velocity(0.3, 0).success
    cruise = sim.speed
    assert sim.until(lambda: sim.speed < cruise - 0.005) == pytest.approx(0.3, abs=0.04)
    sim.step(0.5)
    assert sim.at_rest


def test_manual_mode_ends_a_minute_after_the_last_velocity(simulate):
    sim = simulate()
    assert sim.client.set_manual_control_enabled(True).success
    sim.step(40)
    assert sim.send_velocity(0, 0).success
    sim.step(59.9)
    assert sim.client.get_manual_control_enabled()
    sim.step(0.2)
    assert not sim.client.get_manual_control_enabled()


def test_manual_mode_drives_the_robot_off_the_charger(simulate):
    sim = simulate(spawn=ON_CHARGER)
    assert sim.client.set_manual_control_enabled(True).success
    sim.step(3)
    assert -2.6 < sim.pose.x < -2.5
    assert not sim.state()["charging"]


def test_a_command_takes_the_wheels_from_manual_mode(simulate):
    sim = simulate()
    assert sim.client.set_manual_control_enabled(True).success
    sim.start("move_forward", 1)
    sim.drive(-0.3, 1, 2)
    assert sim.pose == pytest.approx((0.55, 0, 0), abs=0.03)
