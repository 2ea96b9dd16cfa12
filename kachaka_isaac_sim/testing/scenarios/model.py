"""A scenario that is ready to run, and how a run of it went. Both travel between processes."""

import datetime
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.testing.scenarios.schema import Expectations

Status = Literal["passed", "failed", "timed out", "crashed"]
Expected = int | Literal["success", "any"]


class Step(NamedTuple):
    title: str
    robot: int  # from 0
    action: Request[Any] | float  # or seconds to wait
    expected: Expected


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


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    seed: int
    timeout: float  # s of wall time
    record: bool
    adaptive_clock: bool
    sweep_gate: bool = False  # whatever the scenario says


class RobotFigures(NamedTuple):
    name: str
    pose: tuple[float, ...]
    distance: float  # m
    least_clearance: float | None  # m
    collisions: int
    energy: float  # Wh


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


Sweep = Generator[tuple[int, Result], None, None]  # each result with its job's index, as it comes


def without_figures(job: Job, status: Status, problem: str) -> Result:
    return Result(job.scenario.name, job.seed, status, [problem])
