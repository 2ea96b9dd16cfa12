"""The keys of a layout file. The descriptions go into the JSON Schema, where editors show them."""

import json
import math
from typing import Annotated, Any, Literal, Self, TypeVar

import shapely
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from kachaka_isaac_sim.config.values import NonNegative, Section, Text, Version, require
from kachaka_isaac_sim.scene.conveyors import turns_of
from kachaka_isaac_sim.scene.files.fields import (
    DEFAULT_PARCEL_MASS,
    DEFAULT_PARCEL_SIZE,
    LOWEST,
    MOST_LEVELS,
    MOST_LOCATIONS,
    MOST_PARCELS,
    MOST_SHELVES,
    Id,
    Name,
    Number,
    ParcelMass,
    ParcelSize,
    Payload,
)
from kachaka_isaac_sim.scene.models.slopes import STEEPEST
from kachaka_isaac_sim.scene.zones import ZoneType

T = TypeVar("T")

_LEAST_ZONE = 0.0025  # m²


def _in_radians(at: tuple[float, ...]) -> tuple[float, ...]:
    require(len(at) < 3 or abs(at[2]) < 10, "the yaw should be in radians, and under 10")
    return at


Length = Annotated[float, Field(ge=0.01, le=200)]
Height = Annotated[float, Field(ge=LOWEST, le=200)]
Point = tuple[Number, Number]
At = Annotated[
    tuple[Number, ...],
    Field(min_length=2, max_length=3, description="[x, y] or [x, y, yaw], in m and rad"),
    AfterValidator(_in_radians),
]
Speed = Annotated[float, Field(gt=0, le=2, description="m/s")]


def _moves_on(points: tuple[Point, ...]) -> tuple[Point, ...]:
    require(all(map(tuple.__ne__, points, points[1:])), "should not repeat a point at once")
    return points


Line = Annotated[tuple[Point, ...], Field(min_length=2, max_length=1000), AfterValidator(_moves_on)]
Path = Annotated[Line, Field(description="Points [x, y]: a loop if the last is the first")]
# A key whose entries are all commented out holds nothing.
Several = Annotated[tuple[T, ...], BeforeValidator(lambda entries: entries or ())]


class Door(Section):
    """It cuts its own opening, and slides to the second point or is hinged at the first."""

    id: Id | None = None
    between: tuple[Point, Point] = Field(description="The two sides of the opening")
    type: Literal["automatic", "manual", "hinged", "doorway"] = Field(
        default="automatic",
        description="manual: it slides, and a control opens it. doorway: no leaf",
    )
    open: bool = Field(default=False, description="Whether it starts held open")
    double: bool = Field(default=False, description="It has two leaves, which part in the middle")
    automatic: bool = Field(default=False, description="Of a hinged door: it has a sensor")
    swing: Literal["left", "right"] | None = Field(
        default=None,
        description="Of a hinged door, seen from the first point; or away from whoever is nearest",
    )

    @model_validator(mode="after")
    def _wide(self) -> Self:
        (x, y), (other_x, other_y) = self.between
        require(abs(complex(x - other_x, y - other_y)) >= 0.1, "the sides should be 0.1 m apart")
        is_plain = not (self.automatic or self.swing)
        require(self.type == "hinged" or is_plain, "automatic and swing need type: hinged")
        return self


class Furniture(Section):
    id: Id | None = None
    type: Literal[
        "bed", "bookcase", "box", "counter", "pillar", "plant", "rack", "sofa", "table"
    ] = "box"
    at: At
    size: tuple[Length, Length, Height] | None = Field(
        default=None, description="Depth (along its yaw), width and height, in m"
    )
    on_map: bool = Field(default=True, description="false: it came after the robot made its map")


class Drop(Section):
    """A hole in the floor, which is not on the map."""

    at: Point = Field(description="Its centre")
    size: tuple[Length, Length]


class Location(Section):
    id: Id
    name: Name | None = None
    at: At


class Shelf(Section):
    """With a `home` and no `at`, it stands on another level, and belongs there on this one."""

    id: Id
    name: Name | None = None
    at: At | None = None
    home: At | None = Field(default=None, description="Where it belongs, if not where it stands")
    payload: Payload = Field(default=0.0, description="kg that it holds, besides any parcels")
    registered: bool = Field(default=True, description="false: the robots do not know this shelf")
    speed_mode: Literal["normal", "low"] = Field(
        default="normal", description="low: it is towed more slowly"
    )

    @model_validator(mode="after")
    def _has_settings_only_if_registered(self) -> Self:
        require(bool(self.at or self.home), "at is missing")
        require(
            self.registered or self.home is None,
            "a shelf with registered: false has no home until a robot registers it; remove home",
        )
        require(
            self.registered or self.speed_mode == "normal",
            "the robots know no speed_mode of a shelf with registered: false; remove speed_mode",
        )
        return self


class Parcel(Section):
    """A loose box, held by friction alone. It stands `on` a shelf, or `at` a place on the floor."""

    id: Id | None = None
    on: Id | None = Field(default=None, description="The id of a shelf")
    at: At | None = None
    size: ParcelSize = Field(
        default=DEFAULT_PARCEL_SIZE, description="Depth (along its yaw), width and height, in m"
    )
    mass: ParcelMass = Field(default=DEFAULT_PARCEL_MASS, description="kg")

    @model_validator(mode="after")
    def _stands_somewhere(self) -> Self:
        require((self.at is None) != (self.on is None), "give either at or on")
        return self


class Charger(Section):
    """`at` is the pose of a robot that has backed onto it: 0.22 m or more from the wall."""

    id: Id | None = None
    name: Name | None = None
    at: At


class Robot(Section):
    at: At


class Person(Section):
    """Stands `at` a place, or walks a `path`."""

    id: Id | None = None
    at: At | None = None
    path: Path | None = None
    speed: Speed | None = None
    pause: NonNegative = Field(default=1.0, description="s at each end of the path")

    @model_validator(mode="after")
    def _stands_or_walks(self) -> Self:
        require((self.at is None) != (self.path is None), "give either at or path")
        return self


class Box(Section):
    """Slides along a path, as a cart or another machine might."""

    id: Id | None = None
    size: tuple[Length, Length, Length] = (0.5, 0.5, 0.5)
    path: Path
    speed: Speed = 0.4
    pause: NonNegative = Field(default=1.0, description="s at each end of the path")


def _encloses_floor(points: tuple[Point, ...]) -> tuple[Point, ...]:
    require(len(points) >= 3, f"a zone needs 3 points or more, and this has {len(points)}")
    area = shapely.make_valid(shapely.Polygon(points)).area
    require(area >= _LEAST_ZONE, "should enclose some floor, but its points lie on one line")
    return points


class Zone(Section):
    """As drawn in the phone app. The robot keeps to it, and its API does not show it."""

    type: ZoneType
    outline: Annotated[tuple[Point, ...], Field(max_length=1000), AfterValidator(_encloses_floor)]
    speed: Annotated[float, Field(ge=0.05, le=2)] | None = Field(
        default=None, description="m/s in a speed zone; by default that of a slow shelf"
    )

    @model_validator(mode="after")
    def _has_a_speed_only_if_slow(self) -> Self:
        require(self.type == "speed" or self.speed is None, "only a zone of type speed has a speed")
        return self


class Platform(Section):
    """Raised floor, to which a ramp can lead."""

    id: Id | None = None
    at: At
    size: tuple[Length, Length, Annotated[float, Field(ge=0.01, le=1)]] = Field(
        description="Length (along its yaw), width and height, in m"
    )


class Ramp(Platform):
    """It rises along its yaw, from the floor to its height."""

    @model_validator(mode="after")
    def _gentle(self) -> Self:
        slope = math.atan2(self.size[2], self.size[0])
        steep = (
            f"it is {math.degrees(slope):.1f}° steep, and the limit is {math.degrees(STEEPEST):g}°"
        )
        require(slope <= STEEPEST, f"{steep}; make it longer or lower")
        return self


class Sign(Section):
    """It faces along its yaw. One that is placed in a wall comes to hang on that wall's face."""

    id: Id | None = None
    at: At
    height: Height = Field(default=0.3, description="m from the floor to its middle")
    width: Annotated[float, Field(ge=0.02, le=10)] = 0.2
    qr: Annotated[Text, Field(max_length=500)] | None = Field(default=None, description="Its text")
    picture: Text | None = Field(default=None, description="A PNG or JPEG, relative to this file")

    @model_validator(mode="after")
    def _shows_something(self) -> Self:
        require((self.qr is None) != (self.picture is None), "give either qr or picture")
        return self


_CarSide = Annotated[float, Field(ge=0.7, le=10)]


class Lift(Section):
    """It makes its own shaft. `at` is the car's centre, and the door faces along the yaw."""

    id: Id
    at: At
    size: tuple[_CarSide, _CarSide] = Field(description="The car's depth and width, in m")
    levels: tuple[Id, ...] = Field(
        min_length=2, max_length=MOST_LEVELS, description="The car starts at the first"
    )
    door_width: Annotated[float, Field(ge=0.5, le=10)] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require(len(set(self.levels)) == len(self.levels), "it names a level twice")
        require((self.door_width or 0) <= self.size[1], "door_width exceeds the car's width")
        return self


def _turns_gently(points: tuple[Point, ...]) -> tuple[Point, ...]:
    sharpest = max(map(abs, turns_of(points)), default=0.0)
    turn = f"it turns by {math.degrees(sharpest):.0f}° at one point, and the limit is 90°"
    require(sharpest <= math.pi / 2 + 0.01, f"{turn}; add a point between")
    return points


class Belt(Section):
    """It carries from the first point to the last. Each corner gets a driven deck."""

    id: Id
    path: Annotated[Line, Field(max_length=20), AfterValidator(_turns_gently)] = Field(
        description="Points [x, y] on its middle line"
    )
    width: Annotated[float, Field(ge=0.2, le=2)] = 0.9
    height: Annotated[float, Field(ge=0.2, le=2)] = Field(
        default=0.8, description="m from the floor to its surface"
    )
    speed: Annotated[float, Field(ge=0, le=2)] = Field(default=1.0, description="m/s")
    rails: bool = True

    @model_validator(mode="after")
    def _has_room_for_its_corners(self) -> Self:
        shortest = min(map(math.dist, self.path, self.path[1:]))
        require(shortest >= self.width, "each leg of its path should be as long as it is wide")
        return self


class LaserGate(Section):
    """A ray from one point to another, which tells whether anything is in between."""

    id: Id
    between: tuple[Point, Point]
    height: Height = Field(default=0.82, description="m from the floor")

    @model_validator(mode="after")
    def _wide(self) -> Self:
        require(math.dist(*self.between) >= 0.1, "the points should be 0.1 m apart")
        return self


class SortingCell(Section):
    """`at` is the start of its infeed, which runs along the yaw."""

    id: Id = "cell"
    at: At
    lane_capacity: Annotated[int, Field(ge=2, le=60)] = Field(
        default=40, description="Parcels that each lane holds. Each adds 0.8 m to its length"
    )


class Plan(Section):
    """A picture that the editor shows under the layout. The simulator does not read it."""

    image: Text = Field(description="Its file, relative to this one")
    scale: Annotated[float, Field(gt=0, le=1)] = Field(description="m a pixel")
    origin: Point = Field(default=(0.0, 0.0), description="Where its lower left corner lies")


class Floor(Section):
    """The keys of a layout that has one level, and of each level of one that has several."""

    name: Name | None = None
    walls: Several[Line] = Field(
        default=(), max_length=2000, description="Each runs through points [x, y], on its middle"
    )
    wall_thickness: Length = 0.1
    wall_height: Annotated[float, Field(ge=0.3, le=20)] = 2.4
    map: Text | None = Field(default=None, description="A ROS map's YAML file, for its walls")
    site: Text | None = Field(default=None, description="A snapshot's folder, to build on")
    plan: Plan | None = None
    doors: Several[Door] = Field(default=(), max_length=200)
    furniture: Several[Furniture] = Field(default=(), max_length=2000)
    drops: Several[Drop] = Field(default=(), max_length=50)
    locations: Several[Location] = Field(default=(), max_length=MOST_LOCATIONS)
    shelves: Several[Shelf] = Field(default=(), max_length=MOST_SHELVES)
    parcels: Several[Parcel] = Field(default=(), max_length=MOST_PARCELS)
    chargers: Several[Charger] = Field(default=(), max_length=200)
    robots: Several[Robot] = Field(default=(), max_length=200)
    people: Several[Person] = Field(default=(), max_length=200)
    boxes: Several[Box] = Field(default=(), max_length=200)
    zones: Several[Zone] = Field(default=(), max_length=200)
    ramps: Several[Ramp] = Field(default=(), max_length=50)
    platforms: Several[Platform] = Field(default=(), max_length=50)
    signs: Several[Sign] = Field(default=(), max_length=200)
    belts: Several[Belt] = Field(default=(), max_length=50)
    laser_gates: Several[LaserGate] = Field(default=(), max_length=50)
    sorting_cell: SortingCell | None = None

    def require_walls(self) -> None:
        require(bool(self.walls or self.map or self.site), "give walls, or a map, or a site")
        require(not (self.map and self.site), "give either map or site, as a site has its own map")


class Level(Floor):
    id: Id = Field(description="Also the id of its map")
    elevation: Annotated[float, Field(ge=-200, le=500)] | None = Field(
        default=None, description="m; by default 3 above the level before it"
    )

    @model_validator(mode="after")
    def _has_walls(self) -> Self:
        self.require_walls()
        return self


class Layout(Floor):
    """A site for kachaka-sim."""

    version: Version
    levels: Several[Level] = Field(default=(), max_length=MOST_LEVELS)
    lifts: Several[Lift] = Field(default=(), max_length=20)

    @model_validator(mode="after")
    def _has_walls_or_levels(self) -> Self:
        cells = sum(bool(level.sorting_cell) for level in self.levels)
        require(cells <= 1, "only one level may have a sorting_cell")
        shared = ("name", "wall_thickness", "wall_height")
        if not self.levels:
            self.require_walls()
        elif own := [key for key in Floor.model_fields if key not in shared and getattr(self, key)]:
            raise ValueError(
                f"a layout with levels has no {own[0]} of its own; move it into a level"
            )
        return self


def json_schema() -> str:
    schema: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | Layout.model_json_schema(), indent=1) + "\n"
