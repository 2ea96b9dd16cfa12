"""A scenario that is ready to run, and how a run of it went. Both travel between processes."""

import datetime
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.testing.calls import CodeLine
from kachaka_isaac_sim.testing.expectations.schema import Expectations
from kachaka_isaac_sim.testing.picture import Plan
from kachaka_isaac_sim.testing.scenarios.schema import Exploration
from kachaka_isaac_sim.testing.study.orders import Workload
from kachaka_isaac_sim.testing.study.shift import Shift

Status = Literal["passed", "failed", "timed out", "crashed"]
Expected = int | Literal["success", "any"]


class Step(NamedTuple):
    title: str
    robot: int  # from 0
    action: Request[Any] | float  # or seconds to wait
    expected: Expected


class CallFault(NamedTuple):
    """One that is caused at a call of the program."""

    robot: int
    fault: Request[None]
    method: str
    nth: int
    is_after: bool  # once the robot has acted on the call, and before its reply sets out


@dataclass(frozen=True)
class Scenario:
    name: str
    file: Path
    world: World
    config: Config
    first_seed: int
    time_limit: float  # s of simulated time
    steps: tuple[Step, ...]
    program: tuple[str, ...]
    faults: tuple[tuple[int, Request[None]], ...]  # with the robot
    expect: Expectations
    sweep_gate: bool
    lockstep: bool
    start: datetime.datetime | None
    directory: Path  # of the program
    call_faults: tuple[CallFault, ...]
    explore: Exploration
    allowance: float | None  # s that deadlines are put off by; None: faults excuse nothing
    workload: Workload | None = None
    fleet: int | None = None  # the size that the command line asked for

    @property
    def longest(self) -> float:
        """Simulated seconds."""
        return self.time_limit + (self.allowance or 0.0)


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    seed: int
    timeout: float  # s of wall time
    record: bool
    adaptive_clock: bool
    sweep_gate: bool = False  # whatever the scenario says
    is_probe: bool = False  # of a search, which wants the whole timeline and no files of a pass


class RobotFigures(NamedTuple):
    name: str
    pose: tuple[float, ...]
    distance: float  # m
    least_clearance: float | None  # m
    collisions: int
    energy: float  # Wh
    utilisation: float | None = None  # the share of a shift that it spent on orders


class Entry(NamedTuple):
    """A line of the timeline."""

    time: float
    source: Literal["call", "output", "robot", "fault"]
    text: str
    robot: int = 0  # from 0
    kind: str = ""  # of the event; or the call's method
    subject: str = ""  # of the event; or the call's answer
    is_trouble: bool = False
    lines: tuple[CodeLine, ...] = ()  # that made the call
    nth: int = 0  # of the calls of that method


class SourceLine(NamedTuple):
    file: str  # from the program's folder
    number: int
    function: str
    code: str


class Failure(NamedTuple):
    """The first problem of a run, explained."""

    sentence: str
    kind: str  # hang, crash, status, step, fault, or the key of an expectation
    time: float
    robot: str
    place: tuple[float, float]
    where: str  # that place in words
    against: str
    error: str = ""  # the program's exception, or the call that it hung in
    code: tuple[SourceLine, ...] = ()  # from the innermost


@dataclass(frozen=True)
class Result:
    scenario: str
    seed: int
    status: Status
    problems: list[str]
    time: float = 0.0  # s, simulated
    robots: list[RobotFigures] = field(default_factory=list)
    story: list[str] = field(default_factory=list)
    output: str = ""  # the end of what the program printed
    picture: bytes = b""
    files: dict[str, bytes] = field(default_factory=dict)  # by suffix
    refusals: list[dict[str, Any]] = field(default_factory=list)  # the sweep gate's reports
    failure: Failure | None = None
    timeline: list[Entry] = field(default_factory=list)
    plan: Plan | None = None  # what goes with the picture
    shift: Shift | None = None
    fleet: int | None = None  # as in the scenario

    @property
    def variant(self) -> str:
        """What tells it from the scenario's other runs."""
        return f"seed {self.seed}" + f", fleet of {self.fleet}" * bool(self.fleet)


Sweep = Generator[tuple[int, Result], None, None]  # each result with its job's index, as it comes


def without_figures(job: Job, status: Status, problem: str) -> Result:
    return Result(job.scenario.name, job.seed, status, [problem], fleet=job.scenario.fleet)
