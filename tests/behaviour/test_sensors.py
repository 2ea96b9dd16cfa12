"""What the LiDAR, the IMU and the odometry tell."""

import math

import numpy as np
import pytest
from kachaka_api import pb2

from tests.driver import PERIOD
from tests.poses import Pose, assert_near


def test_a_person_is_two_shins(simulate):
    x, y = simulate(people=[Pose(1, 0, math.pi)]).scan_points()
    near = y[(x > 0) & (x < 1.2) & (np.abs(y) < 0.5)]
    assert np.abs(near).min() > 0.03
    assert [near[near < 0].mean(), near[near > 0].mean()] == pytest.approx([-0.1, 0.1], abs=0.01)


def test_a_shelf_is_seen_as_legs_unless_it_is_towed(simulate):
    parked, towing = simulate(shelves=[Pose()]), simulate(towing=True)
    towing.step(0.2)
    nearest = [np.hypot(*sim.scan_points()).min() for sim in (parked, towing)]
    assert nearest[0] < 0.3
    assert nearest[1] > 1


def test_scans_come_at_ten_hertz(simulate):
    sim, first_seen = simulate(), {}
    for _ in range(31):
        first_seen.setdefault(sim.stub.GetRosLaserScan(pb2.GetRequest()).metadata.cursor, sim.time)
        sim.step(PERIOD)
    _, *times = first_seen.values()
    assert times == pytest.approx(np.arange(1, 11) / 10)


def test_the_imu_feels_gravity_acceleration_and_the_pull_of_a_turn(simulate):
    sim = simulate()

    def reading(linear, angular):
        sim.drive(linear, angular, PERIOD)
        imu = sim.client.get_ros_imu()
        felt = imu.linear_acceleration
        return felt.x, felt.y, felt.z, imu.angular_velocity.z

    def mean(linear, angular, lead_in, seconds):
        sim.drive(linear, angular, lead_in)
        return np.mean([reading(linear, angular) for _ in range(round(seconds / PERIOD))], axis=0)

    assert mean(0, 0, 0.5, 1) == pytest.approx([0, 0, 9.81, 0], abs=0.02)
    assert mean(0.3, 0, 0.1, 0.2) == pytest.approx([0.8, 0, 9.81, 0], abs=0.05)
    inward = 1.5**2 * np.array([-0.0756, 0.0655])
    assert mean(0, 1.5, 1, 2) == pytest.approx([*inward, 9.81, 1.5], abs=0.03)


def test_odometry_drifts_and_the_gyro_lessens_that(simulate):
    misses = []
    for seed in range(4):
        sim = simulate(seed=seed)
        sim.drive(0.3, 0.6, 30)
        odometries = sim.odometry(wheels_only=True), sim.odometry()
        misses.append([abs(sim.pose.inverse().compose(each).yaw) for each in odometries])
        assert_near(sim.odometry(), sim.pose, 0.05, 0.03)
        assert_near(sim.believed_pose, sim.pose, 0.015, 0.015)
    wheel, fused = np.mean(misses, axis=0)
    assert wheel > 3 * fused > 0.001


def test_wheel_odometry_counts_slip_against_a_wall(simulate):
    sim = simulate(spawn=(2.7, 0, 0))
    sim.do("move_by_velocity_with_muted_sensors", 0.3, 3)
    assert sim.odometry(wheels_only=True).x > 0.3
    assert sim.believed_pose.x == pytest.approx(2.763, abs=0.015)
