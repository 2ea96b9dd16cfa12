"""Getting out of the robot's own hull, from within which PhysX and RTX see nothing else."""

import itertools
import math

import numpy as np

from kachaka_isaac_sim.config.schema import BodyConfig
from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.geometry import Floats

_SKIN = 0.0005  # m


def _bounds(body: BodyConfig) -> Floats:
    """The lowest and the highest corner."""
    side = body.width / 2
    return np.array([(body.rear, -side, body.ground_clearance), (body.front, side, body.height)])


def way_out(body: BodyConfig, origin: Floats, directions: Floats) -> Floats:
    """How far each ray (n, 3) goes until it has left the hull for good; in the robot's frame."""
    faces = _bounds(body) + np.array([[-_SKIN], [_SKIN]]) - origin
    crossings = faces[:, np.newaxis] / np.where(directions == 0, 1e-12, directions)
    enters, leaves = crossings.min(axis=0).max(axis=1), crossings.max(axis=0).min(axis=1)
    return np.where(enters <= leaves, np.maximum(leaves, 0.0), 0.0)


def camera_axis(camera: CameraConfig) -> Floats:
    level = math.cos(camera.tilt)
    heading = np.array([math.cos(camera.heading), math.sin(camera.heading)])
    return np.append(level * heading, math.sin(camera.tilt))


def hull_depth(body: BodyConfig, camera: CameraConfig) -> float:
    """How far the hull reaches along a camera's axis."""
    corners = np.array(list(itertools.product(*_bounds(body).T)))
    return max(float(((corners - camera.position) @ camera_axis(camera)).max()), 0.0)
