"""Passes topics between a Kachaka, real or simulated, and Nav2 or slam_toolbox."""

import array
import math
import signal
import threading
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.frontends.ros.messages import (
    LATCHED,
    NAMESPACE,
    NAVIGATION_MAP,
    SENSOR,
    grid_message,
    map_of_grid,
    reliable,
)
from kachaka_isaac_sim.frontends.ros.node import init_ros
from kachaka_isaac_sim.scene.maps.merging import padded_map

_SPIN_TIMEOUT = 0.1  # s
_BEYOND_THE_MAP = 10.0  # m


def run_nav_bridge(real_robot: bool) -> None:
    """Until SIGINT or SIGTERM."""
    stopping, config = threading.Event(), load_config()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: stopping.set())
    init_ros()
    node = rclpy.create_node("nav_bridge")

    def relay(kind: Any, source: str, target: str, convert: Any = lambda message: message) -> None:
        """Best effort in and reliable out, which match whatever is at the other ends."""
        publisher = node.create_publisher(kind, target, reliable(10))
        node.create_subscription(kind, source, lambda m: publisher.publish(convert(m)), SENSOR)

    relay(Odometry, f"{NAMESPACE}/odometry/odometry", "/odom")
    relay(LaserScan, f"{NAMESPACE}/lidar/scan", "/scan", lambda s: _regular(s, config.lidar.rays))
    if real_robot:
        limit = config.drive.max_linear_vel
        relay(Twist, "/cmd_vel", f"{NAMESPACE}/manual_control/cmd_vel", lambda t: _capped(t, limit))
        relay(TFMessage, "/tf", "/tf_nav", _without_the_robots_map)
        padded = node.create_publisher(OccupancyGrid, NAVIGATION_MAP, LATCHED)
        node.create_subscription(
            OccupancyGrid, "/map", lambda m: padded.publish(_padded(m)), LATCHED
        )
    else:
        relay(Twist, "/cmd_vel", f"{NAMESPACE}/sim/autonomous/cmd_vel")
    while not stopping.is_set():
        rclpy.spin_once(node, timeout_sec=_SPIN_TIMEOUT)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C comes twice: direct and from launch
    node.destroy_node()
    rclpy.shutdown()


def _regular(scan: Any, rays: int) -> Any:
    """slam_toolbox needs one ray count. Invalid rays become NaN, which every consumer skips."""
    ranges = np.asarray(scan.ranges, dtype=np.float32)
    if ranges.size:
        nearest = np.rint(np.linspace(0, len(ranges) - 1, rays)).astype(int)
        resampled = np.where(ranges[nearest] > 0, ranges[nearest], np.float32(math.nan))
        scan.ranges, scan.intensities = array.array("f", resampled.tobytes()), []
        scan.angle_increment = (scan.angle_max - scan.angle_min) / (rays - 1)
    return scan


def _padded(grid: Any) -> Any:
    """So that a goal may lie beyond what SLAM has mapped."""
    return grid_message(padded_map(map_of_grid(grid, "ROS map"), _BEYOND_THE_MAP), 0.0)


def _capped(twist: Any, limit: float) -> Any:
    """The turn rate falls in proportion, so that the robot keeps to Nav2's curve."""
    if abs(twist.linear.x) > limit:
        twist.angular.z *= limit / abs(twist.linear.x)
        twist.linear.x = math.copysign(limit, twist.linear.x)
    return twist


def _without_the_robots_map(message: Any) -> Any:
    """A real robot publishes map → odom too, and a frame can have only one parent."""
    message.transforms = [each for each in message.transforms if each.child_frame_id != frames.ODOM]
    return message
