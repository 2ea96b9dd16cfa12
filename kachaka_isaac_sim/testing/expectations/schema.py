"""The keys of `expect`, in a scenario file and in `Simulator.expect`."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import shapely
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from kachaka_isaac_sim.config.messages import Place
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
from kachaka_isaac_sim.firmware.commands.model import COMMANDS
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.files.layout.schema import Point
from kachaka_isaac_sim.scene.world import World

ANY = "any"
LISTS = ("happens", "in_order", "never")
OF_WORKLOADS = ("max_backlog", "max_wait")
_MOST_PATTERNS = 1000


def should_be(what: str) -> WrapValidator:
    """One complaint for a value with several forms, where pydantic would make one for each."""

    def check(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(f"should be {what}") from None

    return WrapValidator(check)


def as_list(given: object) -> object:
    """One entry needs no list around it, and a list whose entries are commented out is empty."""
    return () if given is None else given if isinstance(given, list | tuple | set) else [given]


def _encloses_floor(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    require(shapely.Polygon(corners).is_valid, "should be corners in order around an area")
    return corners


def _is_command(name: str) -> str:
    require(name in (ANY, *COMMANDS), f"should be any or one of {', '.join(COMMANDS)}")
    return name


def _as_id(given: object) -> object:
    return str(given) if type(given) is int else given


Whole = Annotated[int, NO_SWITCH]
Code = Annotated[ErrorCode, NO_SWITCH, should_be("an error code of the robot")]
Goal = Annotated[str | Point, BeforeValidator(_as_id), should_be("a location's id or [x, y]")]
_Command = Annotated[str, AfterValidator(_is_command)]
_Failure = Annotated[Code | _Command, should_be("an error code of the robot, a command or any")]
_Error = Annotated[Code | Literal["any"], should_be("an error code of the robot, or any")]
_Area = Annotated[tuple[Point, ...], Field(min_length=3), AfterValidator(_encloses_floor)]


class Pattern(Section):
    """A kind of event: one of the first keys. Those from `robot` on narrow it."""

    delivered: Text | None = None
    arrived: Text | None = None
    docked: Text | None = None
    undocked: Text | None = None
    started: _Command | None = None
    succeeded: _Command | None = None
    failed: _Failure | None = None
    error: _Error | None = None
    collided: Text | None = None
    said: Text | None = None
    entered: _Area | None = None
    battery_below: Percent | None = None

    robot: Count | None = None
    to: Text | None = None
    after: NonNegative = 0.0  # s
    by: Positive | None = None  # s
    times: Count = 1  # at least

    @property
    def kind(self) -> str:
        return self._kinds_given()[0]

    @property
    def value(self) -> Any:
        return getattr(self, self.kind)

    def _kinds_given(self) -> list[str]:
        return [kind for kind in KINDS if getattr(self, kind) is not None]

    @model_validator(mode="after")
    def _names_one_event(self) -> Self:
        given = self._kinds_given()
        require(bool(given), f"should name an event: {', '.join(KINDS)}")
        require(len(given) == 1, f"should name one event, not {' and '.join(given)}")
        require(self.to is None or given == ["delivered"], "to goes with delivered only")
        require(self.by is None or self.after < self.by, "by should be later than after")
        return self


KINDS = list(Pattern.model_fields)[: list(Pattern.model_fields).index("robot")]
_Patterns = Annotated[
    tuple[Pattern, ...], Field(max_length=_MOST_PATTERNS), BeforeValidator(as_list)
]


class Expectations(Section):
    """Those that name no robot hold for every one."""

    # On the way:
    happens: _Patterns = ()
    in_order: _Patterns = ()
    never: _Patterns = ()
    max_idle: Positive | None = None  # s at a stretch, away from the charger
    collisions: Annotated[Whole, Field(ge=0)] = 0  # at most
    min_clearance: NonNegative | None = None
    # At the end:
    max_time: Positive | None = None
    min_battery: Percent | None = None
    min_sorted: Percent | None = None  # of the parcels fed into the sorting cell
    max_backlog: Annotated[Whole, Field(ge=0)] | None = None  # of a workload's orders
    max_wait: Positive | None = None  # s, for 95 % of them
    errors: tuple[Code, ...] | None = None
    charging: bool | None = None
    robots: dict[Count, Goal] | None = None  # by number, from 1
    shelves: dict[Annotated[str, BeforeValidator(_as_id)], Goal] | None = None
    exit_status: Whole = 0  # of the program

    tolerance: Positive | None = None  # m from a location; None: as near as the profile stops

    @property
    def needs_track(self) -> bool:
        """Whether it asks where a robot has been, or how low its battery was."""
        patterns = (pattern for name in LISTS for pattern in getattr(self, name))
        return any(pattern.kind in ("entered", "battery_below") for pattern in patterns)


def unknown_names(expect: Expectations, world: World) -> Iterator[tuple[Place, str]]:
    """Where it names what the world lacks. A misspelt name in `never` would pass for ever."""
    known: dict[str, list[object]] = {
        "robots": [*range(1, len(world.bodies_of(Kind.ROBOT)) + 1)],
        "shelves": [body.name for body in world.bodies_of(Kind.SHELF)],
        "locations": [each.id for level in world.levels for each in level.site.locations],
    }

    def check(place: Place, name: object, group: str) -> Iterator[tuple[Place, str]]:
        listed = ", ".join(map(str, known[group])) or "none"
        lead = f"{name!r} is none of" if group == "locations" else f"the {group} are:"
        if name not in known[group]:
            yield place, f"{lead} {listed}"

    if expect.min_sorted is not None and not world.cell:
        yield ("min_sorted",), "this world has no sorting cell"
    for group in ("robots", "shelves"):
        for subject, goal in (getattr(expect, group) or {}).items():
            yield from check((group, str(subject)), subject, group)
            if isinstance(goal, str):
                yield from check((group, str(subject)), goal, "locations")
    groups = dict.fromkeys(("delivered", "docked", "undocked"), "shelves")
    groups |= {"to": "locations", "arrived": "locations", "robot": "robots"}
    for name in LISTS:
        for index, pattern in enumerate(getattr(expect, name)):
            for key, group in groups.items():
                if (value := getattr(pattern, key)) not in (None, ANY):
                    yield from check((name, index, key), value, group)
