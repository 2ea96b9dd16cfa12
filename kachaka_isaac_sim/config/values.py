"""The kinds of value that users' files hold."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

LARGEST = 1e6  # beyond any sensible setting, and far from overflowing the physics
SMALLEST = 1e-6
_LONGEST_NAME = 200
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_PATH = re.compile(r"^([/\\]|~/|[A-Za-z]:[/\\])|(^|[/\\])\.\.?([/\\]|$)")


def require(condition: bool, rule: str) -> None:
    if not condition:
        raise ValueError(rule)


def name_problem(name: str, slashes: bool) -> str:
    """Why `name` will not do as an id or a name, to follow it in a sentence; or nothing.

    None is ever used as a path here, but a client may well use one so.
    """
    if not 0 < len(name) <= _LONGEST_NAME:
        return f"must have 1 to {_LONGEST_NAME} characters"
    if _CONTROL.search(name):
        return "must not hold control characters"
    if _PATH.search(name) or (not slashes and re.search(r"[/\\]", name)):
        return "must not be a path"
    return ""


def _not_a_switch(value: object) -> object:
    require(not isinstance(value, bool), "should be a number")
    return value


def _not_vanishing(value: object) -> object:
    tiny = isinstance(value, float) and 0 < value < SMALLEST
    require(not tiny, f"should be at least {SMALLEST}")
    return value


def _ascending(span: tuple[float, float]) -> tuple[float, float]:
    require(span[0] <= span[1], "should be [least, most]")
    return span


ASCENDING = AfterValidator(_ascending)
NO_SWITCH = BeforeValidator(_not_a_switch)

Coordinate = Annotated[float, Field(ge=-LARGEST, le=LARGEST), NO_SWITCH]
NonNegative = Annotated[float, Field(ge=0, le=LARGEST), NO_SWITCH]
Positive = Annotated[float, Field(gt=0, le=LARGEST), NO_SWITCH, BeforeValidator(_not_vanishing)]
Percent = Annotated[float, Field(ge=0, le=100), NO_SWITCH]
Share = Annotated[float, Field(ge=0, le=1), NO_SWITCH]
Position = tuple[Coordinate, Coordinate, Coordinate]
Count = Annotated[int, Field(gt=0, le=int(LARGEST)), NO_SWITCH]
Text = Annotated[str, Field(min_length=1)]
Version = Annotated[
    Literal[1], BeforeValidator(lambda given: 1 if given in ("1", "1.0") else given)
]


class Section(BaseModel):
    """A mapping with fixed keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def snake_name(kind: type) -> str:
    """How users spell a class's name."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower()
