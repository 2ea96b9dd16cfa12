"""The keys of a scenario file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kachaka_isaac_sim.config.values import (
    Count,
    NonNegative,
    Percent,
    Positive,
    Section,
    Text,
    require,
)
from kachaka_isaac_sim.storage.fields import Name
from kachaka_isaac_sim.storage.layout_schema import At, Several

Place = str | At  # a location's id, or a point
# A step with no arguments may be its bare name.
_Step = Annotated[dict[str, Any], BeforeValidator(lambda s: {s: None} if isinstance(s, str) else s)]


class Expectations(Section):
    """Of the end of the run. Those that name no robot hold for every one."""

    collisions: Annotated[int, Field(ge=0)] = 0  # at most
    max_time: Positive | None = None
    min_clearance: NonNegative | None = None
    min_battery: Percent | None = None
    errors: tuple[int, ...] | None = None
    charging: bool | None = None
    robots: dict[Count, Place] = Field(default_factory=dict)  # by number, from 1
    shelves: dict[str, Place] = Field(default_factory=dict)
    tolerance: Positive = 0.1  # m, for those two
    exit_status: int = 0  # of the program


class ScenarioFile(Section):
    version: Literal[1]
    name: Name | None = None
    world: Text = "room"
    robots: Annotated[Count, Field(le=200)] | None = None
    spawn: At | None = None
    profile: Literal["spec", "measured"] = "spec"
    settings: dict[str, Any] | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    time_limit: Positive = 900.0  # s of simulated time
    steps: Several[_Step] = ()
    program: Annotated[tuple[Text, ...], Field(min_length=1)] | Text | None = None
    faults: Several[dict[str, Any]] = ()
    expect: Annotated[Expectations, BeforeValidator(lambda keys: keys or {})] = Expectations()

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        require(bool(self.steps) != bool(self.program), "give either steps or a program")
        return self
