import math

import numpy as np
import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from tests.rig import Rig, assert_near


def test_a_person_is_two_shins():
    x, y = Rig(people=[Pose(1, 0, math.pi)]).robot.lidar.scan.value.points.T
    near = y[(x > 0) & (x < 1.2) & (np.abs(y) < 0.5)]
    assert np.abs(near).min() > 0.03
    assert [near[near < 0].mean(), near[near > 0].mean()] == pytest.approx([-0.1, 0.1], abs=0.01)


def test_a_shelf_is_seen_as_legs_unless_it_is_towed():
    parked, towing = Rig(shelves=[Pose()]), Rig.towing()
    towing.run(0.2)
    nearest = [np.hypot(*rig.robot.lidar.scan.value.points.T).min() for rig in (parked, towing)]
    assert nearest[0] < 0.3
    assert nearest[1] > 1


def test_scans_come_at_ten_hertz():
    rig, times = Rig(), []
    rig.robot.lidar.scan.listen(lambda scan: times.append(scan.time))
    rig.run(1)
    assert times == pytest.approx(np.arange(1, 11) / 10)


def test_the_imu_feels_gravity_acceleration_and_the_pull_of_a_turn():
    rig, readings = Rig(), []
    rig.robot.imu.reading.listen(readings.append)

    def mean(linear, angular, lead_in, seconds):
        rig.drive(linear, angular, lead_in)
        readings.clear()
        rig.drive(linear, angular, seconds)
        return np.mean(
            [(*each.acceleration, each.angular_velocity[2]) for each in readings], axis=0
        )

    assert mean(0, 0, 0.5, 1) == pytest.approx([0, 0, 9.81, 0], abs=0.02)
    assert mean(0.3, 0, 0.1, 0.2) == pytest.approx([0.8, 0, 9.81, 0], abs=0.05)
    inward = 1.5**2 * np.array([-0.0756, 0.0655])
    assert mean(0, 1.5, 1, 2) == pytest.approx([*inward, 9.81, 1.5], abs=0.03)


def test_odometry_drifts_and_the_gyro_lessens_that():
    misses = []
    for seed in range(4):
        rig = Rig(seed=seed)
        rig.drive(0.3, 0.6, 30)
        odometry = rig.robot.odometry
        misses.append(
            [abs(f.value.pose.relative_to(rig.pose).yaw) for f in (odometry.wheel, odometry.fused)]
        )
        assert_near(odometry.fused.value.pose, rig.pose, 0.05, 0.03)
        assert_near(rig.robot.localization.pose, rig.pose, 0.015, 0.015)
    wheel, fused = np.mean(misses, axis=0)
    assert wheel > 3 * fused > 0.001


def test_wheel_odometry_counts_slip_against_a_wall():
    rig = Rig(at=(2.7, 0, 0))
    rig.do(model.MoveByVelocityWithMutedSensors(0.3, 3))
    assert rig.robot.odometry.wheel.value.pose.x > 0.3
    assert rig.robot.localization.pose.x == pytest.approx(2.763, abs=0.015)


@pytest.mark.parametrize(
    ("offset", "caught"), [((0.02, 0, 0.1), "S01"), ((0.05, 0, 0), ""), ((0, 0, 0.2), "")]
)
def test_the_pin_catches_only_a_shelf_right_above_it(offset, caught):
    assert Rig(shelves=[Pose(*offset)]).robot.coupling.raise_pin() == caught
