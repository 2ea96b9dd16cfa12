"""The robot stops short of what its LiDAR sees ahead."""

import pytest

from tests.driver import PERIOD
from tests.layouts import block

NOSE_AT_WALL = 3 - 0.237


def test_it_keeps_three_centimetres_and_allows_turning_and_backing(simulate):
    sim = simulate(spawn=(2, 0, 0))
    sim.drive(0.3, 0, 6)
    assert NOSE_AT_WALL - sim.pose.x == pytest.approx(0.03, abs=0.005)
    assert sim.state()["front_stop"] == {"enabled": True, "muted": False, "blocked": True}
    sim.drive(0, 0.1, 0.5)
    assert sim.pose.yaw > 0.03
    sim.drive(-0.3, 0, 1)
    assert sim.pose.x < 2.55
    assert not sim.state()["front_stop"]["blocked"]
    assert sim.collisions == 0


def test_braking_starts_at_the_specified_clearance(simulate):
    sim = simulate()
    sim.start("move_forward", 5, speed=0.8)
    sim.until(lambda: sim.state()["front_stop"]["blocked"])
    specified = 0.03 + 0.8 * 0.1 + 0.8**2 / (2 * 1.5)
    assert specified - 0.08 < NOSE_AT_WALL - sim.pose.x <= specified


def test_the_robot_drives_on_once_the_way_is_clear(simulate):
    sim = simulate(spawn=(1.65, -0.5, -1.5708))
    sim.drive(0.3, 0, 3)
    assert sim.speed == pytest.approx(0, abs=1e-3)
    sim.move("S01", *sim.pose._replace(x=-1))
    sim.drive(0.3, 0, 1)
    assert sim.speed == pytest.approx(0.3, rel=0.02)


@pytest.mark.parametrize(
    ("obstacle", "stops"),
    [
        (block(1, 0.14, 1.2, 0.5), True),
        (block(1, 0.16, 1.2, 0.5), False),
        (block(1, 0.14, 1.2, 0.5, height=0.1), False),
    ],
)
def test_only_the_lane_at_scan_height_counts(simulate, obstacle, stops):
    sim = simulate(unmapped=[obstacle])
    sim.drive(0.3, 0, 5)
    assert (sim.pose.x < 1) == stops


@pytest.mark.parametrize(
    "command",
    [("move_forward", 0.3, 0, True), ("move_by_velocity_with_muted_sensors", 0.2, 2)],
)
def test_muting_lasts_as_long_as_the_command(simulate, command):
    sim = simulate(spawn=(2.6, 0, 0))
    sim.start(*command)
    sim.step(0.5)
    assert sim.state()["front_stop"]["muted"]
    sim.finish(every=PERIOD)
    assert sim.collisions == 1
    assert not sim.state()["front_stop"]["muted"]


def test_cancelling_ends_the_muting(simulate):
    sim = simulate()
    sim.start("move_by_velocity_with_muted_sensors", 0.2, 20)
    sim.step(0.5)
    sim.client.cancel_command()
    assert not sim.state()["front_stop"]["muted"]


def test_it_can_be_switched_off(simulate):
    sim = simulate(spawn=(2.6, 0, 0))
    sim.set_front_stop(False)
    sim.drive(0.3, 0, 2)
    assert sim.collisions == 1
