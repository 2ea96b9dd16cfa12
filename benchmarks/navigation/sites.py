"""Seeded homes and offices that are hard for one robot: rooms on both sides of a narrow hall."""

import itertools
import math
from collections.abc import Callable

import numpy as np
import shapely

from benchmarks.navigation.floor import Floor, polygon
from benchmarks.navigation.layouts import (
    CHARGER_FROM_WALL,
    WALL,
    Layout,
    add_named,
    empty_layout,
    turned_at_random,
)
from kachaka_isaac_sim.geometry import Pose, Rect

# Fixed here, so that a seed gives the same site under any config.
_SHELF = Rect.centred(0, 0, 0.329, 0.489)
_TOWING = Rect(-0.165, -0.245, 0.237, 0.245)
_CHARGER = Rect(-0.22, -0.12, -0.16, 0.12)
_EXIT_LANE = Rect(0.17, -0.18, 0.7, 0.18)
_TOWING_LANE = Rect(0.17, -0.25, 0.8, 0.25)
_FURNITURE = {
    "bed": (2.0, 1.0, 0.5),
    "bookcase": (0.3, 0.9, 1.6),
    "box": (0.4, 0.4, 0.4),
    "counter": (0.6, 1.5, 0.88),
    "plant": (0.35, 0.35, 1.4),
    "sofa": (0.8, 1.6, 0.85),
    "table": (0.7, 1.2, 0.72),
}
_CARELESS = 0.04  # the share of things that are placed with no regard for a way past or to them


def hard_site(seed: int) -> Layout:
    generator = np.random.default_rng([seed, 0])
    while not (builder := _Builder(generator, f"site {seed}")).furnish():
        pass
    return turned_at_random(builder.layout, generator)


class _Builder:
    def __init__(self, generator: np.random.Generator, name: str) -> None:
        self._generator, self._uniform = generator, generator.uniform
        self.layout = empty_layout(name)
        uniform, is_office = self._uniform, generator.random() < 0.3
        length = uniform(10, 17) if is_office else uniform(5, 9)
        south = uniform(2.3, 2.8 if is_office else 3.6)
        north = south + uniform(0.7, 1.6) + WALL
        depth = north + uniform(2.3, 2.8 if is_office else 3.6)
        self._floor = Floor(extent := Rect(0, 0, length, depth))
        self._hall = Rect(0, south, length, north).grown(-WALL / 2)
        self._rooms: list[Rect] = []
        corners = extent.corners().tolist()
        self.layout["walls"].append([*corners, corners[0]])
        for start, end in itertools.pairwise(self.layout["walls"][0]):
            self._floor.add(*_wall(start, end))
        self._add_rooms(length, south, 0.0)
        self._add_rooms(length, north, depth)

    def furnish(self) -> bool:
        """Whether all that a site needs found a place."""
        rooms, integers = len(self._rooms), self._generator.integers
        self._place(1, self._charger)
        if not self.layout["chargers"]:
            return False
        self._place(integers(0, 3), self._alcove)
        self._place(integers(2, 4), self._shelves)
        self._place(integers(rooms, 3 * rooms), self._furniture)
        self._place(integers(rooms // 2, 2 * rooms + 1), self._box)
        self._place(1, self._hall_end)
        self._place(2 + rooms // 3, lambda: self._location("open", 0.2, math.inf))
        self._place(2 + rooms // 3, lambda: self._location("snug", 0.03, 0.12))
        return bool(self.layout["shelves"]) and len(self.layout["locations"]) > 3

    def _place(self, count: int | np.integer, attempt: Callable[[], bool]) -> None:
        for _ in range(count):
            any(attempt() for _ in range(40))

    def _add_rooms(self, length: float, front: float, back: float) -> None:
        count = max(1, round(length / self._uniform(3.0, 4.2)))
        cuts = [length * (index + self._uniform(-0.15, 0.15)) / count for index in range(1, count)]
        self.layout["walls"].append([(0.0, front), (length, front)])
        for x in cuts:
            self.layout["walls"].append([(x, front), (x, back)])
            self._floor.add(*_wall((x, front), (x, back)))
        solid_from = 0.0
        for left, right in itertools.pairwise([0.0, *cuts, length]):
            low, high = sorted((front, back))
            self._rooms.append(Rect(left, low, right, high).grown(-WALL / 2))
            width = self._uniform(0.55, 0.65) if self._chance(0.08) else self._uniform(0.65, 1.0)
            x = self._uniform(left + 0.15, right - 0.15 - width)
            self.layout["doors"].append([(x, front), (x + width, front)])
            self._floor.add(*_wall((solid_from, front), (x - WALL / 2, front)))
            self._floor.reserve(shapely.box(x, front - 0.35, x + width, front + 0.35))
            solid_from = x + width + WALL / 2
        self._floor.add(*_wall((solid_from, front), (length, front)))

    def _charger(self) -> bool:
        pose = self._on_wall(0.3)[0].ahead(CHARGER_FROM_WALL)
        room = polygon(Rect(-0.2, -0.3, 0.85, 0.3), pose)
        if not (self._floor.fits(room) and self._floor.is_on_main_floor(pose.ahead(0.45))):
            return False
        self._floor.add(_CHARGER, pose)
        self._floor.reserve(room)
        self.layout["chargers"].append({"at": pose})
        self.layout["robots"].append({"at": pose})
        return True

    def _alcove(self) -> bool:
        """Two stubs of wall, with a location between them."""
        half, depth = (self._uniform(0.62, 1.0) + WALL) / 2, self._uniform(0.6, 1.4)
        foot = self._on_wall(half + WALL)[0]
        whole = polygon(Rect(0.02, -half - WALL / 2, depth + 0.6, half + WALL / 2), foot)
        stubs = [
            (foot.compose(Pose(0, y))[:2], foot.compose(Pose(depth, y))[:2]) for y in (-half, half)
        ]
        walls = [_wall(*stub) for stub in stubs]
        if not self._floor.fits(whole) or self._floor.would_split(*walls):
            return False
        self.layout["walls"] += stubs
        for wall in walls:
            self._floor.add(*wall)
        self._floor.reserve(whole)
        self._add_dead_end("alcove", foot)
        return True

    def _hall_end(self) -> bool:
        hall = self._hall
        x, yaw = (hall.x_min, 0.0) if self._chance(0.5) else (hall.x_max, math.pi)
        foot = Pose(x, hall.centre[1], yaw)
        if self._floor.clearance(polygon(Rect(0.1, -0.28, 0.9, 0.28), foot)) < 0.02:
            return False
        self._add_dead_end("hall end", foot)
        return True

    def _add_dead_end(self, name: str, foot: Pose) -> None:
        pose = foot.ahead(self._uniform(0.3, 0.5))
        add_named(self.layout, "locations", name, pose.flipped() if self._chance(0.4) else pose)

    def _shelves(self) -> bool:
        """One, or a row, 2 to 30 cm from a wall."""
        kind = str(self._generator.choice(["back", "side", "angled", "corner", "row"]))
        turns: dict[str, float] = {
            "side": math.pi / 2,
            "angled": self._uniform(-math.pi / 2, math.pi / 2),
            "corner": min(max(self._uniform(-3.0, 1.5), -math.pi / 2), 0.0),  # often square
        }
        turn = turns.get(kind, 0.0)
        out, along = Pose(yaw=turn).points_to_parent(_SHELF.corners()).max(axis=0).tolist()
        gap = self._gap()
        foot, to_corner = self._on_wall(0.3)
        aside = to_corner - along - self._gap() if kind == "corner" else 0.0
        pitch = 2 * along + self._uniform(0.05, 0.3)
        count = self._generator.integers(2, 4) if kind == "row" else 1
        poses = [foot.compose(Pose(out + gap, aside + n * pitch, turn)) for n in range(count)]
        floor, is_careless = self._floor, self._chance(_CARELESS)
        lanes = [polygon(_TOWING_LANE, pose) for pose in poses]
        if not all(floor.fits(polygon(_SHELF, pose), 0.0199) for pose in poses):
            return False
        if not is_careless and (
            min(map(floor.clearance, lanes)) < 0.01
            or not floor.is_on_main_floor(poses[0].ahead(0.65), 0.2)
            or floor.would_split(*((_SHELF, pose) for pose in poses))
        ):
            return False
        for pose, lane in zip(poses, lanes, strict=True):
            floor.add(_SHELF, pose)
            floor.reserve(lane.buffer(0.1))
            at = pose.flipped() if self._chance(0.5) else pose
            add_named(self.layout, "shelves", f"{kind} {gap:.2f}", at)
        return True

    def _furniture(self) -> bool:
        kind = str(self._generator.choice(list(_FURNITURE)))
        size = _FURNITURE[kind]
        pose = self._on_wall(size[1] / 2 + 0.02)[0].ahead(size[0] / 2 + 0.02)
        if kind in ("table", "plant", "box") and self._chance(0.5):
            pose = self._anywhere()
        return self._add_furniture(pose, {"type": kind, "size": list(size)})

    def _box(self) -> bool:
        size = [*self._uniform(0.1, 0.4, 2).round(3).tolist(), 0.4]
        return self._add_furniture(self._anywhere(), {"size": size, "on_map": False})

    def _add_furniture(self, pose: Pose, entry: Layout) -> bool:
        rect = Rect.centred(0, 0, *entry["size"][:2])
        if not self._floor.fits(polygon(rect, pose)):
            return False
        if not self._chance(_CARELESS) and self._floor.would_split((rect, pose)):
            return False
        self._floor.add(rect, pose)
        self.layout["furniture"].append({"type": "box", "at": pose} | entry)
        return True

    def _location(self, name: str, least: float, most: float) -> bool:
        """With between `least` and `most` metres around a towing robot."""
        floor, pose = self._floor, self._anywhere()
        if not least <= floor.clearance(polygon(_TOWING, pose)) <= most:
            return False
        if pose.distance_to(self.layout["chargers"][0]["at"]) < 0.8:
            return False
        has_exit = floor.clearance(polygon(_EXIT_LANE, pose)) > 0
        if not (self._chance(_CARELESS) or (has_exit and floor.is_on_main_floor(pose, 0.15))):
            return False
        add_named(self.layout, "locations", name, pose)
        return True

    def _on_wall(self, margin: float) -> tuple[Pose, float]:
        """A point on a room's wall that faces inwards, and how far the corner on its left is."""
        corners = self._rooms[self._generator.integers(len(self._rooms))].corners().tolist()
        side = self._generator.integers(4)
        start, end = Pose(*corners[side - 1]), Pose(*corners[side])
        along = self._uniform(margin, max(margin, start.distance_to(end) - margin))
        facing = start._replace(yaw=start.bearing_to(end))
        return facing.compose(Pose(along, 0.0, math.pi / 2)), along

    def _anywhere(self) -> Pose:
        areas = [*self._rooms, self._hall]
        area = areas[self._generator.integers(len(areas))].grown(-0.1)
        return Pose(*self._uniform((*area[:2], -math.pi), (*area[2:], math.pi)).tolist())

    def _gap(self) -> float:
        """From 2 to 30 cm, and mostly small."""
        return float(0.02 * 15 ** self._generator.random())

    def _chance(self, share: float) -> bool:
        return self._generator.random() < share


def _wall(start: tuple[float, float], end: tuple[float, float]) -> tuple[Rect, Pose]:
    first, last = Pose(*start), Pose(*end)
    rect = Rect(0, 0, first.distance_to(last), 0).grown(WALL / 2)
    return rect, first._replace(yaw=first.bearing_to(last))
