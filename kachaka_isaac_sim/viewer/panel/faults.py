"""Faults on demand, each with its usual settings."""

import viser

from kachaka_isaac_sim.simulation.faults.requests import FAULTS, ClearFaults, InjectFault
from kachaka_isaac_sim.viewer.link import Link
from kachaka_isaac_sim.viewer.panel.widgets import add_buttons


def add_fault_controls(gui: viser.GuiApi, link: Link) -> None:
    chosen = gui.add_dropdown("Fault", list(FAULTS))
    actions = {
        "Cause": lambda: link.post(InjectFault(chosen.value, {})),
        "Clear all": lambda: link.post(ClearFaults()),
    }
    add_buttons(gui, "", actions)
