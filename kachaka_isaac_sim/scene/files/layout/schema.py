"""The keys of a layout file. The descriptions go into the JSON Schema, where editors show them."""

import json
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from kachaka_isaac_sim.config.values import NonNegative, Section, Text, require
from kachaka_isaac_sim.scene.files.fields import (
    DEFAULT_PARCEL_MASS,
    DEFAULT_PARCEL_SIZE,
    LOWEST,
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

T = TypeVar("T")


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
    """It cuts its own opening into the wall, and slides towards the second point."""

    id: Id | None = None
    between: tuple[Point, Point] = Field(description="The two sides of the opening")
    type: Literal["automatic", "manual", "doorway"] = Field(
        default="automatic", description="manual: opened by a control. doorway: no leaf"
    )
    open: bool = Field(default=False, description="Whether it starts held open")

    @model_validator(mode="after")
    def _wide(self) -> Self:
        (x, y), (other_x, other_y) = self.between
        require(abs(complex(x - other_x, y - other_y)) >= 0.1, "the sides should be 0.1 m apart")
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


class Shelf(Location):
    home: At | None = Field(default=None, description="Where it belongs, if not where it stands")
    payload: Payload = Field(default=0.0, description="kg that it holds, besides any parcels")
    registered: bool = Field(default=True, description="false: the robots do not know this shelf")
    speed_mode: Literal["normal", "low"] = Field(
        default="normal", description="low: it is towed more slowly"
    )

    @model_validator(mode="after")
    def _has_settings_only_if_registered(self) -> Self:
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


class Plan(Section):
    """A picture that the editor shows under the layout. The simulator does not read it."""

    image: Text = Field(description="Its file, relative to this one")
    scale: Annotated[float, Field(gt=0, le=1)] = Field(description="m a pixel")
    origin: Point = Field(default=(0.0, 0.0), description="Where its lower left corner lies")


class Layout(Section):
    """A site for kachaka-sim."""

    version: Literal[1]
    name: Name | None = None
    walls: Several[Line] = Field(
        default=(), max_length=2000, description="Each runs through points [x, y], on its middle"
    )
    wall_thickness: Length = 0.1
    wall_height: Annotated[float, Field(ge=0.3, le=20)] = 2.4
    map: Text | None = Field(default=None, description="A ROS map's YAML file, for its walls")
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

    @model_validator(mode="after")
    def _has_walls(self) -> Self:
        require(bool(self.walls or self.map), "give walls, or a map")
        return self


def json_schema() -> str:
    schema: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | Layout.model_json_schema(), indent=1) + "\n"
