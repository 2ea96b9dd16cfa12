"""The search itself: the run with no fault, the trials, and the shrinking of what fails."""

import collections
from collections.abc import Generator
from concurrent.futures import Future
from typing import Literal, NamedTuple

from kachaka_isaac_sim.testing.explore.findings import Finding, marks_of, simpler_trials, symptom_of
from kachaka_isaac_sim.testing.explore.moments import moments_of
from kachaka_isaac_sim.testing.explore.planner import Planner
from kachaka_isaac_sim.testing.explore.recipes import Scale, recipes, scale_of
from kachaka_isaac_sim.testing.explore.trial import Subject, Trial
from kachaka_isaac_sim.testing.scenarios.model import Result
from kachaka_isaac_sim.testing.scenarios.pool import Pool, Submit

Outcome = Literal["passed", "failed", "did not fail again", "the simulator failed"]
Step = Literal["tried", "shrinking", "found"]
Steps = Generator[Step, None, None]

# A trial is planned from the results of all but this many before it, however many workers there
# are. More would keep a cluster busier, and learn later.
_LEAST_AHEAD, _MOST_AHEAD, _SHARE_AHEAD = 8, 256, 0.05
_MOST_SHRINKING = 40  # runs for a finding
_REPEATS = 2


class Tried(NamedTuple):
    trial: Trial
    outcome: Outcome
    happened: tuple[str, ...]  # the faults that came due, and could happen
    problem: str


class Search:
    def __init__(self, subject: Subject, runs: int, seed: int) -> None:
        self.subject, self.runs, self.seed = subject, runs, seed
        self.first: Result | None = None  # of the run with no fault
        self.scale = Scale(0.0, 0.0)
        self.tried: list[Tried] = []
        self.findings: list[Finding] = []
        self.behaviours = 0

    def steps(self, pool: Pool) -> Steps:
        """It yields whenever there is news. It stops at once if the first run does not pass."""
        with pool as submit:
            self.first = submit(self.subject.first_job(self.seed)).result()
            if self.first.status == "passed" and moments_of(self.first.timeline):
                yield from self._search(self.first, submit)

    def _search(self, first: Result, submit: Submit) -> Steps:
        scenario = self.subject.scenario
        self.scale = scale_of(moments_of(first.timeline), first.time)
        every = recipes(scenario.world, first.timeline, self.scale)
        allowed = {
            name: recipe for name, recipe in every.items() if name in scenario.explore.faults
        }
        planner = Planner(allowed, self.seed, first.timeline)
        ahead = min(max(_LEAST_AHEAD, int(self.runs * _SHARE_AHEAD)), _MOST_AHEAD)
        under_way = collections.deque[tuple[Trial, Future[Result]]]()
        while len(self.tried) < self.runs:
            while len(under_way) < min(ahead, self.runs - len(self.tried)):
                trial = planner.next()
                under_way.append((trial, self._start(trial, submit)))
            trial, future = under_way.popleft()
            planner.learn(trial, result := future.result())
            self.behaviours = planner.behaviour_count
            outcome: Outcome = "passed" if result.status == "passed" else "the simulator failed"
            if result.failure:
                outcome = yield from self._take_in(trial, result, submit)
            problem = result.failure.sentence if result.failure else "".join(result.problems[:1])
            self.tried.append(Tried(trial, outcome, _faults_in(result), problem))
            yield "tried"

    def _start(self, trial: Trial, submit: Submit) -> Future[Result]:
        return submit(self.subject.job(trial, self.scale))

    def _take_in(
        self, trial: Trial, result: Result, submit: Submit
    ) -> Generator[Step, None, Outcome]:
        new = Finding(trial, result, len(self.tried) + 1)
        new.marks = marks_of(trial, result, is_minimal=len(trial.faults) <= 1)
        if not self._merge(new):
            self.findings.append(new)
            yield "shrinking"
            yield from self._shrink(new, submit)
            repeats = [self._start(new.trial, submit) for _ in range(_REPEATS)]
            does_repeat = all(symptom_of(f.result()) == symptom_of(result) for f in repeats)
            self.findings.remove(new)
            if not does_repeat:
                return "did not fail again"
            new.is_shrunk = True
            new.marks |= marks_of(new.trial, new.result, is_minimal=True)
            if not self._merge(new):
                self.findings.append(new)
                yield "found"
        return "failed"

    def _merge(self, new: Finding) -> bool:
        """Into a finding of the same cause. One with fewer faults is shrunk, and then leads it."""
        known = next((each for each in self.findings if each.marks & new.marks), None)
        if known is None:
            return False
        if len(new.trial.faults) < len(known.trial.faults):
            if not new.is_shrunk:
                return False
            known.trial, new.trial = new.trial, known.trial
            known.result, new.result = new.result, known.result
        known.marks |= new.marks
        known.alike.append((new.trial, new.result.failure))
        return True

    def _shrink(self, finding: Finding, submit: Submit) -> Steps:
        symptom, seen = symptom_of(finding.result), set[str]()
        is_endless = (
            "of wall time" in finding.result.problems[0]
        )  # each run takes the whole timeout
        while len(seen) < (len(finding.trial.faults) if is_endless else _MOST_SHRINKING):
            simpler = simpler_trials(finding.trial, self.seed)
            if not (trial := next((t for t in simpler if t.identity not in seen), None)):
                return
            seen.add(trial.identity)
            if symptom_of(result := self._start(trial, submit).result()) == symptom:
                finding.trial, finding.result = trial, result
            yield "shrinking"


def _faults_in(result: Result) -> tuple[str, ...]:
    begun = (entry for entry in result.timeline if entry.kind == "fault")
    return tuple(entry.subject for entry in begun if "could not happen" not in entry.text)
