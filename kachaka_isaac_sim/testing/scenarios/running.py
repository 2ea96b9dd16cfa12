"""One run of a scenario, in this process."""

import contextlib
import dataclasses
import io
import math
import time
import traceback

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule, FaultStart
from kachaka_isaac_sim.sim.log import LogWriter
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.application import how_it_ended
from kachaka_isaac_sim.testing.mcap import Recording
from kachaka_isaac_sim.testing.picture import draw_run
from kachaka_isaac_sim.testing.recorder import ClearanceGauge, Recorder
from kachaka_isaac_sim.testing.scenarios.judging import unmet
from kachaka_isaac_sim.testing.scenarios.model import (
    Job,
    Result,
    RobotFigures,
    Scenario,
    Status,
    without_figures,
)
from kachaka_isaac_sim.testing.scenarios.program import run_program
from kachaka_isaac_sim.testing.scenarios.steps import Script

_LONGEST_STORY = 500  # lines


def run_job(job: Job) -> Result:
    scenario, log = job.scenario, io.StringIO()
    gated = job.sweep_gate or scenario.sweep_gate
    setup = Setup(scenario.world, scenario.config, job.seed, "mujoco", job.adaptive_clock, gated)
    try:
        simulation = setup.start()
        with contextlib.closing(simulation.engine):
            writer = LogWriter(log, setup, simulation)
            result = _observe(simulation, job)
            writer.finish()
    except KachakaSimError as error:
        result = without_figures(job, "crashed", str(error))
    except Exception:
        result = without_figures(job, "crashed", traceback.format_exc())
    logged = {".jsonl": log.getvalue().encode()} if log.tell() else {}
    return dataclasses.replace(result, files=logged | result.files)


def _observe(simulation: Simulation, job: Job) -> Result:
    scenario, mcap = job.scenario, io.BytesIO()
    recorder, gauge = Recorder(simulation), ClearanceGauge(simulation)
    recording = Recording(mcap, simulation) if job.record else None
    problems = _inject_faults(simulation, scenario)
    finished, output = _play(simulation, job, problems)
    if recording:
        recording.finish()

    figures = _figures(simulation, recorder, gauge)
    status: Status = "timed out"
    if finished:
        for robot in simulation.robots:
            waiting = simulation.system(FaultSchedule).waiting(robot)
            problems += [f"the run ended before the fault {name} was due" for name in waiting]
        problems += unmet(scenario.expect, simulation, figures)
        status = "failed" if problems else "passed"
    return Result(
        scenario.name,
        job.seed,
        status,
        problems,
        time=simulation.clock.time,
        robots=figures,
        refusals=[report.as_json() for report in recorder.refusals],
        story=[remark.line(len(figures) > 1) for remark in recorder.remarks[-_LONGEST_STORY:]],
        output=output,
        picture=draw_run(simulation, recorder),
        files={".mcap": mcap.getvalue()} if recording else {},
    )


def _inject_faults(simulation: Simulation, scenario: Scenario) -> list[str]:
    """The list grows whenever one cannot happen, as the run would then not test what it should."""
    problems: list[str] = []

    def note(start: FaultStart) -> None:
        if start.problem:
            problems.append(f"the fault {start.fault} could not happen: {start.problem}")

    simulation.system(FaultSchedule).started.listen(note)
    for robot, fault in scenario.faults:
        try:
            simulation.apply(fault, robot)
        except RobotError as error:
            note(FaultStart(0.0, "", fault.arguments["name"], str(error)))
    return problems


def _play(simulation: Simulation, job: Job, problems: list[str]) -> tuple[bool, str]:
    """Returns whether it came to its end, and what its program printed."""
    scenario, clock = job.scenario, simulation.clock
    last_tick = clock.deadline(scenario.time_limit)

    def too_long() -> str:
        if clock.tick >= last_tick:
            return f"was not done after {scenario.time_limit:g} simulated seconds"
        return f"was not done after {job.timeout:g} s of wall time"

    if scenario.program:
        status, output, verdict = run_program(simulation, scenario, job.timeout)
        if status is None:
            problems.append(verdict or f"the program {too_long()}")
        elif status != scenario.expect.exit_status:
            problems.append(
                f"the program {how_it_ended(status)}; status {scenario.expect.exit_status} expected"
            )
        return status is not None, output
    script, deadline = Script(simulation, scenario.steps), time.monotonic() + job.timeout
    while script.goes_on() and clock.tick < last_tick and time.monotonic() < deadline:
        simulation.advance()
    problems += [*script.problems, *(f"{step} {too_long()}" for step in script.under_way.values())]
    return not script.under_way, ""


def _figures(
    simulation: Simulation, recorder: Recorder, gauge: ClearanceGauge
) -> list[RobotFigures]:
    robots = simulation.robots
    return [
        RobotFigures(
            robot.name,
            tuple(robot.pose),
            journey.distance,
            least if math.isfinite(least) else None,
            len(journey.collisions),
            robot.hardware.battery.used_energy,
        )
        for robot, journey, least in zip(robots, recorder.journeys, gauge.least, strict=True)
    ]
