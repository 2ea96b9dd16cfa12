"""The kinds of value that users' files hold."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

LARGEST = 1e6  # beyond any sensible setting, and far from overflowing the physics
SMALLEST = 1e-6


def require(condition: bool, rule: str) -> None:
    if not condition:
        raise ValueError(rule)


def _not_a_switch(value: object) -> object:
    require(not isinstance(value, bool), "should be a number")
    return value


def _not_vanishing(value: object) -> object:
    tiny = isinstance(value, float) and 0 < value < SMALLEST
    require(not tiny, f"should be at least {SMALLEST}")
    return value


_NUMBER = BeforeValidator(_not_a_switch)

Coordinate = Annotated[float, Field(ge=-LARGEST, le=LARGEST), _NUMBER]
NonNegative = Annotated[float, Field(ge=0, le=LARGEST), _NUMBER]
Positive = Annotated[float, Field(gt=0, le=LARGEST), _NUMBER, BeforeValidator(_not_vanishing)]
Percent = Annotated[float, Field(ge=0, le=100), _NUMBER]
Count = Annotated[int, Field(gt=0, le=int(LARGEST)), _NUMBER]
Text = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    """A mapping with fixed keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
