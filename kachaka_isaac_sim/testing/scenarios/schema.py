"""The keys of a scenario file."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from kachaka_isaac_sim.config.profiles import Profile
from kachaka_isaac_sim.config.values import (
    NO_SWITCH,
    Count,
    NonNegative,
    Percent,
    Positive,
    Section,
    Text,
    require,
)
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.scene.files.fields import Name
from kachaka_isaac_sim.scene.files.layout.schema import At, Point, Several
from kachaka_isaac_sim.testing.lockstep.start import parse_start


def _should_be(what: str) -> WrapValidator:
    """One complaint for a value with several forms, where pydantic would make one for each."""

    def check(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(f"should be {what}") from None

    return WrapValidator(check)


def _or_empty(keys: object) -> object:
    """A section whose keys are all commented out holds nothing."""
    return {} if keys is None else keys


def _as_step(entry: object) -> object:
    """A step with no arguments may be its bare name."""
    return {entry: None} if isinstance(entry, str) else entry


_Whole = Annotated[int, NO_SWITCH]
Code = Annotated[ErrorCode, NO_SWITCH, _should_be("an error code of the robot")]
Goal = Annotated[str | Point, _should_be("a location's id or [x, y]")]
_Entry = Annotated[dict[str, Any], _should_be("names with their values, as in {wait: 1.5}")]
_Program = Annotated[
    Annotated[tuple[str, ...], Field(min_length=1)] | Text,
    _should_be("a command line, or a list of its words with numbers in quotes"),
]


class Expectations(Section):
    """Of the end of the run. Those that name no robot hold for every one."""

    collisions: Annotated[_Whole, Field(ge=0)] = 0  # at most
    max_time: Positive | None = None
    min_clearance: NonNegative | None = None
    min_battery: Percent | None = None
    errors: tuple[Code, ...] | None = None
    charging: bool | None = None
    robots: dict[Count, Goal] | None = None  # by number, from 1
    shelves: dict[str, Goal] | None = None
    tolerance: Positive = 0.1  # m, for those two
    exit_status: _Whole = 0  # of the program


class ScenarioFile(Section):
    version: Annotated[Literal[1], BeforeValidator(lambda given: 1 if given == "1" else given)]
    name: Name | None = None
    world: Text = "room"
    robots: Annotated[Count, Field(le=200)] | None = None
    spawn: At | None = None
    profile: Profile = "spec"
    settings: dict[str, Any] | None = None
    seed: Annotated[_Whole, Field(ge=0, lt=2**64)] = 0
    sweep_gate: bool = False
    time_limit: Positive = 900.0  # s of simulated time
    steps: Several[Annotated[_Entry, BeforeValidator(_as_step)]] = ()
    program: _Program | None = None
    clock: Literal["auto", "lockstep"] = "auto"  # of the program
    start: Annotated[datetime.datetime, BeforeValidator(parse_start)] | None = None
    faults: Several[_Entry] = ()
    expect: Annotated[Expectations, BeforeValidator(_or_empty)] = Expectations()

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        require(bool(self.steps) != bool(self.program), "give either steps or a program")
        return self
