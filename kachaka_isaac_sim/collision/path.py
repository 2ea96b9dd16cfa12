"""Where a shape goes, whatever its timing."""

import math

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.collision.motion import Motion, subdivided
from kachaka_isaac_sim.geometry import Floats, as_complex

_ARC_ERROR = 0.0001  # m between the arc of a corner and its chord
_LEAST_REACH = 0.1  # m, so that a small shape's turn is resolved finely too
_STRAIGHT = 1e-7

Complexes = NDArray[np.complex128]


class Path:
    """It is measured in progress: the farthest that a point within `reach` can have moved."""

    def __init__(self, motion: Motion, reach: float) -> None:
        reach = max(reach, _LEAST_REACH)
        self._times, self._yaws = motion.times, motion.poses[:, 2]
        self._centres = as_complex(motion.poses[:, :2])
        shifts, turns = np.diff(self._centres), np.diff(self._yaws)
        steps = abs(shifts) + reach * abs(turns)
        self._progress = np.concatenate(([0.0], np.cumsum(steps)))
        self.length = float(self._progress[-1])

        # A change of speed alone needs no knot, so that a straight move is one hull.
        moves = np.flatnonzero(steps)
        headings, rates = shifts[moves] / steps[moves], turns[moves] / steps[moves]
        bends = moves[1:][abs(np.diff(headings)) + abs(np.diff(rates)) > _STRAIGHT]
        kept = np.concatenate(([0], bends, [len(steps)]))
        longest_turn = math.sqrt(8 * _ARC_ERROR / reach)
        self.knots = subdivided(self._progress[kept], abs(np.diff(self._yaws[kept])) / longest_turn)

    def knots_between(self, start: float, end: float) -> Floats:
        first, last = self.knots.searchsorted((start, end)).tolist()
        return np.concatenate(([start], self.knots[first:last], [end]))

    def place(self, corners: Complexes, progress: Floats) -> Complexes:
        """Corners (pieces, n) at each of `progress` (m,): shape (pieces, m, n)."""
        turns = np.exp(1j * np.interp(progress, self._progress, self._yaws))
        centres = np.interp(progress, self._progress, self._centres)
        return corners[:, np.newaxis] * turns[:, np.newaxis] + centres[:, np.newaxis]

    def time_at(self, progress: float) -> float:
        return float(np.interp(progress, self._progress, self._times))
