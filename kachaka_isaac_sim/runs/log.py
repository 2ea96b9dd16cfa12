"""The log from which a run replays: JSON lines of its setup, each request and its end."""

import json
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from kachaka_isaac_sim.config.yaml_file import read_text
from kachaka_isaac_sim.engines.availability import version_of
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.runs.codec import decode, encode
from kachaka_isaac_sim.runs.setup import Setup
from kachaka_isaac_sim.simulation.ground_truth import ground_truth
from kachaka_isaac_sim.simulation.simulation import LoggedRequest, Simulation

_FORMAT = "kachaka-sim-run"
_MAX_BYTES = 500_000_000


class RunLog(NamedTuple):
    setup: Setup
    requests: list[LoggedRequest]
    last_tick: int
    ending: list[dict[str, Any]] | None  # each robot's ground truth; None if the run was cut off


def ending_of(simulation: Simulation) -> list[dict[str, Any]]:
    return [ground_truth(simulation, firmware) for firmware in simulation.robots]


def ending_line(simulation: Simulation) -> str:
    return _line({"tick": simulation.clock.tick, "ending": ending_of(simulation)})


def _line(entry: dict[str, Any]) -> str:
    return json.dumps(entry, separators=(",", ":"), default=str) + "\n"


class LogWriter:
    """Make it before the first request. All of it runs on the simulation thread."""

    def __init__(self, file: TextIO, setup: Setup, simulation: Simulation) -> None:
        self._file, self._simulation = file, simulation
        release = version_of("kachaka-isaac-sim")
        self._write(_line({"format": _FORMAT, "release": release, "setup": encode(setup)}))
        simulation.requested.listen(self._note)

    def finish(self) -> None:
        self._simulation.requested.unlisten(self._note)
        self._write(ending_line(self._simulation))

    def _note(self, logged: LoggedRequest) -> None:
        self._write(_line(logged._asdict() | {"request": encode(logged.request)}))

    def _write(self, line: str) -> None:
        self._file.write(line)
        self._file.flush()


def read_log(path: Path) -> RunLog:
    head, *lines = read_text(path, _MAX_BYTES).split("\n")
    if _FORMAT not in head[:40]:
        raise InputError(f"{path}: it is not the log of a run")
    number, requests, ending, tick = 1, [], None, 0
    try:
        setup: Setup = decode(json.loads(head)["setup"])
        for line in lines[:-1]:  # what follows the last line end was cut off
            number, entry = number + 1, json.loads(line)
            tick, ending = int(entry["tick"]), entry.get("ending")
            if ending is None:
                requests.append(LoggedRequest(tick, int(entry["robot"]), decode(entry["request"])))
    except Exception as error:
        problem = f"it is damaged, or from another release ({type(error).__name__})"
        raise InputError(f"{path}, line {number}: {problem}") from None
    return RunLog(setup, requests, tick, ending)
