"""One run of a search: a seed and some faults. It becomes a job, and perhaps a scenario file."""

import dataclasses
import datetime
import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from kachaka_isaac_sim.config.values import LARGEST
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.testing.explore.recipes import Scale
from kachaka_isaac_sim.testing.scenarios.loading import is_built_in, load_scenario
from kachaka_isaac_sim.testing.scenarios.model import Job
from kachaka_isaac_sim.testing.scenarios.steps import CALL_TRIGGERS, StepReader

# A search and its findings must not depend on the day on which they are run.
_START = datetime.datetime(2027, 1, 4, 9, 0)
TRIGGER_KEYS = ("at", *CALL_TRIGGERS, "nth")


class AimedFault(NamedTuple):
    keys: Mapping[str, Any]  # as in a scenario's `faults`
    moment: str  # in words

    @property
    def name(self) -> str:
        return str(self.keys["fault"])


class Trial(NamedTuple):
    seed: int
    faults: tuple[AimedFault, ...] = ()

    @property
    def identity(self) -> str:
        return repr((self.seed, sorted(repr(sorted(each.keys.items())) for each in self.faults)))

    @property
    def words(self) -> str:
        return " and ".join(f"{each.name} {each.moment}" for each in self.faults) or "no fault"


class Subject:
    """The scenario that is searched. Raises InputError if it cannot be."""

    def __init__(self, path: Path, timeout: float) -> None:
        scenario, self._document = load_scenario(path), Document(path)
        if not scenario.program:
            raise self._document.complaint(["steps"], "explore needs a program in their place")
        if not scenario.lockstep:
            problem = "explore needs clock: lockstep, so that what it finds happens again"
            raise self._document.complaint(["clock"], problem)
        self.has_own_faults = bool(scenario.faults or scenario.call_faults)
        self.scenario = dataclasses.replace(
            scenario, faults=(), call_faults=(), allowance=None, start=scenario.start or _START
        )
        self._reader, self._timeout = StepReader(scenario.world, has_client=True), timeout

    def first_job(self, seed: int) -> Job:
        """With no fault, and so with no allowance."""
        return Job(self.scenario, seed, self._timeout, False, False, is_probe=True)

    def job(self, trial: Trial, scale: Scale) -> Job:
        entries, reader = [each.keys for each in trial.faults], self._reader
        scenario = dataclasses.replace(
            self.scenario,
            faults=tuple(reader.fault(e) for e in entries if not e.keys() & CALL_TRIGGERS),
            call_faults=tuple(reader.call_fault(e) for e in entries if e.keys() & CALL_TRIGGERS),
            allowance=_allowance(trial, scale),
        )
        return dataclasses.replace(self.first_job(trial.seed), scenario=scenario)

    def as_file(self, trial: Trial, scale: Scale, name: str, folder: Path) -> str:
        """A scenario that runs the trial again when it lies in `folder`."""
        scenario, values = self.scenario, dict(self._document.values)
        assert scenario.start

        def from_there(path: Path) -> str:
            return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

        if not is_built_in(world := values.get("world", "room")):
            values["world"] = from_there(self._document.beside(world))
        values |= {
            "name": name,
            "directory": from_there(scenario.directory),
            "seed": trial.seed,
            "start": scenario.start.isoformat(),
            "faults": [dict(each.keys) for each in trial.faults],
            "allow_for_faults": _allowance(trial, scale),
        }
        yaml, text = YAML(typ="safe", pure=True), io.StringIO()
        yaml.representer.sort_base_mapping_type_on_output, yaml.width = False, 100
        yaml.dump(values, text)
        return text.getvalue()


def _allowance(trial: Trial, scale: Scale) -> int:
    """Another seed may meet other people on its way, so even it gets some."""
    delays = (scale.delay_by(each.keys.get("seconds")) for each in trial.faults)
    return min(sum(delays) or scale.delay_by(None), int(LARGEST))
