"""A robot's level rays. MuJoCo's own would try every geom for each of them."""

import math

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.compiled import compiled
from kachaka_isaac_sim.geometry import Floats

Ints = NDArray[np.int32]

SPHERE, CAPSULE, CYLINDER, BOX = 2, 3, 5, 6  # as MuJoCo numbers them

_ROWS = "f8[:, ::1]"
_MARGIN = 1e-6  # rad


@compiled()
def _slab(start: float, step: float, half: float) -> tuple[float, float]:
    """Where a ray enters and leaves the space between two planes."""
    if step == 0:
        return (-math.inf, math.inf) if abs(start) <= half else (math.inf, -math.inf)
    one, other = (-half - start) / step, (half - start) / step
    return min(one, other), max(one, other)


@compiled()
def _roots(a: float, b: float, c: float) -> tuple[float, float]:
    """The same for the space in which a t² + 2 b t + c is negative."""
    if a < 1e-24:
        return (-math.inf, math.inf) if c <= 0 else (math.inf, -math.inf)
    if b * b < a * c:
        return math.inf, -math.inf
    root = math.sqrt(b * b - a * c)
    return (-b - root) / a, (root - b) / a


@compiled()
def _round_span(
    kind: int,
    radius: float,
    half: float,
    x: float,
    y: float,
    z: float,
    u: float,
    v: float,
    w: float,
) -> tuple[float, float]:
    """For a ray from x, y, z along u, v, w, in the frame of a sphere, a capsule or a cylinder."""
    across, outside = x * u + y * v, x * x + y * y - radius * radius
    if kind == SPHERE:
        return _roots(1.0, across + z * w, outside + z * z)
    (near, far), (low, high) = _roots(u * u + v * v, across, outside), _slab(z, w, half)
    near, far = max(near, low), min(far, high)
    if near > far:
        near, far = math.inf, -math.inf
    if kind == CAPSULE:
        for up in (z - half, z + half):
            low, high = _roots(1.0, across + up * w, outside + up * up)
            near, far = min(near, low), max(far, high)
    return near, far


@compiled()
def _bearings_of(size: Floats, turn: Floats, kind: int, x: float, y: float) -> tuple[float, float]:
    """Between which a geom lies, whose middle is at x and y. They may span a whole turn."""
    middle, is_box = math.atan2(y, x), kind == BOX
    half_x, half_y = size[0], size[1] if is_box else size[0]
    half_z = size[2] if is_box else size[0] + size[1]
    low = high = 0.0  # tangents from the middle
    for corner in range(8):
        a = half_x if corner & 1 else -half_x
        b = half_y if corner & 2 else -half_y
        c = half_z if corner & 4 else -half_z
        at_x = x + turn[0] * a + turn[1] * b + turn[2] * c
        at_y = y + turn[3] * a + turn[4] * b + turn[5] * c
        ahead = x * at_x + y * at_y
        if ahead <= 1e-9:
            return -math.pi, math.pi
        tangent = (x * at_y - y * at_x) / ahead
        low, high = min(low, tangent), max(high, tangent)
    return middle + math.atan(low) - _MARGIN, middle + math.atan(high) + _MARGIN


@compiled(f"({_ROWS}, {_ROWS}, {_ROWS}, f8[::1], i4[::1], i4[::1], {_ROWS}, UniTuple(f8, 5))")
def cast_level_rays(
    places: Floats,
    turns: Floats,
    sizes: Floats,
    radii: Floats,
    kinds: Ints,
    geoms: Ints,
    rays: Floats,
    view: tuple[float, float, float, float, float],
) -> Floats:
    """Each geom meets only the rays between its bearings.

    `view` is the start, the heading and the reach. A row of `rays` is a bearing from that heading,
    its cosine and its sine, and the ray's index. The rows are in the order of their bearings.
    """
    start_x, start_y, start_z, heading, reach = view
    cos, sin, bearings = math.cos(heading), math.sin(heading), rays[:, 0]
    distances = np.full(len(rays), math.inf)
    for geom in geoms:
        dx, dy, dz = places[geom, 0] - start_x, places[geom, 1] - start_y, places[geom, 2] - start_z
        if abs(dz) > radii[geom] or dx * dx + dy * dy > (reach + radii[geom]) ** 2:
            continue
        turn, size, kind = turns[geom], sizes[geom], kinds[geom]
        x = -(turn[0] * dx + turn[3] * dy + turn[6] * dz)
        y = -(turn[1] * dx + turn[4] * dy + turn[7] * dz)
        z = -(turn[2] * dx + turn[5] * dy + turn[8] * dz)
        if kind == BOX and turn[6] == 0 and turn[7] == 0 and abs(z) > size[2]:
            continue
        first, last = _bearings_of(size, turn, kind, dx, dy)
        span, first = last - first, (first - heading + math.pi) % math.tau - math.pi
        row = int(np.searchsorted(bearings, first))
        for _ in range(len(rays)):
            if row == len(rays):
                row, first = 0, first - math.tau
            if bearings[row] > first + span:
                break
            east, north = (
                cos * rays[row, 1] - sin * rays[row, 2],
                sin * rays[row, 1] + cos * rays[row, 2],
            )
            u, v = turn[0] * east + turn[3] * north, turn[1] * east + turn[4] * north
            w = turn[2] * east + turn[5] * north
            if kind == BOX:
                (near, far), (low, high) = _slab(x, u, size[0]), _slab(y, v, size[1])
                bottom, top = _slab(z, w, size[2])
                near, far = max(near, low, bottom), min(far, high, top)
            else:
                near, far = _round_span(kind, size[0], size[1], x, y, z, u, v, w)
            hit, index = near if near >= 0 else far, int(rays[row, 3])
            if near <= far and 0 <= hit <= reach and hit < distances[index]:
                distances[index] = hit
            row += 1
    return distances
