"""What is still free of a site's floor while it is being furnished."""

import numpy as np
import shapely
from scipy import ndimage

from kachaka_isaac_sim.geometry import Pose, Rect

_CELL = 0.05  # m
_PASSAGE = 0.30  # m each side of a towing robot's path; roughly, as cells are coarse
_POCKET = 100  # cells: so small a piece of floor may be cut off


def polygon(rect: Rect, pose: Pose) -> shapely.Polygon:
    return shapely.Polygon(pose.points_to_parent(rect.corners()))


class Floor:
    def __init__(self, extent: Rect) -> None:
        """`extent` starts at the origin."""
        self._extent = extent
        axes = (np.arange(0.0, size, _CELL) for size in extent.size)
        self._points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
        self._open = np.ones(self._points.shape[:2], bool)
        self._solids: list[shapely.Polygon] = []
        self._reserved: list[shapely.Polygon] = []

    def clearance(self, shape: shapely.Geometry) -> float:
        centre = shape.centroid
        if not self._extent.contains(centre.x, centre.y):
            return 0.0
        return float(shapely.distance(shape, self._solids).min())

    def fits(self, shape: shapely.Geometry, gap: float = 0.01) -> bool:
        return self.clearance(shape) >= gap and not shapely.intersects(shape, self._reserved).any()

    def add(self, rect: Rect, pose: Pose) -> None:
        self._solids.append(polygon(rect, pose))
        self._open = self._open_beside([(rect, pose)])

    def reserve(self, shape: shapely.Geometry) -> None:
        """Nothing more fits there."""
        self._reserved.append(shape)

    def would_split(self, *things: tuple[Rect, Pose]) -> bool:
        """Whether they would shut a towing robot out of some of the floor."""
        return _count_pieces(self._open_beside(list(things))) > _count_pieces(self._open)

    def is_on_main_floor(self, pose: Pose, within: float = 0.1) -> bool:
        labels, _ = ndimage.label(self._open)
        largest = 1 + np.bincount(labels.ravel())[1:].argmax()
        return bool((labels[_window(shapely.Point(pose[:2]), within)] == largest).any())

    def _open_beside(self, things: list[tuple[Rect, Pose]]) -> np.typing.NDArray[np.bool_]:
        still_open = self._open.copy()
        for rect, pose in things:
            window = _window(polygon(rect, pose), _PASSAGE)
            points = pose.points_from_parent(self._points[window])
            still_open[window] &= rect.signed_distance(points) >= _PASSAGE
        return still_open


def _window(shape: shapely.Geometry, margin: float) -> tuple[slice, slice]:
    x, y, last_x, last_y = (max(0, int(at / _CELL)) for at in Rect(*shape.bounds).grown(margin))
    return slice(x, last_x + 1), slice(y, last_y + 1)


def _count_pieces(cells: np.typing.NDArray[np.bool_]) -> int:
    return int((np.bincount(ndimage.label(cells)[0].ravel())[1:] > _POCKET).sum())
