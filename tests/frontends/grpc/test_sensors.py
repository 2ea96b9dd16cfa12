import io
import math
import time

import numpy as np
import pytest
from kachaka_api import geometry_util, pb2
from PIL import Image
from scipy import ndimage

from tests.frontends.grpc.transforms import map_from, read_tree

WALL, UNKNOWN, FREE = (191, 170, 155), (244, 232, 219), (253, 253, 253)


def angles_of(scan):
    return scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))


def test_the_scan_has_the_real_shape(simulate):
    scan = simulate().client.get_ros_laser_scan()
    ranges, degrees = np.array(scan.ranges), np.degrees(angles_of(scan))
    assert (len(ranges), scan.header.frame_id) == (620, "laser_frame")
    assert degrees[[0, -1]] == pytest.approx([-180, 180])
    assert ranges[np.abs(degrees + 90).argmin()] == pytest.approx(3 - 0.156, abs=0.03)
    assert degrees[ranges == 0][[0, -1]] == pytest.approx([31, 169], abs=0.6)
    assert (ranges[(degrees < 30) | (degrees > 170)] > 0).all()


def test_the_scan_lies_on_the_walls_of_the_map_through_the_transforms(simulate):
    sim = simulate(spawn=(-1, 0.4, 2.2), people=[], shelves=[], realtime="max")
    client = sim.client
    client.move_to_pose(1, -0.5, 0.7)
    scan, png = client.get_ros_laser_scan(), client.get_png_map()
    image = Image.open(io.BytesIO(png.data))
    assert (image.mode, image.size, png.resolution) == ("RGB", (png.width, png.height), 0.025)
    assert {colour for _, colour in image.getcolors()} == {WALL, UNKNOWN, FREE}

    from_wall = ndimage.distance_transform_edt((np.array(image) != WALL).any(axis=2))
    laser, geometry = (
        map_from(read_tree(sim.stub), "laser_frame"),
        geometry_util.MapImage2DGeometry(png),
    )
    for distance, angle in zip(scan.ranges, angles_of(scan), strict=True):
        if distance:
            x, y, _, _ = laser @ (distance * math.cos(angle), distance * math.sin(angle), 0, 1)
            column, row, _ = geometry.calculate_robot_pose_matrix_in_pixel(pb2.Pose(x=x, y=y))[:, 2]
            assert from_wall[round(row), round(column)] <= 2


def test_the_transforms_give_the_pose_and_the_layout(simulate):
    sim = simulate(spawn=(1, 0.5, 2))
    tree = read_tree(sim.stub)
    assert map_from(tree, "odom")[:2, 3] == pytest.approx([1, 0.5])
    assert map_from(tree, "base_link")[:2, 0] == pytest.approx([math.cos(2), math.sin(2)])
    assert map_from(tree, "S01")[:2, 3] == pytest.approx([1.5, -1.3])
    assert map_from(tree, "__CHARGER__")[:2, 3] == pytest.approx([-2.78, 0])
    assert sim.client.get_robot_pose().theta == pytest.approx(2)


def test_the_imu_and_both_odometries_follow_a_move(simulate):
    sim, began = simulate(spawn=(0, 0, 1)), time.time_ns()
    client = sim.client
    client.move_forward(1, wait_for_completion=False)
    sim.step(2)
    for odometry in (client.get_ros_odometry(), client.get_ros_wheel_odometry()):
        assert (odometry.header.frame_id, odometry.child_frame_id) == ("odom", "base_footprint")
        assert odometry.pose.pose.position.x == pytest.approx(0.545, abs=0.02)
        assert odometry.twist.twist.linear.x == pytest.approx(0.3, abs=0.02)
        assert len(odometry.pose.covariance) == 36
    imu = client.get_ros_imu()
    assert imu.linear_acceleration.z == pytest.approx(9.81, abs=0.1)
    assert (imu.header.frame_id, len(imu.angular_velocity_covariance)) == ("imu_link", 9)
    assert imu.header.stamp_nsec == odometry.header.stamp_nsec > began
    sim.step(100)
    assert client.get_ros_imu().header.stamp_nsec - imu.header.stamp_nsec >= 100e9 - 1
