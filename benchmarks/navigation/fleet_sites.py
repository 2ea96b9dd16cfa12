"""Seeded sites for several robots: rooms joined by one-lane corridors, and a large office."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import shapely

from benchmarks.navigation.floor import polygon
from benchmarks.navigation.layouts import (
    CHARGER_FROM_WALL,
    WALL,
    Layout,
    add_named,
    empty_layout,
    turned_at_random,
)
from kachaka_isaac_sim.geometry import Pose, Rect

_TURNING = 0.35  # m around a towing robot's centre, in which it can turn with room to spare
_APART = 0.9  # m between two starts, or two goals
_MOUTH = 1.1  # m around a corridor's end, where no robot stays
_STAYING = 0.2  # the chance that a goal is kept although it is in the robot's own room
_LONGEST, _ALL_CORRIDORS = 30.0, 40.0  # m


class _Plan(NamedTuple):
    rooms: list[Rect]
    corridors: list[shapely.LineString]  # their middle lines, from wall to wall
    spaces: list[shapely.Polygon]  # all of the floor


def corridor_site(seed: int, robots: int) -> Layout:
    """Robot n has location n as its goal. One that starts under a shelf is meant to tow it.

    A robot can reach its goal, and drive past, while all the others stand at theirs.
    """
    generator = np.random.default_rng([seed, 2])
    while True:
        plan, layout = _plan(generator), empty_layout(f"corridors {seed}")
        floor = shapely.union_all(plan.spaces, grid_size=1e-4)
        if _place_robots(generator, plan, floor, layout, robots):
            middle = floor.buffer(WALL / 2, join_style="mitre").simplify(0.001)
            layout["walls"] = [list(ring.coords) for ring in shapely.get_rings(middle)]
            return turned_at_random(layout, generator)


def _plan(generator: np.random.Generator) -> _Plan:
    first = Rect.centred(0, 0, *generator.uniform(3.6, 5.0, 2))
    plan = _Plan([first], [], [shapely.box(*first)])
    halls = 1 + generator.choice([1, 1, 2, 3])
    while len(plan.rooms) < halls:
        left = _ALL_CORRIDORS - sum(line.length for line in plan.corridors)
        length = min(2 * 20 ** generator.random(), _LONGEST, max(left, 2.0))  # mostly short
        _add_room(generator, plan, len(plan.rooms), length, generator.uniform(3.6, 5.0, 2).tolist())
    for _ in range(generator.integers(0, 4)):  # behind a single door
        _add_room(generator, plan, halls, 2.2 * WALL, generator.uniform(2.2, 3.2, 2).tolist())
    return plan


def _add_room(
    generator: np.random.Generator,
    plan: _Plan,
    among: int | np.integer,
    length: float,
    size: list[float],
) -> None:
    """At the end of a corridor from one of the first rooms, unless something is in the way."""
    uniform = generator.uniform
    old, side = plan.rooms[generator.integers(among)], int(generator.integers(4))
    out, across = old.size[:: -1 if side % 2 else 1]
    aside = uniform(-1, 1) * (across / 2 - 0.6)
    path = [Pose(*old.centre, side * math.pi / 2).compose(Pose(out / 2, aside))]
    if length > 4 and generator.random() < 0.4:
        bend = uniform(1.5, length - 1.5)
        path.append(path[0].compose(Pose(bend, 0, generator.choice([-1, 1]) * math.pi / 2)))
        path.append(path[1].ahead(length - bend))
    else:
        path.append(path[0].ahead(length))
    shift = uniform(-1, 1) * (size[1] / 2 - 0.6)
    room = polygon(Rect.centred(size[0] / 2, shift, *size), path[-1])
    paths = [path]
    if len(path) == 2 and length > 1 and generator.random() < 0.3:  # a second one beside it
        offset = -math.copysign(uniform(1.4, 2.4), aside)
        if abs(aside + offset) < across / 2 - 0.6 and abs(offset - shift) < size[1] / 2 - 0.6:
            paths.append([pose.compose(Pose(0, offset)) for pose in path])
    lanes = []
    for each in paths:  # a little longer, so that they join the rooms despite rounding
        line = _line([each[0].ahead(-0.01), *each[1:-1], each[-1].ahead(0.01)])
        lanes.append(line.buffer(uniform(0.75, 0.95) / 2, cap_style="flat", join_style="mitre"))
    first_leg = path[0].distance_to(path[1])
    if len(paths) == 1 and first_leg > 4 and generator.random() < 0.3:
        bay = Rect(-0.55, 0, 0.55, 1.35)
        lanes.append(polygon(bay, path[0].ahead(uniform(1.5, first_leg - 1.5))))
    source = shapely.box(*old)
    others = [space for space in plan.spaces if not space.equals(source)]
    gaps = [shapely.distance(new, others).min(initial=1) for new in (room, *lanes)]
    if min(*gaps, room.distance(source)) > 2.1 * WALL:
        plan.rooms.append(Rect(*room.bounds))
        plan.corridors.extend(map(_line, paths))
        plan.spaces.extend((room, *lanes))


def _line(path: list[Pose]) -> shapely.LineString:
    return shapely.LineString([pose[:2] for pose in path])


def _place_robots(
    generator: np.random.Generator, plan: _Plan, floor: shapely.Polygon, layout: Layout, count: int
) -> bool:
    """Whether there was room for a charger, a start and a goal for each."""
    mouths = [Pose(*line.coords[end]) for line in plan.corridors for end in (0, -1)]
    chargers, starts, goals = list[Pose](), list[Pose](), list[Pose]()
    drivable = floor.buffer(-_TURNING)

    def is_clear(pose: Pose, others: list[Pose], distance: float) -> bool:
        return all(pose.distance_to(other) >= distance for other in others)

    def can_stay(pose: Pose, others: list[Pose]) -> bool:
        return (
            is_clear(pose, others, _APART)
            and is_clear(pose, mouths, _MOUTH)
            and is_clear(pose, chargers, 0.7)
            and _leaves_a_way(drivable, [*others, pose], mouths)
        )

    for _ in range(100 * count):
        room = plan.rooms[generator.integers(len(plan.rooms))]
        area = room.grown(-0.5)
        pose = Pose(*generator.uniform((*area[:2], -math.pi), (*area[2:], math.pi)).tolist())
        if len(chargers) < count:
            pose = Pose(pose.x, room.y_min + CHARGER_FROM_WALL, math.pi / 2)
            if is_clear(pose, chargers, 0.6) and is_clear(pose, mouths, _MOUTH):
                chargers.append(pose)
                drivable -= shapely.Point(pose.ahead(-0.19)[:2]).buffer(0.13 + _TURNING)
        elif len(starts) < count:
            line = plan.corridors[generator.integers(len(plan.corridors))]
            if line.length > 1 and generator.random() < 0.15:
                pose = _inside(generator, line)
                starts += [pose] if is_clear(pose, starts, _APART) else []
            elif can_stay(pose, [each for each in starts if room.contains(each.x, each.y)]):
                starts += [pose] if is_clear(pose, starts, _APART) else []
        elif len(goals) < count:
            other = starts[generator.integers(count)]
            if generator.random() < 0.3 and any(r.contains(*other[:2]) for r in plan.rooms):
                pose = other
            start = starts[len(goals)]
            stays = any(r.contains(*start[:2]) and r.contains(*pose[:2]) for r in plan.rooms)
            is_wanted = not stays or generator.random() < _STAYING
            if is_wanted and pose.distance_to(start) > _APART and can_stay(pose, goals):
                goals.append(pose)
        else:
            break
    for charger, start, goal in zip(chargers, starts, goals, strict=False):
        layout["chargers"].append({"at": charger})
        layout["robots"].append({"at": start})
        add_named(layout, "locations", "goal", goal)
        if generator.random() < 0.35:
            add_named(layout, "shelves", "towed", start)
    return len(goals) == count


def _inside(generator: np.random.Generator, line: shapely.LineString) -> Pose:
    leg = int(generator.integers(len(line.coords) - 1))
    start, end = Pose(*line.coords[leg]), Pose(*line.coords[leg + 1])
    along = generator.uniform(0.5, start.distance_to(end) - 0.5)
    pose = start._replace(yaw=start.bearing_to(end)).ahead(along)
    return pose.flipped() if generator.random() < 0.5 else pose


def _leaves_a_way(drivable: shapely.Geometry, standing: list[Pose], mouths: list[Pose]) -> bool:
    """Whether each of them can drive to all the corridors while the others stand still."""
    discs = [shapely.Point(pose[:2]).buffer(2 * _TURNING, quad_segs=4) for pose in standing]
    for index, pose in enumerate(standing):
        left = drivable - shapely.union_all(discs[:index] + discs[index + 1 :])
        points = shapely.MultiPoint([each[:2] for each in (pose, *mouths)])
        if not any(piece.contains(points) for piece in shapely.get_parts(left)):
            return False
    pieces = shapely.get_parts(drivable - shapely.union_all(discs))
    return any(piece.contains(shapely.MultiPoint([m[:2] for m in mouths])) for piece in pieces)


def large_office(seed: int, robots: int) -> Layout:
    """Rooms on both sides of an open office. Every robot starts on its own charger."""
    generator, layout = np.random.default_rng([seed, 3]), empty_layout(f"office {seed}")
    uniform, columns = generator.uniform, max(3, math.ceil(robots / 5))
    pitch, half_hall, half_depth = 6.0, 4.0, 9.0  # m
    corners = Rect(0, -half_depth, columns * pitch, half_depth).corners().tolist()
    layout["walls"].append([*corners, corners[0]])
    layout["walls"] += [[(0, y), (columns * pitch, y)] for y in (-half_hall, half_hall)]
    chargers = []
    for column, side in itertools.product(range(columns), (-1, 1)):
        # In the middle of a room's front wall, and facing into the room.
        front = Pose((column + 0.5) * pitch, side * half_hall, side * math.pi / 2)
        if column:
            layout["walls"].append([(column * pitch, side * y) for y in (half_hall, half_depth)])
        half_door = uniform(0.45, 0.6)
        layout["doors"].append([(front.x + x, front.y) for x in (-half_door, half_door)])
        off_wall = CHARGER_FROM_WALL + WALL / 2
        chargers += [front.compose(Pose(-off_wall, y, math.pi)) for y in (-2.5, -1.5, 2.0)]
        for x, y in itertools.product((-2.0, 1.6, 3.4), (-1.6, 1.6)):
            at = Pose(x + uniform(-0.15, 0.15), y + uniform(-0.3, 0.3), uniform(-math.pi, math.pi))
            add_named(layout, "locations", "desk", front.compose(at))
        desk = {"type": "table", "at": front.compose(Pose(4.55)), "size": [0.7, 1.4, 0.72]}
        layout["furniture"].append(desk)
        if side > 0:
            layout["furniture"].append(
                {"type": "table", "at": Pose(front.x), "size": [2.4, 1, 0.72]}
            )
            add_named(layout, "shelves", "shelf", front.compose(Pose(4.65, 2.3, math.pi)))
    for index in sorted(generator.permutation(len(chargers))[:robots]):
        layout["chargers"].append({"at": chargers[index]})
        layout["robots"].append({"at": chargers[index]})
    return turned_at_random(layout, generator)
