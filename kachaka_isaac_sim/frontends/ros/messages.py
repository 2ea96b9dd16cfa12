"""The QoS profiles, maps, and the small messages that the others are made of."""

import array
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from nav_msgs.msg import MapMetaData, OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, require_within, validate_pose
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.firmware.frames import Transform
from kachaka_isaac_sim.geometry import Pose, Quaternion, Vector3, quaternion_from_rpy
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap

NAMESPACE = "/kachaka"
NAVIGATION_MAP = "/navigation_map"  # what Nav2 plans on
SENSOR = qos_profile_sensor_data
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

_OCCUPANCY = {Cell.FREE: 0, Cell.WALL: 100, Cell.UNKNOWN: -1}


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


def grid_message(occupancy: OccupancyMap, time: float) -> Any:
    values = np.array([_OCCUPANCY[cell] for cell in sorted(Cell)], dtype=np.int8)[occupancy.cells]
    info = MapMetaData(
        resolution=occupancy.resolution,
        width=values.shape[1],
        height=values.shape[0],
        origin=pose_message(Pose(*occupancy.origin)),
    )
    return OccupancyGrid(
        header=header(time, frames.MAP), info=info, data=array.array("b", values.tobytes())
    )


def map_of_grid(grid: Any, name: str) -> OccupancyMap:
    info, values = grid.info, np.asarray(grid.data, dtype=np.int8)
    if not values.size or values.size != info.width * info.height:
        raise RobotError(ErrorCode.BAD_MAP, "its size does not match its data")
    require_within("resolution", info.resolution, 1e-4, 100)
    corner = planar_pose(info.origin.position, info.origin.orientation)
    validate_pose(*corner)
    require_within("the origin's yaw", corner.yaw, -1e-3, 1e-3)  # Nav2 cannot use one either
    cells = np.select([values < 0, values >= 50], [Cell.UNKNOWN, Cell.WALL], Cell.FREE)
    return OccupancyMap(
        name, cells.astype(np.uint8).reshape(-1, info.width), info.resolution, corner[:2]
    )
