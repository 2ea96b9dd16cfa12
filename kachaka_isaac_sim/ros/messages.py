"""The QoS profiles, and the small messages that the others are made of."""

import math
from collections.abc import Iterable
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from kachaka_isaac_sim.geometry import Pose, Quaternion, Vector3, quaternion_from_rpy
from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.robot.frames import Transform

NAMESPACE = "/kachaka"
SENSOR = qos_profile_sensor_data
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def reliable(depth: int) -> Any:
    return QoSProfile(depth=depth)


def stamp(seconds: float) -> Any:
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def header(seconds: float, frame: str) -> Any:
    return Header(stamp=stamp(seconds), frame_id=frame)


def vector(values: Vector3) -> Any:
    return geometry.Vector3(x=float(values[0]), y=float(values[1]), z=float(values[2]))


def quaternion(rotation: Quaternion) -> Any:
    return geometry.Quaternion(x=rotation[0], y=rotation[1], z=rotation[2], w=rotation[3])


def pose_message(pose: Pose, z: float = 0.0) -> Any:
    return geometry.Pose(
        position=geometry.Point(x=float(pose.x), y=float(pose.y), z=z),
        orientation=quaternion(quaternion_from_rpy(0.0, 0.0, pose.yaw)),
    )


def planar_pose(position: Any, orientation: Any) -> Pose:
    """The quaternion need not have length 1."""
    x, y, z, w = orientation.x, orientation.y, orientation.z, orientation.w
    if not 1e-6 < math.hypot(x, y, z, w) < 1e6:
        raise RobotError(ErrorCode.INVALID_REQUEST, "the quaternion is no rotation; set w to 1")
    yaw = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    return Pose(position.x, position.y, yaw)


def tf_message(seconds: float, transforms: Iterable[Transform]) -> Any:
    return TFMessage(
        transforms=[
            geometry.TransformStamped(
                header=header(seconds, each.parent),
                child_frame_id=each.child,
                transform=geometry.Transform(
                    translation=vector(each.translation), rotation=quaternion(each.rotation)
                ),
            )
            for each in transforms
        ]
    )
