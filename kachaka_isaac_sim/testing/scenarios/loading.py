"""Reads a scenario file, and finds what is wrong with it before anything runs."""

import collections
import contextlib
import dataclasses
import json
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.values import require
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.firmware.commands.by_name import shortcut_commands
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.loading import SHIPPED_LAYOUTS, load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.testing.expectations.schema import OF_WORKLOADS, unknown_names
from kachaka_isaac_sim.testing.scenarios.model import Scenario
from kachaka_isaac_sim.testing.scenarios.schema import ScenarioFile
from kachaka_isaac_sim.testing.scenarios.steps import CALL_TRIGGERS, StepReader
from kachaka_isaac_sim.testing.study.reading import read_workload

_SHELL_OPERATORS = {"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"}


def load_scenarios(paths: Iterable[Path], fleets: Sequence[int] = ()) -> list[Scenario]:
    """Each with each size of fleet, or as it is.

    Those that share a name get their path added to it, so that reports tell them apart.
    """
    sizes: list[int | None] = [*fleets] or [None]
    files = {path: [load_scenario(path, size) for size in sizes] for path in paths}
    uses = collections.Counter(first.name for first, *_ in files.values())
    return [
        dataclasses.replace(each, name=f"{each.name} ({path})") if uses[each.name] > 1 else each
        for path, scenarios in files.items()
        for each in scenarios
    ]


def load_scenario(path: Path, fleet: int | None = None) -> Scenario:
    document = Document(path)
    file = document.as_model(ScenarioFile)
    file = file.model_copy(update={"robots": fleet or file.robots})
    with _at(document, "settings"):
        changes = [
            f"{key}={json.dumps(value, ensure_ascii=False, default=str)}"
            for key, value in (file.settings or {}).items()
        ]
        config = load_config(None, changes, file.profile)
        shortcut_commands(config.shortcuts)  # or each run would fail as it starts
    world = _world(document, file, config)

    reader, steps = StepReader(world, has_client=bool(file.program)), []
    faults, call_faults, is_lockstep = [], [], bool(file.program) and file.clock == "lockstep"
    for index, entry in enumerate(file.steps):
        with _at(document, "steps", index):
            steps.append(reader.step(entry))
    for index, entry in enumerate(file.faults):
        with _at(document, "faults", index):
            if entry.keys() & CALL_TRIGGERS:
                require(is_lockstep, "only a program with clock: lockstep has its calls aimed at")
                call_faults.append(reader.call_fault(entry))
            else:
                faults.append(reader.fault(entry))
    with _at(document, "directory"):
        directory = document.beside(file.directory)
        require(directory.is_dir(), f"there is no folder {directory}")
    with _at(document, "program"):
        program = _program(file.program or (), directory)
    for place, problem in unknown_names(file.expect, world):
        raise document.complaint(("expect", *place), problem)
    if file.expect.exit_status in file.explore.give_up:
        raise document.complaint(("explore", "give_up"), "holds the status that means success")
    if file.expect.exit_status and not program:
        raise document.complaint(("expect", "exit_status"), "only a program has one, not steps")
    if file.start and not is_lockstep:
        raise document.complaint(["start"], "only a program with clock: lockstep sees a date")
    workload = read_workload(document, file.workload, world.ground.site) if file.workload else None
    for key in () if workload else OF_WORKLOADS:
        if getattr(file.expect, key) is not None:
            raise document.complaint(("expect", key), "only a workload has orders")
    return Scenario(
        file.name or path.stem,
        path.absolute(),
        world,
        config,
        file.seed,
        workload.seconds if workload else file.time_limit,
        tuple(steps),
        program,
        tuple(faults),
        file.expect,
        file.sweep_gate,
        file.clock == "lockstep",
        file.start,
        directory.absolute(),
        tuple(call_faults),
        file.explore,
        file.allow_for_faults,
        workload,
        fleet,
    )


def is_built_in(world: str) -> bool:
    return world in ("room", *SHIPPED_LAYOUTS)


@contextlib.contextmanager
def _at(document: Document, *place: str | int) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError, ValueError) as error:
        raise document.complaint(place, str(error).removeprefix("--set: ")) from None


def _world(document: Document, file: ScenarioFile, config: Config) -> World:
    options = WorldOptions(spawns=[Pose(*file.spawn)] if file.spawn else None, robots=file.robots)
    with _at(document, "world"):
        name = file.world
        if not is_built_in(name):
            name = str(document.beside(name).absolute())
        try:
            return load_world(name, config, options)
        except InputError as error:
            problem = str(error).partition("; move it with --")[0]  # an option of `serve`
        load_world(name, config, WorldOptions())  # raises if the world itself is at fault
    raise document.complaint(["spawn" if file.spawn else "robots"], problem)


def _program(given: str | tuple[str, ...], folder: Path) -> tuple[str, ...]:
    words = tuple(shlex.split(given)) if isinstance(given, str) else given
    require(bool(words) or not given, "is empty")
    require("\0" not in "".join(words), "must not hold a NUL character")
    if isinstance(given, str) and (operators := _SHELL_OPERATORS.intersection(given.split())):
        require(
            not operators.intersection(shlex.split(given, posix=False)),
            f"no shell runs it, so {min(operators)} would be an argument; use sh -c '...'",
        )
    if words and words[0] == "python":
        script = words[1] if len(words) > 1 else ""
        require(
            not script.endswith(".py") or (folder / script).is_file(),
            f"there is no {folder / script}",
        )
    elif words:
        command = str(folder.absolute() / words[0]) if "/" in words[0] else words[0]
        require(
            bool(shutil.which(command)), f"{words[0]!r} cannot be run; check its path and its mode"
        )
    return words
