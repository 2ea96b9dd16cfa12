"""What a search has found: telling causes apart, and the simpler trials that may show one too."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from kachaka_isaac_sim.sim.faults.catalogue import FAULTS
from kachaka_isaac_sim.testing.explore.trial import TRIGGER_KEYS, AimedFault, Trial
from kachaka_isaac_sim.testing.scenarios.model import Failure, Result

_DURATIONS = (1, 10, 30, 60)  # s
_TITLES = {"hang": "hang", "crash": "crash", "status": "crash"}


@dataclass(eq=False)
class Finding:
    trial: Trial
    result: Result
    run: int  # of the search, from 1, in which it first showed
    is_shrunk: bool = False
    marks: set[object] = field(default_factory=set)  # any of which tells its cause
    alike: list[tuple[Trial, Failure | None]] = field(default_factory=list)  # of the same cause

    @property
    def title(self) -> str:
        return _TITLES.get(symptom_of(self.result)[0], "false success")


def symptom_of(result: Result) -> tuple[str, str]:
    """What must stay the same while a trial is shrunk. Empty, if it is no finding."""
    if not (failure := result.failure):
        return "", ""
    if failure.kind == "status":
        return failure.kind, result.problems[0]
    error = re.sub("^gRPC's .*", "gRPC", failure.error)  # one `except` catches every status
    return failure.kind, error * (failure.kind == "crash")


def marks_of(trial: Trial, result: Result, is_minimal: bool) -> set[object]:
    """Two failures have one cause if they are at one line or expectation, or need the same faults.

    Only a trial that has no fault to spare says which it needs.
    """
    assert result.failure
    (kind, error), code = symptom_of(result), result.failure.code
    where = code[0][:2] if code and kind in ("hang", "crash") else None
    faults = frozenset(each.name for each in trial.faults)
    needs = {(_TITLES.get(kind), error, faults)} if is_minimal else set()
    return {(kind, error, where), *needs}


def simpler_trials(trial: Trial, first_seed: int) -> Iterator[Trial]:
    """The greatest gains come first."""
    faults = trial.faults
    for index in range(len(faults)):
        yield trial._replace(faults=faults[:index] + faults[index + 1 :])
    if trial.seed != first_seed:
        yield trial._replace(seed=first_seed)
    for index, fault in enumerate(faults):
        for simpler in _simpler_faults(fault):
            yield trial._replace(faults=(*faults[:index], simpler, *faults[index + 1 :]))


def _simpler_faults(fault: AimedFault) -> Iterator[AimedFault]:
    keys = fault.keys
    if keys.keys() & TRIGGER_KEYS:
        yield AimedFault(_without(keys, *TRIGGER_KEYS), "from the start")
    own = [key for key in FAULTS[fault.name].model_fields if key in keys and key != "seconds"]
    if own:
        yield fault._replace(keys=_without(keys, *own))
    for seconds in _DURATIONS:
        if seconds < keys.get("seconds", 0):
            yield fault._replace(keys={**keys, "seconds": seconds})
    if keys.get("at", 0) % 1:
        yield fault._replace(keys={**keys, "at": round(keys["at"])})


def _without(keys: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if key not in names}
