"""The systems that every simulation has, and the controls that can be posted to one."""

import functools
import importlib.util
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kachaka_isaac_sim.control import CONTROLS, Control

# In the order in which each hook runs, after the robots' own hardware. They are named and not
# imported, as the last two build on the loop.
SYSTEMS = (
    "systems.doors:Doors",
    "systems.lifts:Lifts",
    "systems.walkers:Walkers",
    "systems.mover_clock:MoverClock",
    "systems.parcels:Parcels",
    "systems.props:Props",
    "systems.belts:Belts",
    "systems.sorting.tally:Tally",
    "systems.sorting.lanes:Lanes",
    "systems.sorting.line:Line",
    "systems.sorting.feeder:Feeder",
    "sim.faults.schedule:FaultSchedule",
    "sim.gate.gate:Gate",
)


@functools.cache
def system_classes() -> list[Any]:
    return [pkgutil.resolve_name(f"kachaka_isaac_sim.{name}") for name in SYSTEMS]


@functools.cache
def all_controls() -> Mapping[str, Control[..., Any]]:
    """Those of the systems, and those of each file in `sim/controls`."""
    system_classes()
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("controls"))]):
        importlib.import_module(f"{__package__}.controls.{module.name}")
    return CONTROLS


def public_controls() -> dict[str, Control[..., Any]]:
    """Those that users can reach, by their names and by their aliases."""
    return {
        name: control
        for control in all_controls().values()
        for name in (control.name, control.alias)
        if name and control.public
    }
