"""Each application's scenario, and the kinds of fault that bring its bug out."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kachaka_isaac_sim.sim.faults.catalogue import FAULTS

KINDS = tuple(name for name, kind in FAULTS.items() if not kind.needs_device)  # none in the room
BUGS = {
    "TrustsTheResultToCome": ["lost_completion"],
    "TakesIdleForDone": ["slow_pending"],
    "TakesCancelledForDone": ["app_command"],
    "ExpectsOnlyTimeouts": ["dropped_connection"],
    "PollsForNews": ["quiet_polls"],
    "WaitsWhileItRuns": ["stuck_command"],
    "TimesOnlyARunningCommand": ["stuck_pending"],
    "SendsAgainWithNoReply": ["stalled_connection"],
    "ReadsTheResultAgain": ["replaced_result", "pause"],
    "ExpectsAShelf": ["no_map"],
    "DrivesOnWithoutTheShelf": ["shelf_dropped"],
    "IgnoresARefusal": ["pause"],
    "KnowsOnlySomeErrors": ["shelf_moved"],
    "TrustsItsLastAttempt": ["lidar_fault"],
}
_DELIVERY = {"delivered": "S01", "to": "L01"}
_COURIER = {
    "happens": [_DELIVERY | {"by": 60}],
    "never": [{"said": "Tea", "times": 2}],
    "shelves": {"S01": "S01_home"},
    "charging": True,
}
CAREFUL: dict[str, dict[str, Any]] = {
    "courier": {"expect": _COURIER},
    "awaiting": {
        "profile": "measured",
        "expect": {
            "in_order": [_DELIVERY, _DELIVERY | {"to": "S01_home"}],
            "shelves": {"S01": "S01_home"},
            "errors": [],
            "min_battery": 90,
            "min_clearance": 0.05,
        },
    },
    "patrol": {
        "profile": "field",
        "expect": {
            "in_order": [{"arrived": "L01", "by": 30}, {"arrived": "home"}],
            "never": [{"docked": "any"}, {"failed": 19001}],
            "robots": {1: "home"},
            "charging": True,
            "max_idle": 10,
            "max_time": 60,
        },
    },
}


def four_kinds(bug: str, seed: int) -> list[str]:
    """Those that it needs, and others by lot."""
    others = [name for name in KINDS if name not in BUGS[bug]]
    generator = np.random.default_rng([seed, list(BUGS).index(bug)])
    return [*BUGS[bug], *map(str, generator.permutation(others))][:4]


def write_scenario(folder: Path, name: str, faults: Sequence[str] = KINDS) -> Path:
    """`name` is a bug's, or a careful application's."""
    words = ["buggy.py", "{address}", name] if name in BUGS else [f"{name}.py", "{address}"]
    scenario = {
        "version": 1,
        "program": ["python", *words],
        "directory": str(Path(__file__).with_name("applications")),
        "clock": "lockstep",
        "time_limit": 400,
        "explore": {"faults": faults, "give_up": [3]},
    }
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps(scenario | CAREFUL.get(name, CAREFUL["courier"])))
    return path
