"""The planner's inner loops: distances on the floor, the fit of a footprint, and two searches.

Each search keeps its state in the arrays that it is given, so that it can stop and go on later.
"""

import math

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.compiled import READ_ROWS, compiled
from kachaka_isaac_sim.geometry import Floats

Cells = NDArray[np.float32]
Ints = NDArray[np.int64]
# Values, and their frame: the first cell's centre, and the cells in a metre.
Field = tuple[Cells, float, float, float]
# A field; a footprint's discs, the edge of its stop zone, and the allowances, in rows; then the
# footprint's radius, the margin, and how many of the discs lie on the outline.
Room = tuple[Field, Floats, Floats, Floats, float, float, int]
# Priorities and items, with the count of both in `items[0]`.
Heap = tuple[Floats, Ints]

_FIELD = "Tuple((f4[:, ::1], f8, f8, f8))"
_ROWS = "f8[:, ::1]"
_ROOM = f"Tuple(({_FIELD}, {_ROWS}, {_ROWS}, {_ROWS}, f8, f8, i8))"
_HEAP = "Tuple((f8[::1], i8[::1]))"

STEP = 0.03  # m between the poses that stand for a move, and the most between an outline's discs
ZONE_STEP = 0.008  # m between the points of a stop zone's edge, so that no corner slips between
TURN_STEP = 0.08  # rad
ROOMY = 0.15  # m: a clearance above this is only bounded from below

_EXACT = 0.3  # m out to which every field is exact
_ALLOWANCE_FADE = 0.05  # m of margin regained for each metre from a cramped start or goal
_ZONE_SPARE = 0.01  # m around the stop zone, for the errors of steering and of the scan

_STRIDES = (2 * STEP, 0.02, 0.0)  # m; a finer one is tried only where the last does not fit
_TURNS = (math.pi / 16, math.pi / 64, math.pi / 256)  # rad, likewise
_MERGED = (0.04, 0.018, 0.0125)  # m within which poses count as one, for each of `_TURNS`
_CRAMPED = 0.1  # m of clearance below which poses are told apart more finely
_REVERSE_COST = 2.0  # times the distance: there is no LiDAR behind
_TURN_COST = 0.25  # m for each radian
_STOP_COST = 0.05  # m for each change between turning and driving
_CRAMPED_COST = 3.0  # times more at no clearance
_GREED = 2.0  # weight of the heuristic
_SHOT_EVERY = 6  # expansions
_RUN_UP = 0.3  # m along the target's axis from which to try a straight entry
_SAME_POINT = 0.004  # m

X, Y, YAW, WAY, COST, PARENT, ROOM, KEY = range(8)  # the columns of a node
USED, EXPANDED, NEAREST, FOUND = range(4)  # the entries of a pose search's tally


@compiled()
def _sample(field: Field, x: float, y: float) -> float:
    values, first_x, first_y, scale = field
    across = min(max((x - first_x) * scale, 0.0), values.shape[1] - 1.000001)
    up = min(max((y - first_y) * scale, 0.0), values.shape[0] - 1.000001)
    column, row = int(across), int(up)
    across, up = across - column, up - row
    low = values[row, column] * (1 - across) + values[row, column + 1] * across
    high = values[row + 1, column] * (1 - across) + values[row + 1, column + 1] * across
    return float(low * (1 - up) + high * up)


@compiled(f"({_FIELD}, {_ROWS}, f8[::1])")
def sample(field: Field, points: Floats, out: Floats) -> None:
    for index in range(len(points)):
        out[index] = _sample(field, points[index, 0], points[index, 1])


@compiled(f"({_FIELD}, {READ_ROWS}, UniTuple(f8, 7))")
def unexplained(field: Field, points: Floats, numbers: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Those of a robot's points that lie off the field's obstacles, in its frame; and their ranges.

    `numbers` are the robot's pose, the farthest range, what is added to each range, and the error
    that is allowed: at no range, and for each metre.
    """
    x, y, yaw, reach, doubt, error, per_metre = numbers
    cos, sin, count = math.cos(yaw), math.sin(yaw), 0
    hits, ranges = np.empty((len(points), 2)), np.empty(len(points))
    for index in range(len(points)):
        ahead, left = points[index, 0], points[index, 1]
        away = math.sqrt(ahead * ahead + left * left) + doubt
        if away < reach:
            hit_x, hit_y = cos * ahead - sin * left + x, sin * ahead + cos * left + y
            if _sample(field, hit_x, hit_y) > error + per_metre * away:
                hits[count, 0], hits[count, 1], ranges[count] = hit_x, hit_y, away
                count += 1
    return hits[:count], ranges[:count]


@compiled(f"({_FIELD}, {_ROWS}, f8, f8)")
def stamp(field: Field, boxes: Floats, rounding: float, reach: float) -> None:
    """Lowers the field to the distance from each box: x, y, yaw, and half of each side."""
    values, first_x, first_y, scale = field
    for box in boxes:
        x, y, cos, sin = box[0] - first_x, box[1] - first_y, math.cos(box[2]), math.sin(box[2])
        half_x, half_y = box[3], box[4]
        wide = abs(cos) * half_x + abs(sin) * half_y + reach
        tall = abs(sin) * half_x + abs(cos) * half_y + reach
        left = max(int((x - wide) * scale), 0)
        right = max(int((x + wide) * scale) + 2, left)
        for row in range(max(int((y - tall) * scale), 0), int((y + tall) * scale) + 2):
            if row < values.shape[0]:
                line, dy = values[row, left:right], row / scale - y
                for column in range(len(line)):
                    dx = (left + column) * (1 / scale) - x
                    out_x = abs(cos * dx + sin * dy) - half_x
                    out_y = abs(cos * dy - sin * dx) - half_y
                    outside = math.sqrt(max(out_x, 0.0) ** 2 + max(out_y, 0.0) ** 2)
                    distance = outside + min(max(out_x, out_y), 0.0) - rounding
                    line[column] = min(line[column], distance)


@compiled()
def _fit(room: Room, x: float, y: float, yaw: float, forward: bool) -> tuple[float, float]:
    """The clearance of the footprint, and the room to spare: negative where it does not fit."""
    field, discs, zone, allowances, radius, margin, on_outline = room
    clearance = _sample(field, x, y) - radius
    if clearance >= max(ROOMY, margin):
        return clearance, clearance - margin
    cos, sin, clearance, index = math.cos(yaw), math.sin(yaw), math.inf, 0
    while index < len(discs):
        ahead, left = discs[index, 0], discs[index, 1]
        distance = _sample(field, x + cos * ahead - sin * left, y + sin * ahead + cos * left)
        clearance = min(clearance, distance - discs[index, 2])
        if index < on_outline:  # the next few cannot be nearer than the nearest so far
            index = min(
                index + int(max(min(distance, _EXACT) - clearance, 0) / STEP), on_outline - 1
            )
        index += 1
    required = margin
    for index in range(len(allowances)):
        away = math.sqrt((x - allowances[index, 0]) ** 2 + (y - allowances[index, 1]) ** 2)
        regained = _ALLOWANCE_FADE * max(away - allowances[index, 3], 0.0)
        required = min(required, allowances[index, 2] + regained)
    slack = clearance - required
    if forward and clearance < ROOMY / 2:
        index, spare = 0, _ZONE_SPARE * (required == margin)
        while index < len(zone):
            ahead, left = zone[index, 0], zone[index, 1]
            distance = _sample(field, x + cos * ahead - sin * left, y + sin * ahead + cos * left)
            slack = min(slack, distance - spare)
            index += 1 + int(max(min(distance, _EXACT) - spare, 0) / ZONE_STEP)
    return clearance, slack


@compiled(f"({_ROOM}, {_ROWS}, b1, {_ROWS})")
def fit(room: Room, poses: Floats, forward: bool, out: Floats) -> None:
    """Fills the first row of `out` with clearances, and the second with the room to spare."""
    for index in range(len(poses)):
        x, y, yaw = poses[index, 0], poses[index, 1], poses[index, 2]
        out[0, index], out[1, index] = _fit(room, x, y, yaw, forward)


@compiled()
def _sweep(
    room: Room, x: float, y: float, yaw: float, length: float, angle: float, forward: bool
) -> float:
    """The clearance after driving or turning by that much; NaN if it does not fit on the way."""
    count = max(math.ceil(max(abs(length) / STEP, abs(angle) / TURN_STEP) - 1e-9), 1)
    dx, dy, clearance = length * math.cos(yaw), length * math.sin(yaw), 0.0
    for step in range(0 if forward else 1, count + 1):
        part = step / count
        clearance, slack = _fit(room, x + part * dx, y + part * dy, yaw + part * angle, forward)
        if slack < 0:
            return math.nan
    return clearance


@compiled()
def _can_turn(room: Room, x: float, y: float, yaw: float, new_yaw: float) -> bool:
    short = (new_yaw - yaw + math.pi) % math.tau - math.pi
    for angle in (short, short - math.copysign(math.tau, short)):
        if not math.isnan(_sweep(room, x, y, yaw, 0.0, angle, False)):
            return True
    return False


@compiled()
def _can_move(
    room: Room, x: float, y: float, yaw: float, to_x: float, to_y: float, way: float, time: float
) -> float:
    """The heading in which it gets there by a turn and a line, or NaN."""
    heading = math.atan2(way * (to_y - y), way * (to_x - x))
    length = way * math.hypot(to_x - x, to_y - y)
    if not _can_turn(room, x, y, yaw, heading):
        return math.nan
    return heading + 0.0 * _sweep(room, x, y, heading, length, 0.0, way * time > 0)


@compiled()
def _push(heap: Heap, priority: float, item: int) -> None:
    priorities, items = heap
    items[0] += 1
    at = items[0]
    while at > 1 and priorities[at // 2] > priority:
        priorities[at], items[at] = priorities[at // 2], items[at // 2]
        at //= 2
    priorities[at], items[at] = priority, item


@compiled()
def _pop(heap: Heap) -> int:
    priorities, items = heap
    first, count, at = items[1], items[0], 1
    priority, item = priorities[count], items[count]
    items[0] = count - 1
    while 2 * at < count:
        child = 2 * at + (2 * at + 1 < count and priorities[2 * at + 1] < priorities[2 * at])
        if priorities[child] >= priority:
            break
        priorities[at], items[at] = priorities[child], items[child]
        at = child
    priorities[at], items[at] = priority, item
    return int(first)


@compiled(f"(f4[::1], i8, f8, f4[::1], i4[::1], {_HEAP}, b1[::1], i8)")
def spread(
    rates: Cells,
    columns: int,
    cell: float,
    costs: Cells,
    onward: NDArray[np.int32],
    heap: Heap,
    wanted: NDArray[np.bool_],
    quota: int,
) -> tuple[int, int]:
    """Dijkstra's search over a flat grid whose edge is closed, until it meets a wanted cell.

    `rates` are costs per metre. Returns that cell or -1, and the work done.
    """
    for work in range(quota):
        if not heap[1][0]:
            return -1, work
        cost = heap[0][1]
        here = _pop(heap)
        if cost > costs[here]:
            continue
        for rows in range(-1, 2):
            for across in range(-1, 2):
                there = here + rows * columns + across
                length = cell * (math.sqrt(2.0) if rows and across else 1.0)
                through = np.float32(cost + rates[there] * length)
                if through < costs[there] and heap[1][0] + 1 < len(heap[1]):
                    costs[there], onward[there] = through, here
                    _push(heap, float(through), there)
        if wanted[here]:
            return here, work
    return -1, quota


@compiled()
def _add_node(nodes: Floats, tally: Ints, parent: int, x: float, y: float, way: float) -> int:
    index = tally[USED]
    nodes[index, X], nodes[index, Y], nodes[index, WAY], nodes[index, PARENT] = x, y, way, parent
    tally[USED] += 1
    return int(index)


@compiled()
def _shoot(room: Room, nodes: Floats, tally: Ints, at: int, target: Floats, time: float) -> int:
    """The last node of an obvious way from a node to the target, or -1."""
    x, y, yaw = nodes[at, X], nodes[at, Y], nodes[at, YAW]
    to_x, to_y, to_yaw = target[0], target[1], target[2]
    is_free = math.isnan(to_yaw)
    if math.hypot(to_x - x, to_y - y) < _SAME_POINT:
        return at if is_free or _can_turn(room, x, y, yaw, to_yaw) else -1
    best, best_way, best_via_x, best_via_y = math.inf, 0.0, x, y
    for option in range(2 if is_free else 4):
        way, via_x, via_y, heading, cost = time * (1 - 2 * (option % 2)), x, y, yaw, 0.0
        if option >= 2:
            via_x = to_x - way * _RUN_UP * math.cos(to_yaw)
            via_y = to_y - way * _RUN_UP * math.sin(to_yaw)
            cost = math.hypot(via_x - x, via_y - y)
            if cost < _SAME_POINT:
                continue
            heading = _can_move(room, x, y, yaw, via_x, via_y, time, time)
            if math.isnan(heading):
                continue
        last = _can_move(room, via_x, via_y, heading, to_x, to_y, way, time)
        if math.isnan(last) or not (is_free or _can_turn(room, to_x, to_y, last, to_yaw)):
            continue
        cost += math.hypot(to_x - via_x, to_y - via_y) * (1.0 if way == time else _REVERSE_COST)
        for angle in (heading - yaw, last - heading, 0.0 if is_free else to_yaw - last):
            cost += _TURN_COST * abs((angle + math.pi) % math.tau - math.pi)
        if cost < best:
            best, best_way, best_via_x, best_via_y = cost, way, via_x, via_y
    if not best_way:
        return -1
    if best_via_x != x or best_via_y != y:
        at = _add_node(nodes, tally, at, best_via_x, best_via_y, time)
    return _add_node(nodes, tally, at, to_x, to_y, best_way)


@compiled()
def _slot(visited: Ints, key: int) -> int:
    """Where the key is in a hash table, or the empty place where it would go."""
    at = (key * 2654435761 >> 16) % len(visited)
    while visited[at] and visited[at] != key:
        at = (at + 1) % len(visited)
    return at


@compiled()
def _estimate(room: Room, guide: Field, target: Floats, time: float, x: float, y: float) -> float:
    if math.isnan(target[0]):
        return max(target[3] - _sample(room[0], x, y), 0.0)
    around = (_sample(guide, x, y) - _sample(guide, target[0], target[1])) * time
    return max(math.hypot(target[0] - x, target[1] - y), around)


@compiled(f"({_ROOM}, {_FIELD}, f8[::1], f8, {_ROWS}, {_HEAP}, i8[::1], i8[::1], i8)")
def manoeuvre(
    room: Room,
    guide: Field,
    target: Floats,
    time: float,
    nodes: Floats,
    heap: Heap,
    visited: Ints,
    tally: Ints,
    quota: int,
) -> None:
    """Hybrid A* over short moves forward and back and small turns in place.

    `target` is x, y, a yaw or NaN, and how far off a straight shot at it is tried. With NaN for
    x, it is any place where the axle has that last number for its clearance. `guide` falls along
    the way. With a `time` of -1 the search runs backward in time.
    """
    nearest = tally[NEAREST]
    least = _estimate(room, guide, target, time, nodes[nearest, X], nodes[nearest, Y])
    last = tally[EXPANDED] + quota
    while heap[1][0] and tally[EXPANDED] < last:
        at = _pop(heap)
        slot = _slot(visited, int(nodes[at, KEY]))
        if visited[slot]:
            continue
        visited[slot] = int(nodes[at, KEY])
        x, y, yaw = nodes[at, X], nodes[at, Y], nodes[at, YAW]
        estimate = _estimate(room, guide, target, time, x, y)
        is_due = estimate < least or tally[EXPANDED] % _SHOT_EVERY == 0
        tally[EXPANDED] += 1
        if estimate < least:
            least, tally[NEAREST] = estimate, at
        if math.isnan(target[0]):
            tally[FOUND] = -1 if estimate else at
        elif is_due and math.hypot(target[0] - x, target[1] - y) < target[3]:
            tally[FOUND] = _shoot(room, nodes, tally, at, target, time)
        if tally[FOUND] >= 0:
            return

        for action in range(4):
            sign, is_turn = 1.0 - 2 * (action % 2), action >= 2
            for level in range(3 if is_turn else 2):
                length = 0.0 if is_turn else sign * _STRIDES[level]
                angle = sign * _TURNS[level] if is_turn else 0.0
                new_x, new_y = x + length * math.cos(yaw), y + length * math.sin(yaw)
                fine = max(level, int(nodes[at, ROOM] < _CRAMPED) + int(nodes[at, ROOM] < room[5]))
                column = round((new_x - nodes[0, X]) / _MERGED[fine]) % 16384
                row = round((new_y - nodes[0, Y]) / _MERGED[fine]) % 16384
                heading = round((yaw + angle - nodes[0, YAW]) / _TURNS[fine])
                heading %= round(math.tau / _TURNS[fine])
                key = (((fine + 1) * 512 + heading) * 16384 + row) * 16384 + column
                if visited[_slot(visited, key)]:
                    break
                clearance = _sweep(room, x, y, yaw, length, angle, length * time > 0)
                if math.isnan(clearance):
                    continue
                effort = abs(length) * (1.0 if length * time > 0 else _REVERSE_COST)
                effort += _TURN_COST * abs(angle)
                effort *= 1 + _CRAMPED_COST * max(1 - clearance / ROOMY, 0.0)
                child = _add_node(nodes, tally, at, new_x, new_y, 0.0 if is_turn else sign)
                cost = nodes[at, COST] + effort + _STOP_COST * (nodes[child, WAY] != nodes[at, WAY])
                nodes[child, YAW], nodes[child, COST] = yaw + angle, cost
                nodes[child, ROOM], nodes[child, KEY] = clearance, key
                _push(
                    heap, cost + _GREED * _estimate(room, guide, target, time, new_x, new_y), child
                )
                break
