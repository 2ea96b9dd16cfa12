"""Converts poses and vectors to their protobuf form."""

from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.geometry import Pose, Quaternion, Vector3, quaternion_from_rpy


def pose_message(pose: Pose) -> pb2.Pose:
    return pb2.Pose(x=pose.x, y=pose.y, theta=pose.yaw)


def pose_from_message(message: pb2.Pose) -> Pose:
    return Pose(message.x, message.y, message.theta)


def vector_message(vector: Vector3) -> pb2.Vector3:
    return pb2.Vector3(x=vector[0], y=vector[1], z=vector[2])


def quaternion_message(rotation: Quaternion) -> pb2.Quaternion:
    return pb2.Quaternion(x=rotation[0], y=rotation[1], z=rotation[2], w=rotation[3])


def yaw_message(yaw: float) -> pb2.Quaternion:
    return quaternion_message(quaternion_from_rpy(0.0, 0.0, yaw))
