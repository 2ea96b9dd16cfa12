"""Asking for a fault by its name, and clearing faults."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import ValidationError, model_validator

from kachaka_isaac_sim.config.messages import broken_rule, dotted
from kachaka_isaac_sim.config.values import NonNegative, Section, require
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.firmware.commands.model import snake_name
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.sim.faults import network, onboard, surroundings
from kachaka_isaac_sim.sim.faults.fault import Fault
from kachaka_isaac_sim.sim.faults.schedule import Happening
from kachaka_isaac_sim.sim.simulation import Simulation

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
    onboard.SlowPending,
    network.QuietPolls,
    onboard.StaleFrame,
    network.Latency,
    network.StalledConnection,
    network.DroppedConnection,
)
FAULTS = {snake_name(kind): kind for kind in _KINDS}


class _Trigger(Section):
    at: NonNegative | None = None  # s of simulated time
    on: Happening | None = None
    delay: NonNegative = 0.0  # s after that, or after now

    @model_validator(mode="after")
    def _one(self) -> Self:
        require(self.at is None or self.on is None, "give at or on, not both")
        return self


@dataclass(frozen=True)
class InjectFault:
    name: str
    settings: Mapping[str, Any]  # the fault's own keys, and those of its trigger

    def parsed(self) -> tuple[Fault, _Trigger]:
        """Raises InputError."""
        kind = _kind(self.name)
        valid = [*kind.model_fields, *_Trigger.model_fields]
        for key in self.settings:
            if key not in valid:
                raise InputError(f"{self.name}: unknown key {key!r}; it takes {', '.join(valid)}")
        try:
            own, trigger = (
                {key: value for key, value in self.settings.items() if key in model.model_fields}
                for model in (kind, _Trigger)
            )
            return kind.model_validate(own), _Trigger.model_validate(trigger)
        except ValidationError as error:
            first = error.errors()[0]
            words = (self.name, dotted(first["loc"]), broken_rule(first))
            raise InputError(": ".join(filter(None, words))) from None

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        fault, trigger = self.parsed()
        until = 0.0 if trigger.at is None else max(trigger.at - simulation.clock.time, 0.0)
        simulation.faults.add(fault, firmware, trigger.on, until + trigger.delay)


@dataclass(frozen=True)
class ClearFaults:
    name: str = ""  # empty: all

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        if self.name:
            _kind(self.name)
        simulation.faults.clear(firmware, self.name)


def _kind(name: str) -> type[Fault]:
    if name in FAULTS:
        return FAULTS[name]
    close = difflib.get_close_matches(name, FAULTS, n=1, cutoff=0.8)
    hint = f"did you mean {close[0]!r}?" if close else f"the faults are {', '.join(FAULTS)}"
    raise InputError(f"there is no fault {name[:40]!r}; {hint}")
