"""A rigid thing as convex pieces, with a spatial index over them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from kachaka_isaac_sim.geometry import Floats, as_complex, as_points


class Piece(NamedTuple):
    """An upright prism over the convex hull of `corners` (n, 2), grown by `radius`."""

    corners: Floats
    bottom: float
    top: float
    radius: float = 0.0


class Shape:
    """A hollow thing is its pieces. Build it once: it can then move, or stand in others' way."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = tuple(pieces)
        count = max((len(piece.corners) for piece in pieces), default=0) + 1
        padded = [piece.corners[np.arange(count) % len(piece.corners)] for piece in pieces]
        self.corners = as_complex(np.array(padded).reshape(len(pieces), count, 2))
        self.bottoms, self.tops, self.radii = (
            np.array([piece[1:] for piece in pieces]).reshape(-1, 3).T
        )
        self.reach = float((abs(self.corners).max(axis=1) + self.radii).max(initial=0.0))
        self.outlines = hulls(self.corners)
        grown = shapely.bounds(self.outlines) + np.outer(self.radii, (-1, -1, 1, 1))
        self.index = shapely.STRtree(shapely.box(*grown.T))
        self.exact_tests = 0  # how many its pieces have had as obstacles


def hulls(points: np.typing.NDArray[np.complex128]) -> np.typing.NDArray[np.object_]:
    """Of each row, which has two points or more."""
    return np.asarray(shapely.convex_hull(shapely.linestrings(as_points(points))))
