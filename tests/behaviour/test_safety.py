"""Drops, collisions and the emergency stop."""

import math

import pytest

from tests.driver import PERIOD, failure

DROP = {"at": [1.0, 0.0], "size": [0.4, 0.8]}
EDGE = 0.8  # m, the x at which it begins


def tilt(sim):
    """Of a robot at rest, from the gravity that its IMU feels."""
    felt = [sim.step(PERIOD) or sim.client.get_ros_imu().linear_acceleration for _ in range(30)]
    return math.hypot(sum(a.x for a in felt), sum(a.y for a in felt)) / sum(a.z for a in felt)


@pytest.mark.parametrize("phase", [0.0, 0.003, 0.006])
@pytest.mark.parametrize(("towing", "speed"), [(False, 0.8), (True, 0.5)])
def test_a_stop_at_a_drop_from_full_speed_stays_on_the_floor(simulate, towing, speed, phase):
    sim = simulate(towing=towing, spawn=(-1 + phase, 0, 0), drops=[DROP])
    sim.start("move_forward", 3, speed=9)
    sim.until(lambda: sim.pose.x > 0.5)
    assert sim.speed == pytest.approx(speed, rel=0.02)
    assert sim.finish() == 10105
    sim.step(2)
    assert sim.errors == [21051, 21052]
    assert sim.pose.x + 0.15 < EDGE  # the foremost caster, of the robot or of the shelf
    assert tilt(sim) < 0.005

    sim.press_power_button()
    stopped_at = sim.pose.x
    assert sim.do("move_forward", -0.5) is None
    assert sim.pose.x == pytest.approx(stopped_at - 0.5, abs=0.02)
    assert (sim.errors, sim.collisions) == ([], 0)


def test_a_step_pauses_everything_until_the_power_button(simulate):
    sim = simulate(drops=[DROP])
    sim.start("move_to_pose", 2, 0, 0)
    sim.start("speak", "never")
    sim.finish()
    assert sim.results == [10105, 10001]
    assert list(sim.state()["cliff"].values()) == [True, True, [True, True]]
    sim.step(1)
    edge = sim.pose
    assert failure(sim.request("return_home").result) == 21051

    sim.press_power_button()
    assert sim.errors == []
    sim.drive(0.3, 0, 2)
    assert sim.do("move_forward", 0.2) == -9
    assert sim.pose.x == pytest.approx(edge.x, abs=1e-3)
    sim.drive(0, 0.2, 0.5)
    assert sim.pose.yaw > 0.05
    sim.drive(-0.3, 0, 1)
    assert list(sim.state()["cliff"].values()) == [True, False, [False, False]]
    sim.drive(0.3, 0, 3)
    assert sim.errors == [21051, 21052]


def test_the_emergency_stop_halts_at_once_and_a_restart_resumes(simulate):
    sim = simulate()
    sim.drive(0.3, 0, 1)
    sim.client.set_emergency_stop()
    x = sim.pose.x
    sim.step(1)
    assert sim.pose.x - x < 0.015
    assert sim.errors == [21051]
    sim.client.restart_robot()
    assert sim.errors == []


def bump(sim, back_off):
    sim.drive(-0.1, 0, back_off)
    sim.drive(0.1, 0, back_off + 0.7)


def test_one_object_counts_again_only_after_half_a_second_apart(simulate):
    sim = simulate("front_stop.enabled=false", spawn=(2.7, 0, 0))
    sim.until(lambda: sim.drive(0.1, 0, PERIOD) or sim.collisions, limit=4)
    assert sim.pose.x == pytest.approx(2.763, abs=0.003)
    sim.drive(0.1, 0, 3)
    assert (sim.collisions, len(sim.times_of("collided with wall_east"))) == (1, 1)
    assert sim.errors == []
    bump(sim, back_off=0.15)
    assert sim.collisions == 1
    bump(sim, back_off=0.6)
    assert sim.collisions == 2


def test_a_towed_shelf_that_hits_something_counts(simulate):
    sim = simulate(towing=True, spawn=(-2.5, 1.0, 0))
    sim.drive(-0.1, 0, 4)
    assert sim.pose.x > -2.85  # the shelf touched; the hull did not
    assert sim.collisions == 1


def test_collision_stop_pauses_like_a_step(simulate):
    sim = simulate("collision.stop=true", spawn=(2.6, 0, 0))
    assert sim.do("move_forward", 1, mute_sensors=True) == 10105
    assert sim.errors == [21051, -18]
    sim.press_power_button()
    assert sim.do("move_forward", -0.3) is None
