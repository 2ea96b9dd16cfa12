"""The keys of a `*.building.yaml` that have a meaning here. All others are passed over."""

from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from kachaka_isaac_sim.config.values import Coordinate, Positive
from kachaka_isaac_sim.scene.files.fields import MOST_LEVELS, LevelId

T = TypeVar("T")

_OR_NOTHING = BeforeValidator(lambda entries: entries or {})  # the editor writes `{}` or nothing
Named = Annotated[dict[LevelId, T], _OR_NOTHING]
Listed = Annotated[tuple[T, ...], BeforeValidator(lambda entries: entries or ())]
Label = Annotated[str, BeforeValidator(lambda name: "" if name is None else str(name))]
_Parameters = Annotated[
    dict[str, tuple[int, Any]], _OR_NOTHING
]  # each is a type's code and a value


class _Keys(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Vertex(NamedTuple):
    x: Coordinate
    y: Coordinate
    z: float = 0.0
    name: Label = ""
    parameters: _Parameters | None = None


class Edge(NamedTuple):
    start: Annotated[int, Field(ge=0)]  # a vertex's index
    end: Annotated[int, Field(ge=0)]
    parameters: _Parameters | None = None


def parameter(entry: Vertex | Edge, name: str) -> Any:
    """None if it has no such."""
    return (entry.parameters or {}).get(name, (0, None))[1]


class Fiducial(NamedTuple):
    x: Coordinate
    y: Coordinate
    name: Label = ""


class Floor(_Keys):
    vertices: Listed[Annotated[int, Field(ge=0)]] = ()


class Model(_Keys):
    model_name: Label
    x: Coordinate
    y: Coordinate
    z: float = 0.0
    yaw: float = 0.0


class Level(_Keys):
    elevation: float = 0.0
    vertices: Listed[Vertex] = ()
    walls: Listed[Edge] = ()
    doors: Listed[Edge] = ()
    lanes: Listed[Edge] = ()
    measurements: Listed[Edge] = ()
    fiducials: Listed[Fiducial] = ()
    floors: Listed[Floor] = ()
    models: Listed[Model] = ()


class LiftDoor(_Keys):
    x: float  # m from the car's centre
    y: float
    width: Positive


class Lift(_Keys):
    x: Coordinate  # in the units of its reference floor
    y: Coordinate
    yaw: float = 0.0
    width: Positive  # m along its x
    depth: Positive
    reference_floor_name: Label = ""
    initial_floor_name: Label = ""
    doors: Named[LiftDoor] = {}
    level_doors: Named[Listed[Label]] = {}


class Building(_Keys):
    name: Label = ""
    coordinate_system: Literal["reference_image", "cartesian_meters", "wgs84", "web_mercator"] = (
        "reference_image"
    )
    reference_level_name: Label = ""
    levels: Annotated[dict[LevelId, Level], Field(min_length=1, max_length=MOST_LEVELS)]
    lifts: Named[Lift] = {}
