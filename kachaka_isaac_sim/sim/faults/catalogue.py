"""The faults by name, and the reading of their settings."""

import difflib
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from kachaka_isaac_sim.config.messages import broken_rule, dotted
from kachaka_isaac_sim.config.values import snake_name
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.sim.faults import conveyors, lifts, network, onboard, surroundings
from kachaka_isaac_sim.sim.faults.fault import Fault
from kachaka_isaac_sim.sim.faults.schedule import Trigger

_KINDS: tuple[type[Fault], ...] = (
    surroundings.ShelfMoved,
    onboard.ShelfDropped,
    surroundings.BlockedPath,
    onboard.LowBattery,
    onboard.PoseJump,
    onboard.LidarFault,
    onboard.DegradedSensors,
    surroundings.WheelSlip,
    onboard.Pause,
    onboard.AppCommand,
    onboard.StuckCommand,
    onboard.LostCompletion,
    onboard.LostPreemption,
    onboard.ReplacedResult,
    onboard.SlowPending,
    onboard.StuckPending,
    onboard.NoMap,
    network.QuietPolls,
    onboard.StaleFrame,
    network.Latency,
    network.StalledConnection,
    network.DroppedConnection,
    lifts.LiftOutOfService,
    lifts.LiftDoorShutsEarly,
    lifts.LiftWrongLevel,
    conveyors.Jam,
    conveyors.StoppedBelt,
    conveyors.BlindCamera,
)
FAULTS = {snake_name(kind): kind for kind in _KINDS}


def parse_fault(name: str, settings: Mapping[str, Any]) -> tuple[Fault, Trigger]:
    """`settings` are the fault's own keys, and those of its trigger. Raises InputError."""
    kind = fault_named(name)
    valid = [*kind.model_fields, *Trigger.model_fields]
    for key in settings:
        if key not in valid:
            raise InputError(f"{name}: unknown key {key!r}; it takes {', '.join(valid)}")
    try:
        own, trigger = (
            {key: value for key, value in settings.items() if key in model.model_fields}
            for model in (kind, Trigger)
        )
        return kind.model_validate(own), Trigger.model_validate(trigger)
    except ValidationError as error:
        first = error.errors()[0]
        words = (name, dotted(first["loc"]), broken_rule(first))
        raise InputError(": ".join(filter(None, words))) from None


def fault_named(name: str) -> type[Fault]:
    if name in FAULTS:
        return FAULTS[name]
    close = difflib.get_close_matches(name, FAULTS, n=1, cutoff=0.8)
    hint = f"did you mean {close[0]!r}?" if close else f"the faults are {', '.join(FAULTS)}"
    raise InputError(f"there is no fault {name[:40]!r}; {hint}")
