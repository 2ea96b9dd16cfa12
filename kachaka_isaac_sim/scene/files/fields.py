"""The values, and their limits, that the files of a site share."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from kachaka_isaac_sim.config.values import NO_SWITCH, name_problem, require

FINEST, COARSEST = 0.005, 0.25  # m a pixel
MOST_LOCATIONS, MOST_SHELVES = 2000, 200
FARTHEST = 10_000  # m from the origin
MOST_PARCELS = 200
MOST_LEVELS = 30
LOWEST = 0.001  # m: the height of the lowest furniture
DEFAULT_PARCEL_SIZE, DEFAULT_PARCEL_MASS = (0.2, 0.15, 0.1), 1.0  # m, kg


def _named(slashes: bool) -> AfterValidator:
    def check(text: str) -> str:
        problem = name_problem(text, slashes)
        require(not problem, problem)
        return text

    return AfterValidator(check)


Id = Annotated[str, _named(slashes=False)]
# Floors are often numbered, and YAML reads 2 as a number.
LevelId = Annotated[Id, BeforeValidator(lambda id_: str(id_) if type(id_) is int else id_)]
Name = Annotated[str, _named(slashes=True)]
Number = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Triple = tuple[Number, Number, Number]
Resolution = Annotated[float, Field(ge=FINEST, le=COARSEST)]
Payload = Annotated[float, Field(ge=0, le=100), NO_SWITCH]  # kg
_ParcelSide = Annotated[float, Field(ge=0.01, le=1.5), NO_SWITCH]
ParcelSize = tuple[_ParcelSide, _ParcelSide, _ParcelSide]  # m: depth, width and height
ParcelMass = Annotated[float, Field(ge=0.01, le=50), NO_SWITCH]  # kg
