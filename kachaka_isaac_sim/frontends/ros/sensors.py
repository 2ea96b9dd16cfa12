"""The clock, the moving transforms, and the sensors other than cameras."""

import array
import math
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState, LaserScan
from tf2_msgs.msg import TFMessage

from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.firmware.localization import (
    ODOMETRY_COVARIANCE,
    Belief,
    ImuReading,
    OdometryReading,
)
from kachaka_isaac_sim.frontends.ros import description, messages
from kachaka_isaac_sim.frontends.ros.messages import SENSOR, reliable
from kachaka_isaac_sim.frontends.ros.robot_node import Pump, RobotNode
from kachaka_isaac_sim.geometry import covariance, quaternion_from_rpy
from kachaka_isaac_sim.hardware import Scan


class Sensors:
    def __init__(self, handle: RobotNode, pump: Pump) -> None:
        self._handle, robot, publisher = handle, handle.base, handle.node.create_publisher
        self._clock = publisher(Clock, "/clock", reliable(1)) if handle.is_first else None
        self._tf = publisher(TFMessage, "/tf", reliable(5))
        self._joints = publisher(JointState, "joint_states", SENSOR)
        self._scan = publisher(LaserScan, "lidar/scan", SENSOR)
        self._imu = publisher(Imu, "imu/imu", SENSOR)
        self._tf_time = self._jump_time = -1.0

        robot.localization.told.listen(self._note_jump)
        pump.follow(robot.localization.belief, self._publish_motion)  # first: the others need it
        pump.follow(robot.lidar.scan, self._publish_scan)
        pump.follow(robot.imu, self._publish_imu)
        for name, feed in (
            ("odometry", robot.odometry.fused),
            ("wheel_odometry", robot.odometry.wheel),
        ):
            pump.follow(
                feed,
                partial(_publish_odometry, handle, publisher(Odometry, f"{name}/{name}", SENSOR)),
            )

    def _note_jump(self, belief: Belief) -> None:
        self._jump_time = belief.time

    def _publish_motion(self, belief: Belief) -> None:
        if belief.time <= self._tf_time:  # a teleport gives one instant a second pose
            return
        self._tf_time, hardware = belief.time, self._handle.hardware
        if self._clock:
            self._clock.publish(Clock(clock=messages.stamp(belief.time)))
        transforms = frames.pose_transforms(belief.pose, belief.odometry_pose)
        if self._handle.firmware.remote_navigator:  # slam_toolbox or AMCL is odom's one parent
            transforms = [each for each in transforms if each.child != frames.ODOM]
        positions = [*hardware.truth.wheel_angles, hardware.pin.extension]
        transforms += description.joint_transforms(self._handle.config, positions)
        self._tf.publish(messages.tf_message(belief.time, self._handle.own(transforms)))
        if self._joints.get_subscription_count():
            self._joints.publish(
                JointState(
                    header=messages.header(belief.time, ""),
                    name=description.JOINTS,
                    position=positions,
                    velocity=[*hardware.truth.wheel_speeds, 0.0],
                    effort=[*hardware.truth.wheel_torques, 0.0],
                )
            )

    def _publish_scan(self, scan: Scan) -> None:
        # A mapper would pair the scan of a teleport's instant with the pose from before it.
        if scan.time == self._jump_time or not self._scan.get_subscription_count():
            return
        lidar = self._handle.config.lidar
        self._scan.publish(
            LaserScan(
                header=messages.header(scan.time, self._handle.frame(frames.LASER)),
                angle_min=-math.pi,
                angle_max=math.pi,
                angle_increment=math.tau / (len(scan.ranges) - 1),
                scan_time=1 / lidar.rate,
                range_min=lidar.range_min,
                range_max=lidar.range_max,
                ranges=array.array("f", scan.ranges.tolist()),
            )
        )

    def _publish_imu(self, reading: ImuReading) -> None:
        if not self._imu.get_subscription_count():
            return
        imu = self._handle.config.imu
        self._imu.publish(
            Imu(
                header=messages.header(reading.time, self._handle.frame(frames.IMU)),
                orientation=messages.quaternion(quaternion_from_rpy(0.0, 0.0, reading.yaw)),
                orientation_covariance=covariance((imu.gyro_noise,) * 3),
                angular_velocity=messages.vector(reading.angular_velocity),
                angular_velocity_covariance=covariance((imu.gyro_noise,) * 3),
                linear_acceleration=messages.vector(reading.acceleration),
                linear_acceleration_covariance=covariance((imu.accel_noise,) * 3),
            )
        )


def _publish_odometry(handle: RobotNode, publisher: Any, reading: OdometryReading) -> None:
    if publisher.get_subscription_count():
        odometry = Odometry(
            header=messages.header(reading.time, handle.frame(frames.ODOM)),
            child_frame_id=handle.frame(frames.FOOTPRINT),
        )
        odometry.pose.pose = messages.pose_message(reading.pose)
        odometry.twist.twist.linear.x = reading.linear
        odometry.twist.twist.angular.z = reading.angular
        odometry.pose.covariance = odometry.twist.covariance = ODOMETRY_COVARIANCE
        publisher.publish(odometry)
