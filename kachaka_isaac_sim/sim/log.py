"""The log from which a run replays: JSON lines of its setup, each control and its end."""

import contextlib
import functools
import itertools
import json
import logging
import zlib
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from pydantic import TypeAdapter

from kachaka_isaac_sim.config.loading import restore_config
from kachaka_isaac_sim.config.yaml_file import read_bytes
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.physics.availability import version_of
from kachaka_isaac_sim.sim.log_v1 import migrated
from kachaka_isaac_sim.sim.registry import all_controls
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import LoggedRequest, Robot, Simulation

_log = logging.getLogger(__name__)

FORMAT, VERSION = "kachaka-sim-run", 2
_MAX_BYTES = 500_000_000

Results = list[list[tuple[str, int]]]  # of each robot: its commands' ids and error codes


class RunLog(NamedTuple):
    release: str  # that wrote it
    version: int
    setup: Setup
    requests: list[LoggedRequest]
    last_tick: int = 0
    ending: list[dict[str, Any]] | None = None  # each robot's ground truth; None if it was cut off
    results: Results | None = None  # None in version 1 too


def this_release() -> str:
    return str(version_of("kachaka-isaac-sim"))


def follow_results(simulation: Simulation) -> Results:
    """The lists grow as commands end. Unlike a robot's own history, they outlast a reset."""

    def follow(robot: Robot) -> list[tuple[str, int]]:
        own: list[tuple[str, int]] = []
        robot.commands.finished.listen(lambda each: own.append((each.id, int(each.error or 0))))
        return own

    return [follow(robot) for robot in simulation.robots]


class LogWriter:
    """Make it before the first request. All of it runs on the simulation thread."""

    def __init__(self, file: TextIO, setup: Setup, simulation: Simulation) -> None:
        self._file, self._simulation, self._numbers = file, simulation, itertools.count()
        self._results, self.has_failed = follow_results(simulation), False
        head = {"format": FORMAT, "version": VERSION, "release": this_release()}
        self._write(_line(head | {"setup": _setup_as_json(setup)}))
        simulation.requested.listen(self._note)

    def ending_line(self) -> str:
        """With which the log so far is a whole one."""
        simulation = self._simulation
        ending = [simulation.ground_truth(robot) for robot in simulation.robots]
        return _line({"tick": simulation.clock.tick, "ending": ending, "results": self._results})

    def finish(self) -> None:
        self._simulation.requested.unlisten(self._note)
        self._write(self.ending_line())

    def _note(self, logged: LoggedRequest) -> None:
        tick, robot, request = logged
        arguments = all_controls()[request.name].to_json(request)
        entry = {"tick": tick, "robot": robot, "control": request.name, "arguments": arguments}
        self._write(_line({"number": next(self._numbers)} | entry))

    def _write(self, line: str) -> None:
        """A full disk must not keep a control from acting. What was written still replays."""
        try:
            if not self.has_failed:
                self._file.write(line)
                self._file.flush()
        except OSError as error:
            self.has_failed = True
            with contextlib.suppress(OSError):
                self._file.close()
            _log.error(
                "kachaka-sim: the log cannot be written (%s), so it ends at %.1f s",
                *(error.strerror, self._simulation.clock.time),
            )


def read_log(path: Path) -> RunLog:
    """Of any version. One that was cut off is read as far as its last whole line."""
    text = read_bytes(path, _MAX_BYTES).decode("utf-8-sig", errors="replace")
    if FORMAT not in text[:40]:
        raise InputError(f"{path}: it is not the log of a run")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    entries = [(number, _checked(line)) for number, line in lines]
    if entries[-1][1] is None and not text.endswith("\n"):
        entries.pop()
    if not entries:
        raise InputError(f"{path}: it was cut off in its first line, so nothing can be replayed")
    log = None
    for count, (number, entry) in enumerate(entries, -1):
        try:
            if entry is None:
                raise InputError("it is damaged, or has been edited")
            log = _continued(log, entry, count) if log else _begun(entry)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        except (LookupError, TypeError, ValueError, AttributeError, zlib.error) as error:
            problem = f"this release cannot read it ({' '.join(str(error).split()):.120})"
            raise InputError(f"{path}, line {number}: {problem}") from None
    assert log
    return log


def _begun(head: dict[str, Any]) -> RunLog:
    version, release = head.get("version", 1), head["release"]
    if version not in range(1, VERSION + 1):
        raise InputError(
            f"its version is {version}, and this release reads up to {VERSION};"
            f" replay it with release {release} or later"
        )
    values = (migrated(head) if version == 1 else head)["setup"]
    values["config"] = restore_config(values["config"], "its config")
    return RunLog(release, version, _setup_adapter().validate_python(values), [])


def _continued(log: RunLog, entry: dict[str, Any], count: int) -> RunLog:
    """`count` lines of controls come before it."""
    if log.ending is not None or "format" in entry:
        raise InputError("it follows the end of the run; a log holds one run")
    tick = entry["tick"]
    if tick < log.last_tick or entry.get("number", count) != count:
        raise InputError("it is out of order, or lines before it are missing")
    if "ending" in entry:
        return log._replace(last_tick=tick, ending=entry["ending"], results=entry.get("results"))
    if log.version == 1:
        entry = migrated(entry)
    if (control := all_controls().get(entry["control"])) is None:
        raise InputError(f"this release has no control {entry['control']!r}")
    try:
        request = control.from_json(entry["arguments"])
    except InputError:
        if log.version > 1:  # version 1 logged a bad value before it refused it
            raise
    else:
        log.requests.append(LoggedRequest(tick, entry["robot"], request))
    return log._replace(last_tick=tick)


@functools.cache
def _setup_adapter() -> TypeAdapter[Setup]:
    return TypeAdapter(Setup)


def _setup_as_json(setup: Setup) -> Any:
    values = _setup_adapter().dump_python(setup, mode="json")
    if scene := setup.world.scene:
        values["world"]["scene"] = [str(scene.path.resolve()), scene.lift, scene.address]
    return values


def _checked(line: str) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    is_sound = isinstance(entry, dict) and entry.pop("crc", None) == _checksum(entry)
    return entry if is_sound else None


def _line(entry: dict[str, Any]) -> str:
    return as_text(entry | {"crc": _checksum(entry)}) + "\n"


def _checksum(entry: dict[str, Any]) -> int:
    return zlib.crc32(as_text(entry).encode())


def as_text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=str)
