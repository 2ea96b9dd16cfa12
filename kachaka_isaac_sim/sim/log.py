"""The log from which a run replays: JSON lines of its setup, each request and its end."""

import itertools
import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from kachaka_isaac_sim.config.yaml_file import read_bytes
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.physics.availability import version_of
from kachaka_isaac_sim.sim.codec import decode, encode
from kachaka_isaac_sim.sim.ground_truth import ground_truth
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import LoggedRequest, Simulation

_FORMAT = "kachaka-sim-run"
_MAX_BYTES = 500_000_000


class RunLog(NamedTuple):
    setup: Setup
    requests: list[LoggedRequest]
    last_tick: int
    ending: list[dict[str, Any]] | None  # each robot's ground truth; None if the run was cut off


def this_release() -> str:
    return str(version_of("kachaka-isaac-sim"))


def ending_of(simulation: Simulation) -> list[dict[str, Any]]:
    return [ground_truth(simulation, firmware) for firmware in simulation.robots]


def ends_as_logged(simulation: Simulation, log: RunLog) -> bool:
    return _text(ending_of(simulation)) == _text(log.ending)


def ending_line(simulation: Simulation) -> str:
    return _line({"tick": simulation.clock.tick, "ending": ending_of(simulation)})


def _line(entry: dict[str, Any]) -> str:
    return _text(entry | {"crc": _checksum(entry)}) + "\n"


def _checksum(entry: dict[str, Any]) -> int:
    return zlib.crc32(_text(entry).encode())


def _text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=str)


class LogWriter:
    """Make it before the first request. All of it runs on the simulation thread."""

    def __init__(self, file: TextIO, setup: Setup, simulation: Simulation) -> None:
        self._file, self._simulation, self._numbers = file, simulation, itertools.count()
        self._write(_line({"format": _FORMAT, "release": this_release(), "setup": encode(setup)}))
        simulation.requested.listen(self._note)

    def finish(self) -> None:
        self._simulation.requested.unlisten(self._note)
        self._write(ending_line(self._simulation))

    def _note(self, logged: LoggedRequest) -> None:
        entry = logged._asdict() | {"request": encode(logged.request)}
        self._write(_line({"number": next(self._numbers)} | entry))

    def _write(self, line: str) -> None:
        self._file.write(line)
        self._file.flush()


def read_log(path: Path) -> RunLog:
    """One that was cut off is read as far as its last whole line."""
    text = read_bytes(path, _MAX_BYTES).decode("utf-8-sig", errors="replace")
    if _FORMAT not in text[:40]:
        raise InputError(f"{path}: it is not the log of a run")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    entries = [(number, _checked(line)) for number, line in lines]
    if entries[-1][1] is None and not text.endswith("\n"):
        entries.pop()
    if not entries:
        raise InputError(f"{path}: it was cut off in its first line, so nothing can be replayed")
    log = None
    for number, entry in entries:
        try:
            if entry is None:
                raise InputError("it is damaged, or has been edited")
            log = _continued(log, entry) if log else _begun(entry)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        except Exception as error:
            problem = f"another version of the simulator wrote it ({error!r:.80})"
            raise InputError(f"{path}, line {number}: {problem}") from None
    assert log
    return log


def _checked(line: str) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    is_sound = isinstance(entry, dict) and entry.pop("crc", None) == _checksum(entry)
    return entry if is_sound else None


def _begun(head: dict[str, Any]) -> RunLog:
    if (release := head["release"]) != this_release():
        raise InputError(f"only release {release} can replay it, and this is {this_release()}")
    return RunLog(decode(head["setup"]), [], 0, None)


def _continued(log: RunLog, entry: dict[str, Any]) -> RunLog:
    if log.ending is not None or "format" in entry:
        raise InputError("it follows the end of the run; a log holds one run")
    tick, count = entry["tick"], len(log.requests)
    if tick < log.last_tick or entry.get("number", count) != count:
        raise InputError("it is out of order, or lines before it are missing")
    if "request" in entry:
        log.requests.append(LoggedRequest(tick, entry["robot"], decode(entry["request"])))
    return log._replace(last_tick=tick, ending=entry.get("ending"))
