"""The part of the front camera's image in which something could be detected."""

import functools
import itertools
import math
from collections.abc import Mapping

import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Floats, Placed, Pose, quaternion_from_rpy, rotation_matrix
from kachaka_isaac_sim.optics import Window
from kachaka_isaac_sim.robot.detection import is_detectable
from kachaka_isaac_sim.world.parts import Body, Part
from kachaka_isaac_sim.world.world import World

_NEAR = 0.005  # m ahead of the camera; nothing nearer is drawn
_SLACK = 0.05  # m around each thing
_CORNERS = np.array([*itertools.product((-0.5, 0.5), repeat=3)])


def detection_window(
    world: World, config: Config, robot: Pose, poses: Mapping[str, Placed]
) -> Window | None:
    """None if nothing can be in view. Drawing only this window saves most of a picture."""
    camera, spans = config.cameras.front, []
    axes = rotation_matrix(quaternion_from_rpy(*camera.optical_rpy))
    for body, box in _boxes(world, config.people.stride):
        x, y, yaw = Pose(*poses.get(body.name, body.pose)[:3]).relative_to(robot)
        turn = rotation_matrix(Pose(yaw=yaw).orientation)
        corners = (box @ turn.T + (x, y, 0.0) - camera.position) @ axes
        across, depths = corners[:, :2], corners[:, 2:]
        if depths.max() <= _NEAR or depths.min() > config.object_detection.max_distance:
            continue
        slopes = across / np.maximum(depths, _NEAR)
        if depths.min() < _NEAR:  # an edge may cross the lens's plane anywhere along it
            slopes = np.concatenate((slopes, across / _NEAR))
        pixels = (slopes * camera.focal + camera.centre + 0.5).clip(0, camera.size)
        low, high = pixels.min(axis=0), pixels.max(axis=0)
        if (high > low).all():
            spans += [low, high]
    if not spans:
        return None
    (left, top), (right, bottom) = np.min(spans, axis=0), np.max(spans, axis=0)
    return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))


@functools.lru_cache(maxsize=2)
def _boxes(world: World, stride: float) -> list[tuple[Body, Floats]]:
    """Each thing, with the corners of a box around it in its own frame."""
    boxes = []
    for body in filter(is_detectable, world.bodies):
        parts = [part for each in world.bodies if each.whole == body.name for part in each.parts]
        points = np.concatenate([*map(_corners, parts)])
        slack = np.array([stride / 2 if body.motion else 0.0, 0.0, 0.0]) + _SLACK  # legs swing
        low, high = points.min(axis=0) - slack, points.max(axis=0) + slack
        boxes.append((body, (low + high) / 2 + _CORNERS * (high - low)))
    return boxes


def _corners(part: Part) -> Floats:
    turn = rotation_matrix(quaternion_from_rpy(*part.rpy))
    return np.asarray((_CORNERS * part.size) @ turn.T + part.centre)
