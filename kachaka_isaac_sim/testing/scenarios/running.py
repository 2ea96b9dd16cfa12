"""One run of a scenario, in this process."""

import contextlib
import dataclasses
import io
import math
import time
import traceback

from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.sim.log import LogWriter
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.application import how_it_ended
from kachaka_isaac_sim.testing.calls import CallLog, Moment
from kachaka_isaac_sim.testing.clearance import ClearanceGauge
from kachaka_isaac_sim.testing.events import default_tolerance
from kachaka_isaac_sim.testing.expectations.allowance import application_problems
from kachaka_isaac_sim.testing.expectations.judging import Judge, Problem
from kachaka_isaac_sim.testing.mcap import Recording
from kachaka_isaac_sim.testing.picture import Plan, draw_plan
from kachaka_isaac_sim.testing.recorder import Recorder
from kachaka_isaac_sim.testing.scenarios.failure import failure_of
from kachaka_isaac_sim.testing.scenarios.faulting import ScenarioFaults
from kachaka_isaac_sim.testing.scenarios.model import (
    Failure,
    Job,
    Result,
    RobotFigures,
    Status,
    without_figures,
)
from kachaka_isaac_sim.testing.scenarios.program import Ending, run_program
from kachaka_isaac_sim.testing.scenarios.steps import Script
from kachaka_isaac_sim.testing.scenarios.timeline import shortened, timeline
from kachaka_isaac_sim.testing.study.dispatcher import Dispatcher
from kachaka_isaac_sim.testing.study.orders import HOUR, Workload
from kachaka_isaac_sim.testing.study.shift import Shift

_LONGEST_STORY = _LONGEST_TIMELINE = 500  # lines


def run_job(job: Job) -> Result:
    scenario, log = job.scenario, io.StringIO()
    gated = job.sweep_gate or scenario.sweep_gate
    setup = Setup(scenario.world, scenario.config, job.seed, "mujoco", job.adaptive_clock, gated)
    try:
        simulation = setup.start()
        with contextlib.closing(simulation.engine):
            writer = LogWriter(log, setup, simulation)
            result = _Run(simulation, job).play()
            writer.finish()
    except KachakaSimError as error:
        result = without_figures(job, "crashed", str(error))
    except Exception:
        result = without_figures(job, "crashed", traceback.format_exc())
    is_wanted = log.tell() and not (job.is_probe and result.status == "passed")
    logged = {".jsonl": log.getvalue().encode()} if is_wanted else {}
    return dataclasses.replace(result, files=logged | result.files)


class _Run:
    def __init__(self, simulation: Simulation, job: Job) -> None:
        self._simulation, self._job, self._scenario = simulation, job, job.scenario
        keeps_track = not job.scenario.workload or job.scenario.expect.needs_track
        self._recorder, self._gauge = Recorder(simulation, keeps_track), ClearanceGauge(simulation)
        self._log = log = self._recorder.log
        self._calls = CallLog(lambda: Moment(simulation.clock.time, len(log.noted)))
        self._ending, self._is_finished = Ending(), False
        self._shift: Shift | None = None
        self._tolerance = job.scenario.expect.tolerance or default_tolerance(simulation.config)

    def play(self) -> Result:
        simulation, scenario, mcap = self._simulation, self._scenario, io.BytesIO()
        recording = Recording(mcap, simulation) if self._job.record else None
        faults = ScenarioFaults(simulation, scenario, self._calls)
        if scenario.workload:
            problems = self._play_shift(scenario.workload)
        else:
            problems = self._play_program() if scenario.program else self._play_steps()
        if recording:
            recording.finish()
        judged = scenario.expect, simulation, self._log, list(self._gauge.closest.values())
        if scenario.allowance is None:
            problems = [*faults.impossible, *problems]
            if self._is_finished:
                problems += [*faults.never_due(), *Judge(*judged).problems()]
        elif self._ending.status in scenario.explore.give_up and not self._ending.error:
            problems = []
        elif self._is_finished:
            problems += application_problems(*judged, scenario.allowance)
        result = self._result(problems)
        return dataclasses.replace(result, files={".mcap": mcap.getvalue()} if recording else {})

    def _play_program(self) -> list[Problem]:
        expected = self._scenario.expect.exit_status
        ending = run_program(self._simulation, self._scenario, self._calls, self._job.timeout)
        self._ending, self._is_finished = ending, ending.status is not None
        if ending.status is None:
            text = ending.verdict or f"the program {self._too_long()}"
            return [Problem(text, "crash" if ending.error else "hang")]
        if ending.status == expected and not (ending.error and self._scenario.allowance):
            return []
        text = f"the program {how_it_ended(ending.status)}; status {expected} expected"
        return [Problem(text, "crash" if ending.error else "status")]

    def _play_steps(self) -> list[Problem]:
        simulation, clock = self._simulation, self._simulation.clock
        last_tick = clock.deadline(self._scenario.longest)
        script = Script(simulation, self._scenario.steps)
        deadline = time.monotonic() + self._job.timeout
        while script.goes_on() and clock.tick < last_tick and time.monotonic() < deadline:
            simulation.advance()
        self._is_finished = not script.under_way
        return script.problems + [
            Problem(f"{step} {self._too_long()}", "step", None, simulation.robots[robot].name)
            for robot, step in script.under_way.items()
        ]

    def _play_shift(self, workload: Workload) -> list[Problem]:
        """The timeout holds for each simulated hour."""
        simulation, clock, expect = self._simulation, self._simulation.clock, self._scenario.expect
        dispatcher, last_tick = Dispatcher(simulation, workload), clock.deadline(workload.seconds)
        patience = self._job.timeout * max(workload.seconds / HOUR, 1.0)
        deadline = time.monotonic() + patience
        while clock.tick < last_tick and time.monotonic() < deadline:
            dispatcher.look()
            for _ in range(min(dispatcher.ticks_a_look, last_tick - clock.tick)):
                simulation.advance()
        self._is_finished, self._shift = clock.tick >= last_tick, dispatcher.shift()
        if not self._is_finished:
            return [Problem(f"the shift was not done after {patience:g} s of wall time", "step")]
        shift, problems = self._shift, []
        if expect.max_backlog is not None and shift.backlog > expect.max_backlog:
            text = (
                f"{shift.backlog} orders were not delivered; at most {expect.max_backlog} expected"
            )
            problems.append(Problem(text, "max_backlog"))
        if expect.max_wait and not shift.meets(expect.max_wait):
            text = f"over 5 % of the orders waited longer than {expect.max_wait:g} s"
            problems.append(Problem(text, "max_wait"))
        return problems

    def _too_long(self) -> str:
        clock, longest = self._simulation.clock, self._scenario.longest
        if clock.tick >= clock.ticks_in(longest):
            return f"was not done after {longest:g} simulated seconds"
        return f"was not done after {self._job.timeout:g} s of wall time"

    def _result(self, problems: list[Problem]) -> Result:
        simulation, job, recorder = self._simulation, self._job, self._recorder
        calls, folder, failure = self._calls.calls, self._scenario.directory, None
        if problems:
            events = self._log.events(self._tolerance)
            failure = failure_of(problems[0], simulation, events, calls, self._ending, folder)
        entries = timeline(self._log, self._tolerance, calls, self._ending.printed, folder)
        most = _LONGEST_TIMELINE * (20 if job.is_probe and not failure else 1)
        picture, plan = (b"", None) if job.is_probe and not failure else self._picture(failure)
        status: Status = "failed" if problems else "passed"
        several = len(simulation.robots) > 1
        return Result(
            self._scenario.name,
            job.seed,
            status if self._is_finished else "timed out",
            [problem.text for problem in problems],
            time=simulation.clock.time,
            robots=self._figures(),
            refusals=[report.as_json() for report in recorder.refusals],
            story=[remark.line(several) for remark in recorder.remarks[-_LONGEST_STORY:]],
            output=self._ending.output,
            picture=picture,
            plan=plan,
            failure=failure,
            shift=self._shift,
            fleet=self._scenario.fleet,
            timeline=shortened(entries, most, failure.time if failure else math.inf),
        )

    def _picture(self, failure: Failure | None) -> tuple[bytes, Plan]:
        """As things stood at the failure, if that was noted; or else at the end."""
        drawn, now = (self._simulation, self._recorder), self._log.view_now()
        if not failure:
            return draw_plan(*drawn, now)
        views = (view for view in (now, *reversed(self._log.views)) if view.time == failure.time)
        return draw_plan(*drawn, next(views, now), failure.robot, failure.place, failure.against)

    def _figures(self) -> list[RobotFigures]:
        closest = {name: each.clearance for name, each in self._gauge.closest.items()}
        shift, pairs = (
            self._shift,
            zip(self._simulation.robots, self._recorder.journeys, strict=True),
        )
        return [
            RobotFigures(
                robot.name,
                tuple(robot.pose),
                journey.distance,
                closest.get(robot.name),
                len(journey.collisions),
                robot.hardware.battery.used_energy,
                shift.days[index].utilisation(shift.seconds) if shift else None,
            )
            for index, (robot, journey) in enumerate(pairs)
        ]
