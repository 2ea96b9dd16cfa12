"""The portal's six cameras. Each pair has a projector, whose dots give plain faces a texture."""

import collections
import functools
import math
from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.noise import Noise
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.sorting import plan
from kachaka_isaac_sim.scene.sorting.plan import Grey, SortingCell, StereoPair, StereoView
from kachaka_isaac_sim.systems.system import LiveWorld

_DOT = 0.8  # px of blur
_CONTRAST = 0.2  # standard deviation of the light
_OUT_OF_SIGHT = Pose().raised(-1000.0)


class Portal:
    def __init__(self, live: LiveWorld, cell: SortingCell) -> None:
        self._live, self._cell = live, cell
        self._noise, self._count = Noise(live.seed, cell.id), 0
        self._empty: dict[str, Grey] = {}

    def take(self, blind: collections.Counter[str]) -> tuple[StereoView, ...]:
        """`blind` counts what covers each pair's left lens."""
        live, self._count = self._live, self._count + 1
        poses = live.placements()
        if not self._empty:  # as when the cell was set up
            absent = live.world.bodies_of(Kind.PARCEL, Kind.ROBOT, Kind.SHELF)
            without = poses | dict.fromkeys((body.name for body in absent), _OUT_OF_SIGHT)
            self._empty = {p.name: self._picture(p, p.left, without) for p in plan.stereo_pairs()}
        views = []
        for pair in plan.stereo_pairs():
            left, right = (self._picture(pair, eye, poses) for eye in (pair.left, pair.right))
            left *= not blind[pair.name]
            views.append(StereoView(pair, left, right, self._empty[pair.name]))
        return tuple(views)

    def _picture(self, pair: StereoPair, eye: CameraConfig, poses: Mapping[str, Placed]) -> Grey:
        """The projector lies midway between the eyes, and casts no shadow."""
        shot = Shot(self._cell.id, self._cell.mounted(eye), poses)
        renderer, side = self._live.engine.renderer(), -1 if eye is pair.left else 1
        grey = cv2.cvtColor(renderer.colour(shot, 0.0), cv2.COLOR_RGB2GRAY)
        dots, rows, columns = _pattern(*eye.size)
        half_baseline = math.dist(pair.left.position, pair.right.position) / 2
        columns = columns + np.float32(side * eye.focal[0] * half_baseline) / renderer.depth(shot)
        light = cv2.remap(dots, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        generator = self._noise.for_frame(f"{pair.name}{side}", self._count)
        grain = self._live.config.sorting.image_noise * generator.standard_normal(
            grey.shape, np.float32
        )
        return np.asarray((grey * light + grain).clip(0, 255), np.uint8)


@functools.cache
def _pattern(width: int, height: int) -> tuple[NDArray[np.float32], ...]:
    """The projector's light, and the row and the column of each pixel."""
    noise = np.random.default_rng(0).standard_normal((height, width), np.float32)
    dots = np.asarray(cv2.GaussianBlur(noise, (0, 0), _DOT), np.float32)
    light = (1 + _CONTRAST * dots / dots.std()).clip(0.55, 1.45)
    return light, *np.indices((height, width), np.float32)
