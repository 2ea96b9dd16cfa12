"""Finds the first contact of a moving shape.

The index gives the pairs of pieces whose boxes meet. GEOS then measures from each obstacle to the
hull of all that its partner covers, and a stretch on which they are too near is cut up: first
where their closing speed puts the contact, and then in halves.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from kachaka_isaac_sim.collision.motion import Motion
from kachaka_isaac_sim.collision.path import Path
from kachaka_isaac_sim.collision.shape import Shape, hulls
from kachaka_isaac_sim.geometry import Floats, Pose, as_points

_RESOLUTION = 0.0004  # m of progress
_STRETCH = 1.0  # m of progress that the index is asked about at once
# For pieces that are within the margin at the start:
_SKIN = 0.002  # m taken off the obstacle, so that pressing on it can be told from leaving it
_GIVE = 0.0005  # m by which they may draw nearer
_PARTING = 0.02  # m by which they must draw apart, for each metre of progress

Indices = NDArray[np.intp]
_Found = tuple[float, int, int]  # the progress at a contact, and the two pieces


class Contact(NamedTuple):
    time: float
    pose: Pose  # of the mover
    piece: int  # of the mover
    obstacle_piece: int


def first_contact(
    mover: Shape,
    motion: Motion,
    obstacle: Shape,
    obstacle_motion: Motion | Pose | None = None,
    *,
    margin: float = 0.0,
    among: NDArray[np.bool_] | None = None,
) -> Contact | None:
    """When the mover first comes within `margin` of the obstacle's pieces, or of those `among`.

    The obstacle stands in the motion's own frame, or at a pose, or moves too: then only the time
    that both motions share is judged. Pieces that are that near at the start may part.
    """
    relative: Motion | None = motion
    if isinstance(obstacle_motion, Motion):
        relative = motion.seen_from(obstacle_motion)
    elif obstacle_motion:
        relative = motion.placed(obstacle_motion.inverse())
    if relative is None or not (mover.pieces and obstacle.pieces):
        return None
    sweep = _Sweep(mover, Path(relative, mover.reach), obstacle, margin)
    for start, end, pairs in sweep.neighbours(among):
        if found := sweep.find(start, end, pairs if start else sweep.allow_parting(pairs)):
            time = sweep.path.time_at(found[0])
            return Contact(time, motion.at(time), *found[1:])
    return None


class _Pairs(NamedTuple):
    own: Indices
    other: Indices
    outlines: NDArray[np.object_]  # of the other
    needed: Floats  # m between the two outlines
    needed_at_start: Floats

    def where(self, kept: NDArray[np.bool_]) -> "_Pairs":
        return self if kept.all() else _Pairs._make(column[kept] for column in self)


class _Sweep:
    def __init__(self, mover: Shape, path: Path, obstacle: Shape, margin: float) -> None:
        self._mover, self.path, self._obstacle, self._margin = mover, path, obstacle, margin

    def neighbours(self, among: NDArray[np.bool_] | None) -> Iterator[tuple[float, float, _Pairs]]:
        """Each stretch that has some, in order."""
        mover, obstacle, length = self._mover, self._obstacle, self.path.length
        edges = np.append(np.arange(0.0, length or _STRETCH, _STRETCH), length)
        stretch, other = obstacle.index.query(self._boxes(edges))
        own, stretch = np.divmod(stretch, len(edges) - 1)
        kept = (mover.bottoms[own] < obstacle.tops[other]) & (
            obstacle.bottoms[other] < mover.tops[own]
        )
        if among is not None:
            kept &= among[other]
        needed = mover.radii[own] + obstacle.radii[other] + self._margin
        pairs = _Pairs(own, other, obstacle.outlines[other], needed, needed)
        for number in sorted(set(stretch[kept].tolist())):
            yield edges[number], edges[number + 1], pairs.where(kept & (stretch == number))

    def allow_parting(self, pairs: _Pairs) -> _Pairs:
        close = self._gaps(0.0, 0.0, pairs) <= pairs.needed + _GIVE
        if not close.any():
            return pairs
        cores = shapely.buffer(pairs.outlines, -_SKIN, join_style="mitre")
        skinned = close & ~shapely.is_empty(cores)
        pairs = pairs._replace(
            outlines=np.where(skinned, cores, pairs.outlines), needed=pairs.needed + _SKIN * skinned
        )
        at_start = np.where(close, self._gaps(0.0, 0.0, pairs) - _GIVE, pairs.needed)
        return pairs._replace(needed_at_start=at_start)

    def find(self, start: float, end: float, pairs: _Pairs) -> _Found | None:
        pairs = pairs.where(self._spare(start, end, pairs) <= 0)
        if not len(pairs.own):
            return None
        guess, half = self._guess(start, pairs), 0.49 * _RESOLUTION
        cuts = (guess - half, guess + half) if start + half < guess < end - half else ()
        found = (self._search(*stretch, pairs) for stretch in pairwise((start, *cuts, end)))
        return next(filter(None, found), None)

    def _guess(self, start: float, pairs: _Pairs) -> float:
        """Exact where a straight move meets a flat side."""
        now, soon = (self._spare(at, at, pairs) for at in (start, start + _RESOLUTION))
        closing = now > soon
        steps = now[closing] / (now - soon)[closing]
        return start + _RESOLUTION * float(steps.min(initial=np.inf))

    def _search(self, start: float, end: float, pairs: _Pairs) -> _Found | None:
        spare, middle = self._spare(start, end, pairs), (start + end) / 2
        if spare[worst := spare.argmin()] > 0:
            return None
        if end - start <= _RESOLUTION:
            return middle, int(pairs.own[worst]), int(pairs.other[worst])
        pairs = pairs.where(spare <= 0)
        return self._search(start, middle, pairs) or self._search(middle, end, pairs)

    def _spare(self, start: float, end: float, pairs: _Pairs) -> Floats:
        needed = np.minimum(pairs.needed, pairs.needed_at_start + _PARTING * end)
        return np.asarray(self._gaps(start, end, pairs) - needed)

    def _gaps(self, start: float, end: float, pairs: _Pairs) -> Floats:
        self._obstacle.exact_tests += len(pairs.own)
        covered = self.path.place(
            self._mover.corners[pairs.own], self.path.knots_between(start, end)
        )
        return np.asarray(
            shapely.distance(hulls(covered.reshape(len(covered), -1)), pairs.outlines)
        )

    def _boxes(self, edges: Floats) -> NDArray[np.object_]:
        """Around each piece on each stretch, piece by piece."""
        knots = np.sort(np.concatenate((self.path.knots, edges)))
        points = as_points(self.path.place(self._mover.corners, knots))
        at_edges = knots.searchsorted(edges)
        grown = (self._mover.radii + self._margin)[:, np.newaxis, np.newaxis]
        limits = []
        for extreme, sign in ((np.minimum, -1), (np.maximum, 1)):
            each = extreme.reduce(points, axis=2)
            along = extreme(extreme.reduceat(each, at_edges[:-1], axis=1), each[:, at_edges[1:]])
            limits += list((along + sign * grown).reshape(-1, 2).T)
        return np.asarray(shapely.box(*limits))
