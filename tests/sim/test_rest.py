"""A resting robot costs nothing, and nobody can tell that it rests."""

import numpy as np
import pytest

from kachaka_isaac_sim.firmware.commands import model
from tests.layouts import write_layout
from tests.rig import Rig


def test_a_parked_robot_takes_no_physics_steps_until_it_has_a_command():
    rig = Rig()
    rig.run(10)
    stepped = rig.simulation.periods_stepped
    rig.run(60)
    assert rig.simulation.periods_stepped == stepped
    assert rig.do(model.MoveToLocation("L01")) is None


@pytest.mark.parametrize("profile", ["spec", "measured", "field"])
def test_watching_a_resting_robot_changes_nothing(profile):
    def run(watch):
        rig = Rig(world="home", profile=profile)
        for command in (model.MoveForward(0.3), model.MoveToLocation("L01")):
            for _ in range(40):
                rig.run(0.7)
                watch(rig.robot.rest)
            rig.do(command)
        return rig.engine.data.qpos.tobytes(), rig.base.localization.pose, rig.state()

    unwatched = run(lambda rest: None)
    assert run(lambda rest: rest.refresh()) == unwatched
    assert run(lambda rest: rest.watchers.add("a reader")) == unwatched


def test_a_resting_robots_readings_are_fresh_and_noisy(simulate):
    sim, scans = simulate(), []
    for _ in range(2):
        sim.step(30)
        scans.append(sim.client.get_ros_laser_scan())
    first, second = (np.nan_to_num(scan.ranges, posinf=0) for scan in scans)
    assert (scans[1].header.stamp_nsec - scans[0].header.stamp_nsec) / 1e9 == pytest.approx(
        30, 0.01
    )
    assert 0 < np.median(np.abs(first - second)[first > 0]) < 0.02


def test_the_battery_drains_as_fast_at_rest_as_awake():
    resting, awake = Rig(), Rig()
    resting.run(60)
    for _ in range(120):
        awake.robot.rest.wake()
        awake.run(0.5)
    assert (resting.robot.rest.is_resting, awake.robot.rest.is_resting) == (True, False)
    assert resting.state()["battery"] == pytest.approx(awake.state()["battery"], abs=1e-4)


def test_a_resting_robot_feels_another_that_drives_into_it(tmp_path):
    more = "robots: [{at: [0, 0, 0]}, {at: [1, 0, 0]}]\nchargers: [{at: [-3.72, -2.5]}]"
    rig = Rig("front_stop.enabled=false", world=write_layout(tmp_path, more))
    other = rig.simulation.robots[1]
    rig.run(10)
    assert other.rest.is_resting
    rig.drive(0.3, 0, 4)
    assert other.hardware.collisions.count == rig.collisions == 1
