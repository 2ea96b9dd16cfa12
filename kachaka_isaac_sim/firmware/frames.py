"""The names of the coordinate frames, and those that are fixed to the robot."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose, Quaternion, Vector3, quaternion_from_rpy
from kachaka_isaac_sim.scene.site import Location, LocationType, Shelf

MAP = "map"
ODOM = "odom"
FOOTPRINT = "base_footprint"
BASE = "base_link"
LASER = "laser_frame"
IMU = "imu_link"
CAMERAS = {"front": "camera_front", "back": "camera_back", "tof": "tof_camera"}

_CAMERA_LINKS = {"front": "camera_front_link", "back": "camera_back_link", "tof": "tof_link"}
_CHARGER = "__CHARGER__"


class Transform(NamedTuple):
    parent: str
    child: str
    translation: Vector3 = (0.0, 0.0, 0.0)
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)


def planar_transform(parent: str, child: str, pose: Pose) -> Transform:
    half = pose.yaw / 2
    return Transform(
        parent, child, (pose.x, pose.y, 0.0), (0.0, 0.0, math.sin(half), math.cos(half))
    )


def body_transforms(config: Config) -> list[Transform]:
    lidar = config.lidar
    return [
        Transform(FOOTPRINT, BASE),
        Transform(BASE, LASER, lidar.position, quaternion_from_rpy(0.0, 0.0, lidar.yaw)),
        Transform(BASE, IMU, config.imu.position),
        *(transform for name in CAMERAS for transform in _camera_transforms(config, name)),
    ]


def _camera_transforms(config: Config, name: str) -> list[Transform]:
    """As on the real robot, both frames have optical axes."""
    camera, link = getattr(config.cameras, name), _CAMERA_LINKS[name]
    rotation = quaternion_from_rpy(*camera.optical_rpy)
    return [Transform(BASE, link, camera.position, rotation), Transform(link, CAMERAS[name])]


def pose_transforms(pose: Pose, odometry_pose: Pose) -> list[Transform]:
    return [
        planar_transform(MAP, ODOM, pose.compose(odometry_pose.inverse())),
        planar_transform(ODOM, FOOTPRINT, odometry_pose),
    ]


def layout_transforms(locations: Sequence[Location], shelves: Sequence[Shelf]) -> list[Transform]:
    """A frame for each location and shelf, as a real robot has."""
    chargers = [each.id for each in locations if each.type is LocationType.CHARGER]
    return [
        *(planar_transform(MAP, location.id, location.pose) for location in locations),
        *(planar_transform(MAP, shelf.id, shelf.pose) for shelf in shelves),
        *(Transform(charger, _CHARGER) for charger in chargers[:1]),
    ]
