"""Finds people, shelves and the charger among the pixels that the front camera sees."""

import enum
import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.sensors import DetectionConfig
from kachaka_isaac_sim.geometry import (
    Floats,
    Placed,
    placed_points,
    quaternion_from_rpy,
    rotation_matrix,
)
from kachaka_isaac_sim.scene.body import Body, Kind, Part
from kachaka_isaac_sim.scene.optics import Window, looked_up, range_per_depth
from kachaka_isaac_sim.scene.world import World

_NEAR = 0.005  # m ahead of the camera; nothing nearer is drawn
_SLACK = 0.05  # m around each thing
_CORNERS = np.array([*itertools.product((-0.5, 0.5), repeat=3)])


class Label(enum.IntEnum):
    """Numbered as in the gRPC API, where 4 is a door. Doors are not detected."""

    PERSON = 1
    SHELF = 2
    CHARGER = 3


_LABELS = {Kind.PERSON: Label.PERSON, Kind.SHELF: Label.SHELF, Kind.CHARGER: Label.CHARGER}


class Detection(NamedTuple):
    label: Label
    x: int  # px: the box's top left corner
    y: int
    width: int
    height: int
    score: float
    distance: float  # m from the camera: the median over the visible pixels


def is_detectable(body: Body) -> bool:
    return body.kind in _LABELS and not body.owner


def detect(
    instances: NDArray[np.signedinteger],
    depth: NDArray[np.float32],
    view: Window,
    bodies: Sequence[Body],
    config: Config,
    generator: np.random.Generator,
) -> list[Detection]:
    """`instances` holds, for each pixel of the image's `view`, its index in `bodies`, or -1."""
    rules, camera = config.object_detection, config.cameras.front
    stretch, things = range_per_depth(camera)[view], [*filter(is_detectable, bodies)]
    numbers = {body.name: number for number, body in enumerate(things, 1)}
    # A limb's pixels count for its person.
    shown = looked_up(
        np.array([*(numbers.get(b.whole, 0) for b in bodies), 0], np.int32), instances
    )
    found = []
    for number, window in _windows(shown):
        label, visible = _LABELS[things[number - 1].kind], shown[window] == number
        distances = depth[window][visible] * stretch[window][visible]
        distance = float(np.median(distances))
        if len(distances) < rules.min_pixels or distance > rules.max_distance:
            continue
        if generator.random() < rules.miss_rate:
            continue
        (y, height), (x, width) = (
            _jittered(span, within.start, limit, rules.box_noise, generator)
            for span, within, limit in zip(window, view, camera.size[::-1], strict=True)
        )
        score = generator.normal(_score(len(distances), rules), rules.score_noise)
        found.append(Detection(label, x, y, width, height, min(max(score, 0.0), 1.0), distance))
    return found


def _windows(shown: NDArray[np.signedinteger]) -> Iterator[tuple[int, tuple[slice, ...]]]:
    """Each number above 0 in the image, with the box around its pixels."""
    rows = np.flatnonzero(shown.max(axis=1))
    if not len(rows):
        return
    band = shown[rows[0] : rows[-1] + 1]
    columns = np.flatnonzero(band.max(axis=0))
    corner = int(rows[0]), int(columns[0])
    for number, window in enumerate(
        scipy.ndimage.find_objects(band[:, columns[0] : columns[-1] + 1]), 1
    ):
        if window:
            spans = zip(window, corner, strict=True)
            yield number, tuple(slice(span.start + at, span.stop + at) for span, at in spans)


def _score(pixels: int, rules: DetectionConfig) -> float:
    share = math.log(pixels / rules.min_pixels) / math.log(rules.full_pixels / rules.min_pixels)
    return rules.min_score + (rules.full_score - rules.min_score) * min(share, 1.0)


def _jittered(
    span: slice, offset: int, limit: int, noise: int, generator: np.random.Generator
) -> tuple[int, int]:
    """The start and the length, within the image."""
    early, late = generator.integers(-noise, noise, size=2, endpoint=True).tolist()
    start = min(max(offset + span.start + early, 0), limit - 1)
    return start, min(max(offset + span.stop + late, start + 1), limit) - start


def detection_window(
    world: World, config: Config, robot: Placed, poses: Mapping[str, Placed]
) -> Window | None:
    """None if nothing can be in view. Drawing only this window saves most of a picture."""
    camera, spans = config.cameras.front, []
    axes = rotation_matrix(robot.orientation) @ rotation_matrix(
        quaternion_from_rpy(*camera.optical_rpy)
    )
    lens = placed_points(robot, np.array([camera.position]))
    for body, box in _boxes(world, config.people.stride):
        corners = (placed_points(poses.get(body.name) or body.start, box) - lens) @ axes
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
