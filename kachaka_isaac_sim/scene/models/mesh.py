"""Many boxes as one mesh, which draws faster and can carry a texture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from kachaka_isaac_sim.geometry import Floats, Vector3, quaternion_from_rpy, rotation_matrix
from kachaka_isaac_sim.scene.body import Part

# A box's faces, each as its outward normal and its texture's rightward and upward axes.
_FACES = np.array(
    [
        [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, -1, 0), (0, 0, 1)],
        [(0, 1, 0), (-1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
        [(0, 0, -1), (1, 0, 0), (0, -1, 0)],
    ]
)
_SIGNS = np.array([(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)])  # of a face's four corners
_CORNERS = np.einsum("ca,fax->fcx", _SIGNS, _FACES)
_TRIANGLES = np.array([0, 1, 2, 0, 2, 3])


class Mesh(NamedTuple):
    points: Floats  # (n, 3)
    normals: Floats  # (n, 3)
    texture_points: Floats  # (n, 2): rightward and upward, in repeats of the texture
    triangles: NDArray[np.int64]  # (m, 3), counter-clockwise from outside


def hull_mesh(corners: Sequence[Vector3]) -> Mesh:
    """The convex hull, for a collider: it has no true normals and no texture."""
    points = np.array(corners)
    triangles = scipy.spatial.ConvexHull(points).simplices.astype(np.int64)
    is_inward = np.linalg.det(points[triangles] - points.mean(axis=0)) < 0
    triangles[is_inward] = triangles[is_inward, ::-1]
    return Mesh(points, np.zeros_like(points), np.zeros((len(points), 2)), triangles)


def box_mesh(boxes: Sequence[Part], tile: float | None) -> Mesh:
    """`tile` is the length after which the texture repeats; None fits it to each face."""
    centres = np.array([part.centre for part in boxes])[:, np.newaxis, np.newaxis]
    halves = np.array([part.size for part in boxes])[:, np.newaxis, np.newaxis] / 2
    offsets = _CORNERS * halves  # box, face, corner, axis
    normals = np.broadcast_to(_FACES[:, :1], offsets.shape).astype(float)
    if tile is None:
        along = np.broadcast_to((_SIGNS[:, 1:] + 1) / 2, (*offsets.shape[:3], 2))
    else:  # by position, so that the pattern runs on from one box to the next
        along = np.einsum("bfcx,fax->bfca", centres + offsets, _FACES[:, 1:]) / tile
    for index, part in enumerate(boxes):
        if any(part.rpy):
            turn = rotation_matrix(quaternion_from_rpy(*part.rpy)).T
            offsets[index], normals[index] = offsets[index] @ turn, normals[index] @ turn
    return Mesh(
        (centres + offsets).reshape(-1, 3),
        normals.reshape(-1, 3),
        along.reshape(-1, 2),
        (4 * np.arange(6 * len(boxes))[:, np.newaxis] + _TRIANGLES).reshape(-1, 3),
    )
