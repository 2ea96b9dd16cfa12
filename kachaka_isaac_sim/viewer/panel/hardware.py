"""The robot's own switches."""

from typing import Literal

import viser

from kachaka_isaac_sim.robot.torches import FULL_INTENSITY
from kachaka_isaac_sim.simulation import controls, requests
from kachaka_isaac_sim.viewer.link import Link
from kachaka_isaac_sim.viewer.moment import RobotMoment
from kachaka_isaac_sim.viewer.panel.widgets import add_buttons, on_change, show_checked


class HardwareControls:
    def __init__(self, gui: viser.GuiApi, link: Link) -> None:
        actions = {
            "Stop": lambda: link.post(requests.EmergencyStop()),
            "Power button": lambda: link.post(controls.PressPowerButton()),
        }
        add_buttons(gui, "Safety", actions)
        self._front_stop = gui.add_checkbox("Front stop", True)
        on_change(self._front_stop, lambda on: link.post(controls.SetFrontStop(on)))
        self._torches = _add_torch(gui, link, "front"), _add_torch(gui, link, "back")

    def show(self, robot: RobotMoment) -> None:
        show_checked(self._front_stop, robot.front_stop.enabled)
        for torch, level in zip(self._torches, robot.torches, strict=True):
            show_checked(torch, level > 0)


def _add_torch(
    gui: viser.GuiApi, link: Link, side: Literal["front", "back"]
) -> viser.GuiCheckboxHandle:
    torch = gui.add_checkbox(f"{side.capitalize()} torch", False)
    on_change(torch, lambda on: link.post(requests.SetTorch(side, FULL_INTENSITY if on else 0)))
    return torch
