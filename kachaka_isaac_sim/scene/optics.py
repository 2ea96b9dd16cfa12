"""Where a pinhole camera's pixels and a LiDAR's rays point."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.sensors import CameraConfig, LidarConfig
from kachaka_isaac_sim.geometry import Floats

Plane = NDArray[np.float32]  # one value for each pixel
Window = tuple[slice, slice]  # rows and columns of an image

FARTHEST = 100.0  # m that a camera sees


def _slopes(camera: CameraConfig) -> tuple[Plane, Plane]:
    """How far right and down each column's and each row's ray goes for a metre ahead."""
    right, down = (
        ((np.arange(count) - centre) / focal).astype(np.float32)
        for count, centre, focal in zip(camera.size, camera.centre, camera.focal, strict=True)
    )
    return right, down[:, np.newaxis]


@functools.lru_cache(maxsize=8)
def range_per_depth(camera: CameraConfig) -> Plane:
    """What turns a pixel's depth along the axis into its distance from the camera."""
    right, down = _slopes(camera)
    return np.asarray(np.sqrt(1 + right**2 + down**2))


def cropped(camera: CameraConfig, window: Window) -> CameraConfig:
    """The camera whose whole image is that window."""
    rows, columns = window
    size = columns.stop - columns.start, rows.stop - rows.start
    centre = camera.centre[0] - columns.start, camera.centre[1] - rows.start
    return camera.model_copy(update={"size": size, "centre": centre})


def off_axis_angles(camera: CameraConfig) -> Plane:
    return np.asarray(np.arccos(1 / range_per_depth(camera)))


def facing(camera: CameraConfig, depth: Plane) -> Plane:
    """The cosine between each pixel's ray and the normal of the surface that it meets."""
    # Over a plane, 1 / depth is linear in the slopes, and its coefficients are the normal.
    nearness, (right, down) = 1 / depth, _slopes(camera)
    along_rows, along_columns = np.gradient(nearness)
    x, y = along_columns * camera.focal[0], along_rows * camera.focal[1]
    z = nearness - right * x - down * y
    return np.asarray(nearness / (np.sqrt(x * x + y * y + z * z) * range_per_depth(camera)))


class CameraMatrices(NamedTuple):
    """As in ROS's CameraInfo, row by row."""

    D: list[float]
    K: list[float]
    R: list[float]
    P: list[float]


def camera_matrices(camera: CameraConfig) -> CameraMatrices:
    (focal_x, focal_y), (centre_x, centre_y) = camera.focal, camera.centre
    projection = np.array([[focal_x, 0, centre_x, 0], [0, focal_y, centre_y, 0], [0, 0, 1, 0]])
    matrices = (np.zeros(5), projection[:, :3], np.eye(3), projection)
    return CameraMatrices(*(matrix.ravel().tolist() for matrix in matrices))


def looked_up(table: NDArray[np.int32], image: NDArray[np.integer]) -> NDArray[np.signedinteger]:
    """`table[image]`, where -1 is the last entry. Small tables give bytes, several times faster."""
    if len(table) > 255 or not -1 <= table.min() <= table.max() < 127:
        return table.take(image, mode="wrap")
    as_bytes = np.append(np.resize(table, 255), table[-1]).astype(np.int8).tobytes()
    pixels = image if image.itemsize == 1 else image.astype(np.uint8)
    return np.frombuffer(pixels.tobytes().translate(as_bytes), np.int8).reshape(image.shape)


def scan_rays(lidar: LidarConfig, count: int) -> tuple[NDArray[np.bool_], Floats]:
    """Which of a scan's rays are blind, and the others' directions in the robot's frame."""
    angles = np.linspace(-math.pi, math.pi, count)
    blind_from, blind_to = lidar.blind_sector
    blind = (angles - blind_from) % math.tau < blind_to - blind_from
    return blind, level_directions(angles[~blind] + lidar.yaw)


def level_directions(bearings: Floats) -> Floats:
    return np.stack((np.cos(bearings), np.sin(bearings), np.zeros_like(bearings)), axis=1)
