"""The mobile base's inner loops."""

import math

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.compiled import READ_ROWS, compiled
from kachaka_isaac_sim.geometry import Floats


@compiled(f"({READ_ROWS}, f8, f8)")
def nearest_ahead(points: Floats, beyond: float, half_width: float) -> float:
    """The least x of the points in a lane."""
    nearest = math.inf
    for index in range(len(points)):
        if beyond < points[index, 0] < nearest and abs(points[index, 1]) <= half_width:
            nearest = points[index, 0]
    return nearest


@compiled("(f8[:, ::1], i8[::1], f8[:, ::1], f8)")
def rows_near(
    extents: Floats, rows: NDArray[np.int64], way: Floats, reach: float
) -> NDArray[np.int64]:
    """Those whose place or whose box comes within `reach` of the box around `way`."""
    x_min, y_min, x_max, y_max = math.inf, math.inf, -math.inf, -math.inf
    for index in range(len(way)):
        x_min, x_max = min(x_min, way[index, 0] - reach), max(x_max, way[index, 0] + reach)
        y_min, y_max = min(y_min, way[index, 1] - reach), max(y_max, way[index, 1] + reach)
    found, count = np.empty(len(rows), np.int64), 0
    for row in rows:
        x, y, left, low, right, high = extents[row]
        is_there = x_min < x < x_max and y_min < y < y_max
        if is_there or (left < x_max and x_min < right and low < y_max and y_min < high):
            found[count] = row
            count += 1
    return found[:count]
