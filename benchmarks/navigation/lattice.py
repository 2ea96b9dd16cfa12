"""A flood over a lattice of poses, for a robot that drives both ways and turns on the spot.

Every motion is checked along its whole length against exact geometry, to within a millimetre. So a
way that is found is real, but one with less than a cell to spare may be missed.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.geometry import Floats, Pose, Rect

SPARE = 0.05  # m all round the footprint
CELL = 0.025  # m

_FAR = 0.125  # m: a greater clearance is reported as this
_BUCKET = 0.25  # m
_STRIDE = 0.002  # m that a point may move between checks, beyond what is proven free
_SLIDE = 1.0  # m that may join an end to the lattice
_SLIDE_LOSS = 0.005  # m of its own clearance that a tight end may lose on a slide
_TIGHTEST = 0.012  # m
_CURVATURES = (0.0, 0.1, -0.1, 0.2, -0.2, 0.35, -0.35, 0.6, -0.6, 1.0, -1.0)  # 1/m
_JOINS = (0.0, 0.1, -0.1, 0.25, -0.25, 0.7, -0.7)  # m from a slide to the cells that it joins

# Each heading points at a nearby cell, so a straight drive ends exactly on the lattice.
_QUADRANT = np.array([1, 5 + 1j, 5 + 2j, 3 + 2j, 1 + 1j, 2 + 3j, 2 + 5j, 1 + 5j])
_STEPS = np.concatenate([_QUADRANT * turn for turn in (1, 1j, -1, -1j)])
_STEP_X, _STEP_Y = _STEPS.real.astype(np.int64), _STEPS.imag.astype(np.int64)
_YAWS, _LENGTHS, _HEADINGS = np.angle(_STEPS), np.abs(_STEPS) * CELL, len(_STEPS)

Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]


class Obstacle(NamedTuple):
    """A box grown by a radius. A disc is one with no sides."""

    pose: Pose
    half_x: float
    half_y: float
    radius: float = 0.0

    @classmethod
    def of(cls, rect: Rect, frame: Pose) -> "Obstacle":
        return cls(frame.compose(Pose(*rect.centre)), rect.size[0] / 2, rect.size[1] / 2)


class _Scene(NamedTuple):
    """In the lattice's frame, whose origin is its first cell."""

    boxes: Floats  # x, y, cos, sin, half x, half y, radius
    footprint: Floats  # x, y, half x, half y
    reach: float  # m from the axle to the farthest corner
    firsts: Ints  # for each bucket, where its boxes begin in `members`
    members: Ints
    bucket_rows: int
    columns: int
    rows: int


class Lattice:
    """Where one footprint can go among fixed obstacles."""

    def __init__(
        self, obstacles: Sequence[Obstacle], footprint: Sequence[Rect], floor: Rect, yaw: float
    ) -> None:
        """`yaw` is that of the walls: a narrow hall is passable only along an exact heading."""
        corners = Pose(yaw=yaw).points_from_parent(floor.corners())
        self._frame = Pose(yaw=yaw).compose(Pose(*corners.min(axis=0).tolist()))
        columns, rows = (int(size / CELL) + 2 for size in np.ptp(corners, axis=0))
        edges = [Obstacle.of(rect, Pose()) for rect in floor.grown(1.0).without(floor)]
        boxes = np.array([self._row(obstacle) for obstacle in (*obstacles, *edges)])
        shapes = np.array([(*rect.centre, *np.divide(rect.size, 2)) for rect in footprint])
        reach = max(math.hypot(x, y) for rect in footprint for x, y in rect.corners())
        across, up = (int(cells * CELL / _BUCKET) + 1 for cells in (columns, rows))
        firsts, members = _fill_buckets(boxes, across, up, reach + _FAR + _BUCKET / math.sqrt(2))
        self._scene = _Scene(boxes, shapes, reach, firsts, members, up, columns, rows)

    def clearance(self, pose: Pose) -> float:
        """In metres, from 0 for an overlap up to 0.125."""
        return float(_clearance(self._scene, *pose.relative_to(self._frame)))

    def connects(self, start: Pose, goal: Pose) -> bool:
        ends = np.array([start.relative_to(self._frame), goal.relative_to(self._frame)])
        size = self._scene.columns * self._scene.rows * _HEADINGS
        # NumPy's zeros cost nothing until they are touched.
        sides, known = np.zeros(size, np.uint8), np.zeros(size, np.uint8)
        return bool(_flood(self._scene, ends, sides, known, np.empty((2, size), np.int32)))

    def _row(self, obstacle: Obstacle) -> tuple[float, ...]:
        x, y, yaw = obstacle.pose.relative_to(self._frame)
        return x, y, math.cos(yaw), math.sin(yaw), *obstacle[1:]


@numba.njit(cache=True, inline="always")
def _to_box(x: float, y: float, half_x: float, half_y: float) -> float:
    dx, dy = max(abs(x) - half_x, 0.0), max(abs(y) - half_y, 0.0)
    return math.sqrt(dx * dx + dy * dy)


@numba.njit(cache=True)
def _fill_buckets(boxes: Floats, across: int, up: int, within: float) -> tuple[Ints, Ints]:
    firsts, members = np.zeros(across * up + 1, np.int64), []
    for bucket in range(across * up):
        x, y = (bucket // up + 0.5) * _BUCKET, (bucket % up + 0.5) * _BUCKET
        for i in range(len(boxes)):
            dx, dy, cos, sin = x - boxes[i, 0], y - boxes[i, 1], boxes[i, 2], boxes[i, 3]
            away = _to_box(cos * dx + sin * dy, cos * dy - sin * dx, boxes[i, 4], boxes[i, 5])
            if away - boxes[i, 6] < within:
                members.append(i)
        firsts[bucket + 1] = len(members)
    return firsts, np.array(members)


@numba.njit(cache=True, inline="always")
def _between(
    x: float, y: float, cos: float, sin: float, a: float, b: float, c: float, d: float, far: float
) -> float:
    """From a box of half sizes a, b at the origin to one of c, d at a pose, if less than `far`."""
    u, v = -cos * x - sin * y, sin * x - cos * y
    along, across = abs(cos), abs(sin)
    gap = max(
        abs(x) - a - c * along - d * across,
        abs(y) - b - c * across - d * along,
        abs(u) - c - a * along - b * across,
        abs(v) - d - a * across - b * along,
    )
    if gap <= 0 or gap >= far:
        return gap
    for i in (-1.0, 1.0):
        for j in (-1.0, 1.0):
            theirs = _to_box(x + i * c * cos - j * d * sin, y + i * c * sin + j * d * cos, a, b)
            ours = _to_box(u + i * a * cos + j * b * sin, v - i * a * sin + j * b * cos, c, d)
            far = min(far, theirs, ours)
    return far


@numba.njit(cache=True, inline="always")
def _clearance(scene: _Scene, x: float, y: float, yaw: float) -> float:
    if not (0 <= x < scene.columns * CELL and 0 <= y < scene.rows * CELL):
        return 0.0
    bucket = int(x / _BUCKET) * scene.bucket_rows + int(y / _BUCKET)
    boxes, shapes, least = scene.boxes, scene.footprint, _FAR
    cos, sin = math.cos(yaw), math.sin(yaw)
    for member in range(scene.firsts[bucket], scene.firsts[bucket + 1]):
        i = scene.members[member]
        dx, dy, radius = boxes[i, 0] - x, boxes[i, 1] - y, boxes[i, 6]
        c, s = cos * boxes[i, 2] + sin * boxes[i, 3], cos * boxes[i, 3] - sin * boxes[i, 2]
        for j in range(len(shapes)):
            u, v = cos * dx + sin * dy - shapes[j, 0], cos * dy - sin * dx - shapes[j, 1]
            a, b = shapes[j, 2], shapes[j, 3]
            gap = _between(u, v, c, s, a, b, boxes[i, 4], boxes[i, 5], least + radius)
            least = min(least, gap - radius)
    return max(least, 0.0)


@numba.njit(cache=True)
def _is_free(scene: _Scene, x: float, y: float, yaw: float, drive: float, turn: float) -> bool:
    """Whether a straight drive, or else a turn on the spot, keeps the room to spare."""
    travel, done = max(abs(drive) + abs(turn) * scene.reach, 1e-9), 0.0  # of the fastest point
    dx, dy = drive * math.cos(yaw), drive * math.sin(yaw)
    while True:
        slack = _clearance(scene, x + done * dx, y + done * dy, yaw + done * turn) - SPARE
        if slack < 0 or done + slack / travel >= 1:
            return slack >= 0
        done = min(done + (slack + _STRIDE) / travel, 1.0)


@numba.njit(cache=True)
def _wrapped(angle: float, period: float) -> float:
    return (angle + period / 2) % period - period / 2


@numba.njit(cache=True)
def _joined(scene: _Scene, x: float, y: float, yaw: float, ahead: float) -> int:
    """The node near the point `ahead` that a turn, a drive and a turn lead to, or -1."""
    column = round((x + ahead * math.cos(yaw)) / CELL)
    row = round((y + ahead * math.sin(yaw)) / CELL)
    if not (0 <= column < scene.columns and 0 <= row < scene.rows):
        return -1
    dx, dy = column * CELL - x, row * CELL - y
    course = yaw + _wrapped(math.atan2(dy, dx) - yaw, math.pi)
    heading = 0
    for other in range(_HEADINGS):
        if math.cos(_YAWS[other] - course) > math.cos(_YAWS[heading] - course):
            heading = other
    if (
        _is_free(scene, x, y, yaw, 0.0, course - yaw)
        and _is_free(scene, x, y, course, dx * math.cos(course) + dy * math.sin(course), 0.0)
        and _is_free(
            scene, x + dx, y + dy, course, 0.0, _wrapped(_YAWS[heading] - course, 2 * math.pi)
        )
    ):
        return (column * scene.rows + row) * _HEADINGS + heading
    return -1


@numba.njit(cache=True)
def _entries(scene: _Scene, end: Floats) -> list[int]:
    """The nodes that slides from a pose lead to. Every motion can be driven in reverse too."""
    own, nodes = _clearance(scene, end[0], end[1], end[2]), []
    least = SPARE if own >= SPARE else max(own - _SLIDE_LOSS, _TIGHTEST)
    for curvature in _CURVATURES:
        for stride in (_STRIDE, -_STRIDE):
            x, y, yaw = end[0], end[1], end[2]
            for count in range(round(_SLIDE / _STRIDE) + 1):
                clearance = _clearance(scene, x, y, yaw)
                if clearance < least:
                    break
                if clearance >= SPARE and count % 20 == 0:
                    for ahead in _JOINS:
                        node = _joined(scene, x, y, yaw, ahead)
                        if node >= 0:
                            nodes.append(node)
                x += stride * math.cos(yaw + curvature * stride / 2)
                y += stride * math.sin(yaw + curvature * stride / 2)
                yaw += curvature * stride
    return nodes


@numba.njit(cache=True)
def _flood(
    scene: _Scene, ends: Floats, sides: Bytes, known: Bytes, queues: NDArray[np.int32]
) -> bool:
    """From both ends at once, so that an end which is shut in settles it early.

    For each node, `sides` holds 1 + the end that reached it, and `known` 1 + its clearance in mm.
    """
    heads, tails, rows = np.zeros(2, np.int64), np.zeros(2, np.int64), scene.rows
    for side in range(2):
        for node in _entries(scene, ends[side]):
            if sides[node] == 2 - side:
                return True
            if not sides[node]:
                sides[node], queues[side, tails[side]] = side + 1, node
                tails[side] += 1
    side = 0
    while heads[0] < tails[0] and heads[1] < tails[1]:
        side = 1 - side
        node = int(queues[side, heads[side]])
        heads[side] += 1
        cell, heading = divmod(node, _HEADINGS)
        column, row = divmod(cell, rows)
        for move in range(4):
            way, i, j, k, drive, turn = 1 - 2 * (move % 2), column, row, heading, 0.0, 0.0
            if move < 2:
                i, j = column + way * _STEP_X[k], row + way * _STEP_Y[k]
                drive = way * _LENGTHS[k]
            else:
                k = (heading + way) % _HEADINGS
            other = (i * rows + j) * _HEADINGS + k
            if not (0 <= i < scene.columns and 0 <= j < rows) or sides[other] == side + 1:
                continue
            if not known[other]:
                known[other] = 1 + int(1000 * _clearance(scene, i * CELL, j * CELL, _YAWS[k]))
            there = (known[other] - 1.0) / 1000 - SPARE
            if there < 0:
                continue
            if move >= 2:
                turn = _wrapped(_YAWS[k] - _YAWS[heading], 2 * math.pi)
            here = max((known[node] - 1.0) / 1000 - SPARE, 0.0)
            if here + there >= abs(drive) + abs(turn) * scene.reach or _is_free(
                scene, column * CELL, row * CELL, _YAWS[heading], drive, turn
            ):
                if sides[other]:
                    return True
                sides[other], queues[side, tails[side]] = side + 1, other
                tails[side] += 1
    return False
