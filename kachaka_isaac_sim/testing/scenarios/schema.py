"""The keys of a scenario file."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from kachaka_isaac_sim.config.profiles import Profile
from kachaka_isaac_sim.config.values import (
    Count,
    NonNegative,
    Positive,
    Section,
    Text,
    Version,
    require,
)
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files.fields import Name
from kachaka_isaac_sim.scene.files.layout.schema import At, Several
from kachaka_isaac_sim.sim.faults.catalogue import FAULTS, fault_named
from kachaka_isaac_sim.testing.expectations.schema import Expectations, Whole, as_list, should_be
from kachaka_isaac_sim.testing.lockstep.start import parse_start
from kachaka_isaac_sim.testing.study.orders import WorkloadKeys


def _or_empty(keys: object) -> object:
    """A section whose keys are all commented out holds nothing."""
    return {} if keys is None else keys


def _as_step(entry: object) -> object:
    """A step with no arguments may be its bare name."""
    return {entry: None} if isinstance(entry, str) else entry


def _is_fault(name: str) -> str:
    try:
        fault_named(name)
    except InputError as error:
        raise ValueError(str(error)) from None
    return name


_Entry = Annotated[dict[str, Any], should_be("names with their values, as in {wait: 1.5}")]
_Program = Annotated[
    Annotated[tuple[str, ...], Field(min_length=1)] | Text,
    should_be("a command line, or a list of its words with numbers in quotes"),
]


class Exploration(Section):
    faults: Annotated[
        tuple[Annotated[str, AfterValidator(_is_fault)], ...],
        Field(min_length=1),
        BeforeValidator(as_list),
    ] = tuple(FAULTS)
    give_up: Annotated[
        tuple[Annotated[Whole, Field(ge=1, le=255)], ...], BeforeValidator(as_list)
    ] = ()  # exit statuses


class ScenarioFile(Section):
    version: Version
    name: Name | None = None
    world: Text = "room"
    robots: Annotated[Count, Field(le=200)] | None = None
    spawn: At | None = None
    profile: Profile = "spec"
    settings: dict[str, Any] | None = None
    seed: Annotated[Whole, Field(ge=0, lt=2**64)] = 0
    sweep_gate: bool = False
    time_limit: Positive = 900.0  # s of simulated time
    steps: Several[Annotated[_Entry, BeforeValidator(_as_step)]] = ()
    program: _Program | None = None
    workload: WorkloadKeys | None = None
    directory: Text = "."  # in which the program runs
    clock: Literal["auto", "lockstep"] = "auto"  # of the program
    start: Annotated[datetime.datetime, BeforeValidator(parse_start)] | None = None
    faults: Several[_Entry] = ()
    expect: Annotated[Expectations, BeforeValidator(_or_empty)] = Expectations()
    explore: Annotated[Exploration, BeforeValidator(_or_empty)] = Exploration()
    allow_for_faults: NonNegative | None = None  # s

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        given = sum(map(bool, (self.steps, self.program, self.workload)))
        require(given == 1, "give either steps or a program, or else a workload")
        is_timed = self.workload and "time_limit" in self.model_fields_set
        require(not is_timed, "a workload lasts for its hours; remove time_limit")
        return self
