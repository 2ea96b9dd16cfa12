"""Measures a parcel from the portal's pictures. Lengths are metres in the portal's frame."""

import itertools
import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.geometry import Floats, quaternion_from_rpy, rotation_matrix
from kachaka_isaac_sim.scene.sorting.plan import HALF_WIDTH, HIGHEST_PARCEL, Grey, StereoView
from kachaka_isaac_sim.sorter.classes import Measurement

Span = tuple[float, float]

_CHANGE = 22  # grey levels by which a parcel differs from the empty belt
_BLOCK = 5  # px
_MODE = cv2.STEREO_SGBM_MODE_HH  # the one-pass default reads a slanted top 1.5 mm too low
_LEAST_PIXELS = 30
_TOP_SHARE = 0.12  # of a parcel's points, at least, lie on its top
_TOP_BAND = 0.004  # m above and below a top within which a point is on it
_RIM_BAND = 0.007  # m: the same for its outline, where the matches are worse
_SAME_HEIGHT, _SAME_OUTLINE = 0.01, 0.02  # m within which two views agree
_RADIUS_TOLERANCE = 0.0005  # m


class Top(NamedTuple):
    """A parcel's upper face, as one pair sees it."""

    height: float
    outline: shapely.Polygon

    def agrees_with(self, other: "Top") -> bool:
        apart = shapely.hausdorff_distance(self.outline, other.outline)
        return abs(self.height - other.height) < _SAME_HEIGHT and bool(apart < _SAME_OUTLINE)


def measure(views: Sequence[StereoView], along: Span) -> Measurement | None:
    """`along` is the stretch of belt that it lies on. It takes two views that agree."""
    tops = [top for view in views if (top := find_top(view, along))]
    pairs = [pair for pair in itertools.combinations(tops, 2) if Top.agrees_with(*pair)]
    # A view takes a little of the side that faces it for the top, so a point needs two votes.
    outline = shapely.union_all([a.outline.intersection(b.outline) for a, b in pairs]).convex_hull
    if not outline.area:
        return None
    height = statistics.median(top.height for top in {top for pair in pairs for top in pair})
    corners = shapely.get_coordinates(shapely.oriented_envelope(outline))
    width, length = sorted(map(math.dist, corners[:2], corners[1:3]))
    inner = shapely.maximum_inscribed_circle(outline, _RADIUS_TOLERANCE).length
    return Measurement((length, width, height), inner / shapely.minimum_bounding_radius(outline))


def find_top(view: StereoView, along: Span) -> Top | None:
    camera = view.pair.left
    turn = rotation_matrix(quaternion_from_rpy(*camera.optical_rpy))
    space = np.array([*itertools.product(along, (-HALF_WIDTH, HALF_WIDTH), (0, HIGHEST_PARCEL))])
    corners = (space - camera.position) @ turn
    found = _changed(view) & _covered(camera, corners)
    if found.sum() < _LEAST_PIXELS:
        return None
    scale = camera.focal[0] * math.dist(camera.position, view.pair.right.position)
    depths = corners[:, 2]
    disparity = _match(view, found, (scale / depths.max() - 2, scale / depths.min()))

    rows, columns = np.nonzero(found & (disparity > 0))
    slopes = (np.column_stack((columns, rows)) - camera.centre) / camera.focal
    rays = np.column_stack((slopes, np.ones(len(slopes)))) @ turn.T
    x, y, z = (camera.position + rays * (scale / disparity[rows, columns, np.newaxis])).T
    inside = (along[0] < x) & (x < along[1]) & (np.abs(y) < HALF_WIDTH) & (z > -_TOP_BAND)
    if inside.sum() < _LEAST_PIXELS or (height := _top_height(z[inside])) is None:
        return None

    # The plane of the top is known far better than any one point, so each ray is cut with that.
    on_top = np.zeros(found.shape, np.uint8)
    on_top[rows, columns] = inside & (np.abs(z - height) < _RIM_BAND)
    border = _largest_border(on_top)
    if len(border) < 3:
        return None
    slopes = (border - camera.centre) / camera.focal
    rays = np.column_stack((slopes, np.ones(len(slopes)))) @ turn.T
    reach = (height - camera.position[2]) / rays[:, 2:]
    outline = shapely.MultiPoint((camera.position + rays * reach)[:, :2]).convex_hull
    return Top(height, outline)


def _changed(view: StereoView) -> NDArray[np.bool_]:
    different = (cv2.absdiff(view.left, view.empty) > _CHANGE).astype(np.uint8)
    return np.asarray(cv2.morphologyEx(different, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)) > 0)


def _covered(camera: CameraConfig, corners: Floats) -> NDArray[np.bool_]:
    """The pixels that look into the space between corners in the camera's frame."""
    pixels = (corners[:, :2] / corners[:, 2:] * camera.focal + camera.centre).astype(np.int32)
    blank = np.zeros(camera.size[::-1], np.uint8)
    return np.asarray(cv2.fillConvexPoly(blank, cv2.convexHull(pixels), (1,)) > 0)


def _match(view: StereoView, found: NDArray[np.bool_], disparities: Span) -> NDArray[np.float32]:
    """In pixels, for the part of the left picture around `found`; 0 where there is no match."""
    least = int(disparities[0])
    count = 16 * math.ceil((disparities[1] - least) / 16)
    x, y, width, height = cv2.boundingRect(found.astype(np.uint8))
    rows = slice(max(y - _BLOCK, 0), y + height + _BLOCK)
    first, last, pad = max(x - _BLOCK, 0), x + width + _BLOCK, least + count

    def crop(picture: Grey) -> Grey:
        """The same columns of both, with room on the left for the largest disparity."""
        return np.pad(picture[rows], ((0, 0), (pad, 0)))[:, first : last + pad]

    matcher = cv2.StereoSGBM.create(
        least, count, _BLOCK, 8 * _BLOCK**2, 32 * _BLOCK**2, 1, uniquenessRatio=10, mode=_MODE
    )
    sixteenths = np.asarray(matcher.compute(crop(view.left), crop(view.right)))[:, pad:]
    disparity = np.zeros(found.shape, np.float32)
    disparity[rows, first:last] = np.where(sixteenths >= 16 * least, sixteenths / 16, 0)
    return disparity


def _top_height(heights: Floats) -> float | None:
    """The level at which the most points lie, if enough do."""
    heights = np.sort(heights)
    ends = np.searchsorted(heights, heights + 2 * _TOP_BAND)
    first = int((ends - np.arange(len(heights))).argmax())
    level = heights[first : ends[first]]
    return float(level.mean()) if len(level) >= _TOP_SHARE * len(heights) else None


def _largest_border(mask: NDArray[np.uint8]) -> Floats:
    """The outer corners of the pixels around its largest patch, as columns and rows."""
    square = np.ones((3, 3), np.uint8)
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square)
    solid = cv2.morphologyEx(closed, cv2.MORPH_OPEN, square)
    borders, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not borders:
        return np.empty((0, 2))
    return np.asarray(max(borders, key=cv2.contourArea), float).reshape(-1, 2)
