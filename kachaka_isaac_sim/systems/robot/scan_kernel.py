"""The inner loop of a LiDAR scan."""

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.compiled import compiled
from kachaka_isaac_sim.geometry import Floats

Flags = NDArray[np.bool_]


@compiled("(f8[::1], f8[::1], b1[::1], f8[:, ::1], i8[::1], b1[::1], UniTuple(f8, 8))")
def shape_scan(
    distances: Floats,
    noise: Floats,
    is_lost: Flags,
    directions: Floats,
    seeing: NDArray[np.intp],
    blind: Flags,
    numbers: tuple[float, ...],
) -> tuple[Floats, Floats, Flags]:
    """The ranges, the points and the masked rays. `is_lost` may be empty.

    `numbers` are the mount's x and y, the noise and its growth with range, the least and the most
    range, and half the depth and the width of a towed shelf, whose legs the real robot filters out.
    """
    mount_x, mount_y, deviation, per_metre, least, most, half_depth, half_width = numbers
    ranges, points, masked = np.zeros(len(blind)), np.empty((len(seeing), 2)), blind.copy()
    count = 0
    for ray in range(len(seeing)):
        distance = distances[ray] if distances[ray] < np.inf else -1.0
        distance += (per_metre * distance + deviation) * noise[ray]
        x, y = directions[ray, 0] * distance + mount_x, directions[ray, 1] * distance + mount_y
        if abs(x) <= half_depth and abs(y) <= half_width:
            masked[seeing[ray]] = True
        elif least <= distance <= most and not (len(is_lost) and is_lost[ray]):
            ranges[seeing[ray]], points[count, 0], points[count, 1] = distance, x, y
            count += 1
    return ranges, points[:count], masked
