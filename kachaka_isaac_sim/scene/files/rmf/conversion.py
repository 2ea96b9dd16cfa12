"""Writes a building as the values of a layout."""

import cmath
import collections
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import shapely

from kachaka_isaac_sim.geometry import Pose, Rect, wrap_angle
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.rmf.models import FURNITURE, PEOPLE
from kachaka_isaac_sim.scene.files.rmf.schema import Building, Edge, Level, Lift, parameter

Values = dict[str, Any]
Point = tuple[float, float]

_SHORTEST_WALL, _NARROWEST_DOOR = 0.001, 0.3  # m
_OFF_THE_FLOOR = 0.3  # m, from which a model stands on another
_AROUND = 1.0  # m of floor beyond a place that no wall encloses
_IN_A_WALL = 0.1  # m from a wall's middle line
_CAR_WALLS = 0.1  # m of a cabin's size


class Frame(NamedTuple):
    """From a level's drawing to the world. Points are complex numbers, so a product also turns."""

    factor: complex
    offset: complex
    y_sign: float  # a picture's y runs down

    def point(self, x: float, y: float) -> Point:
        point = self.factor * complex(x, self.y_sign * y) + self.offset
        return round(point.real, 4), round(point.imag, 4)

    def pose(self, x: float, y: float, yaw: float) -> Pose:
        return Pose(*self.point(x, y), wrap_angle(yaw + cmath.phase(self.factor)))


class Conversion:
    def __init__(self, document: Document, building: Building) -> None:
        self._document, self._building = document, building
        self.left_out = collections.defaultdict[str, list[str]](list)  # names, by what they are
        document.refuse(self._missing_vertices())
        self._frames = self._find_frames()

    def layout(self) -> Values:
        levels = {name: self._level(name, each) for name, each in self._building.levels.items()}
        lifts = [found for pair in self._building.lifts.items() if (found := self._lift(*pair))]
        for lift in lifts:
            for level in lift["levels"]:
                levels[level]["locations"].append({"id": f"{lift['id']}_car", "at": lift["at"]})
        first = next((each for each in levels.values() if each["chargers"]), None)
        if first:
            first["robots"] = [{"at": first["chargers"][0]["at"]}]
        return {"version": 1, "wall_height": 2.5, "levels": [*levels.values()], "lifts": lifts}

    def _missing_vertices(self) -> Iterator[tuple[tuple[str | int, ...], str]]:
        for name, level in self._building.levels.items():
            for key in ("walls", "doors", "lanes", "measurements", "floors"):
                for index, entry in enumerate(getattr(level, key)):
                    last = max(entry[:2] if isinstance(entry, Edge) else entry.vertices, default=-1)
                    if last >= len(level.vertices):
                        problem = f"there is no vertex {last}; the level has {len(level.vertices)}"
                        yield ("levels", name, key, index), problem

    def _find_frames(self) -> dict[str, Frame]:
        """A level is fitted to the reference by the fiducials that they share, if there are two."""
        levels, building = self._building.levels, self._building
        if building.coordinate_system == "cartesian_meters":
            return dict.fromkeys(levels, Frame(1, 0, 1))
        name = building.reference_level_name or next(iter(levels))
        if name not in levels:
            problem = f"there is no level {name!r}; the levels are {', '.join(levels)}"
            raise self._document.complaint(["reference_level_name"], problem)
        if not (scale := _scale(levels[name])):
            problem = "no measurement gives its scale; draw one in the traffic editor"
            raise self._document.complaint(["levels", name], problem)
        marks = {mark.name: scale * complex(mark.x, -mark.y) for mark in levels[name].fiducials}
        frames = {}
        for other, level in levels.items():
            own = {mark.name: complex(mark.x, -mark.y) for mark in level.fiducials}
            shared = [each for each in own if each and each in marks]
            frames[other] = Frame(_scale(level) or scale, 0, -1)
            if other != name and len({own[each] for each in shared}) >= 2:
                terms = [(own[each], 1) for each in shared]
                factor, offset = np.linalg.lstsq(terms, [marks[each] for each in shared])[
                    0
                ].tolist()
                frames[other] = Frame(factor, offset, -1)
        return frames

    def _level(self, name: str, level: Level) -> Values:
        frame = self._frames[name]
        points = [frame.point(vertex.x, vertex.y) for vertex in level.vertices]
        lines = ((points[wall.start], points[wall.end]) for wall in level.walls)
        walls: list[Any] = [line for line in lines if math.dist(*line) > _SHORTEST_WALL]
        places = self._places(level, points)
        used = [points[index] for floor in level.floors for index in floor.vertices]
        used += [entry["at"][:2] for entries in places.values() for entry in entries]
        if not (walls or used):
            raise self._document.complaint(
                ["levels", name], "it has no walls, floor or named place"
            )
        values = {
            "id": name,
            "elevation": level.elevation,
            "walls": walls + _enclosure(walls, used),
        }
        doors = self._doors(level, points, shapely.MultiLineString(walls).buffer(_IN_A_WALL))
        return values | {"doors": [*doors]} | places | self._models(level, frame)

    def _places(self, level: Level, points: list[Point]) -> Values:
        """A robot arrives along a place's first lane, and leaves a charger along it."""
        neighbours = {a: b for lane in level.lanes[::-1] for a, b in (lane[:2], lane[1::-1])}
        places: Values = {"locations": [], "chargers": []}
        names = [vertex.name for vertex in level.vertices]
        for index, vertex in enumerate(level.vertices):
            if vertex.name and names.index(vertex.name) < index:
                self.left_out["places whose name is used twice"].append(vertex.name)
            elif (is_charger := bool(parameter(vertex, "is_charger"))) or vertex.name.strip():
                here = Pose(*points[index])
                out = here.bearing_to(Pose(*points[neighbours.get(index, index)]))
                at = here._replace(yaw=out) if is_charger else here._replace(yaw=out).flipped()
                entry = {"id": _id(vertex.name) or f"charger_{index}", "at": at}
                places["chargers" if is_charger else "locations"].append(entry)
        return places

    def _doors(
        self, level: Level, points: list[Point], walls: shapely.Geometry
    ) -> Iterator[Values]:
        """All open by themselves. One slides only if there is a wall for it to slide into."""
        for door in level.doors:
            ends, kind = (points[door.start], points[door.end]), str(parameter(door, "type"))
            name, is_double = _id(str(parameter(door, "name") or "")), kind.startswith("double")
            if math.dist(*ends) < _NARROWEST_DOOR:
                self.left_out["doors"].append(name)
                continue
            ways = [way for way in (ends, ends[::-1]) if _has_pocket(way, is_double, walls)]
            entry: Values = {"id": name or None, "between": ends, "double": is_double}
            if "sliding" in kind and len(ways) > is_double:
                yield entry | {"between": ways[0]}
            else:
                yield entry | {"type": "hinged", "automatic": True}

    def _models(self, level: Level, frame: Frame) -> Values:
        found: Values = {"furniture": [], "people": []}
        for model in level.models:
            name, pose = (
                model.model_name.rpartition("/")[2],
                frame.pose(model.x, model.y, model.yaw),
            )
            if model.z >= _OFF_THE_FLOOR or not (name in FURNITURE or name in PEOPLE):
                self.left_out["models"].append(name)
            elif name in PEOPLE:
                found["people"].append({"at": pose.compose(Pose(yaw=-math.pi / 2))})
            else:
                piece = FURNITURE[name]
                found["furniture"].append(
                    {"type": piece.type, "at": piece.pose(pose), "size": piece.size}
                )
        return found

    def _lift(self, name: str, lift: Lift) -> Values | None:
        """With the one of its doors that serves the most levels."""
        served = {
            door: [
                level
                for level, doors in lift.level_doors.items()
                if door in doors and level in self._frames
            ]
            for door in lift.doors
        }
        chosen = max(served, key=lambda door: len(served[door]), default="")
        if len(served.get(chosen, ())) < 2:
            self.left_out["lifts"].append(name)
            return None
        self.left_out["lift doors"] += [door for door in served if door != chosen]
        door = lift.doors[chosen]
        if abs(abs(door.x) - lift.width / 2) <= abs(abs(door.y) - lift.depth / 2):
            facing, size = (0.0 if door.x > 0 else math.pi), (lift.width, lift.depth)
        else:
            facing, size = math.copysign(math.pi / 2, door.y), (lift.depth, lift.width)
        frame = self._frames.get(lift.reference_floor_name) or self._reference_frame()
        return {
            "id": _id(name),
            "at": frame.pose(lift.x, lift.y, lift.yaw + facing),
            "size": [side - _CAR_WALLS for side in size],
            "door_width": min(door.width, size[1] - _CAR_WALLS),
            "levels": sorted(served[chosen], key=lambda level: level != lift.initial_floor_name),
        }

    def _reference_frame(self) -> Frame:
        frames: Mapping[str, Frame] = self._frames
        return frames.get(self._building.reference_level_name) or next(iter(frames.values()))


def _id(name: str) -> str:
    return re.sub(r"[/\\\x00-\x1f]", "_", name.strip())


def _scale(level: Level) -> float:
    """In metres a pixel; 0 if nothing tells it."""
    scales = [
        distance / pixels
        for edge in level.measurements
        if isinstance(distance := parameter(edge, "distance"), int | float) and distance > 0
        if (pixels := math.dist(level.vertices[edge.start][:2], level.vertices[edge.end][:2]))
    ]
    return sum(scales) / len(scales) if scales else 0.0


def _enclosure(walls: list[Any], used: list[Point]) -> list[Any]:
    """A wall around it all, if there is floor beyond the building's own."""
    if (
        walls
        and Rect(*shapely.MultiLineString(walls).bounds)
        .grown(_IN_A_WALL)
        .signed_distance(np.array(used or walls[0]))
        .max()
        <= 0
    ):
        return []
    everything = shapely.MultiPoint([*used, *(point for wall in walls for point in wall)])
    corners = Rect(*everything.bounds).grown(_AROUND).corners().tolist()
    return [corners + corners[:1]]


def _has_pocket(way: tuple[Point, Point], is_double: bool, walls: shapely.Geometry) -> bool:
    first, last = Pose(*way[0]), Pose(*way[1])
    open_end = last._replace(yaw=first.bearing_to(last)).ahead(
        first.distance_to(last) / (1 + is_double)
    )
    return bool(walls.covers(shapely.LineString([last[:2], open_end[:2]])))
