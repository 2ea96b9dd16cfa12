"""Translates the world's primitives and poses into MuJoCo's conventions."""

from collections.abc import Sequence
from typing import Any

import mujoco

from kachaka_isaac_sim.geometry import Placed, Pose, Pose3, Vector3, quaternion_from_rpy, yaw_of
from kachaka_isaac_sim.scene.body import Part


def wxyz(rpy: Vector3) -> list[float]:
    x, y, z, w = quaternion_from_rpy(*rpy)
    return [w, x, y, z]


def placement(pose: Placed) -> dict[str, Any]:
    """The arguments that put a body there."""
    x, y, z, w = pose.orientation
    return {"pos": pose.position, "quat": (w, x, y, z)}


def free_pose(qpos: Sequence[float]) -> Pose3:
    """From the numbers of a free joint."""
    x, y, z, qw, qx, qy, qz = qpos[:7]
    return Pose3((x, y, z), (qx, qy, qz, qw))


def planar_pose(qpos: Sequence[float]) -> Pose:
    """As `free_pose(qpos).planar`, but faster."""
    x, y, _, qw, qx, qy, qz = qpos[:7]
    return Pose(x, y, yaw_of(qx, qy, qz, qw))


def move_mocap(data: Any, mocap: int, placed: Placed) -> None:
    x, y, z, w = placed.orientation
    data.mocap_pos[mocap], data.mocap_quat[mocap] = placed.position, (w, x, y, z)


def wake_trees(model: Any, data: Any, trees: Any) -> None:
    """Any change to a sleeping body's velocity wakes it, even that of the sign of a zero."""
    data.qvel[model.tree_dofadr[trees]] = -0.0
    mujoco.mj_step1(model, data)


def shape_of(part: Part) -> dict[str, Any]:
    """The arguments that give a geom the shape and place of `part`."""
    half_x, half_y, half_z = (extent / 2 for extent in part.size)
    kind, size = {
        "box": (mujoco.mjtGeom.mjGEOM_BOX, [half_x, half_y, half_z]),
        "cylinder": (mujoco.mjtGeom.mjGEOM_CYLINDER, [half_x, half_z, 0.0]),
        "capsule": (mujoco.mjtGeom.mjGEOM_CAPSULE, [half_x, half_z - half_x, 0.0]),
        "sphere": (mujoco.mjtGeom.mjGEOM_SPHERE, [half_x, 0.0, 0.0]),
        "ellipsoid": (mujoco.mjtGeom.mjGEOM_ELLIPSOID, [half_x, half_y, half_z]),
    }[part.shape]
    return {"type": kind, "size": size, "pos": part.centre, "quat": wxyz(part.rpy)}
