"""Driving by hand, with the buttons or the keys."""

from typing import Any

import viser

from kachaka_isaac_sim.frontends.viewer.browser import add_mailbox, call_in
from kachaka_isaac_sim.frontends.viewer.panel.widgets import note
from kachaka_isaac_sim.frontends.viewer.selection import Selection
from kachaka_isaac_sim.sim.controls import robot_api

# Hz. The tab itself repeats the request, so the robot's watchdog stops it when the tab goes away.
_REPEAT = 20.0
_WAYS = {  # its icon, and its shares of the fastest drive and the fastest turn
    "Forward": (viser.Icon.ARROW_UP, 1.0, 0.0),
    "Turn left": (viser.Icon.ROTATE_2, 0.0, 0.5),
    "Turn right": (viser.Icon.ROTATE_CLOCKWISE_2, 0.0, -0.5),
    "Backward": (viser.Icon.ARROW_DOWN, -1.0, 0.0),
}


class Teleop:
    def __init__(self, gui: viser.GuiApi, selection: Selection) -> None:
        self._selection = selection
        gui.add_html(note("Hold a button, an arrow key, or W, A, S or D."))
        for way, (icon, _, _) in _WAYS.items():
            gui.add_button(way, icon=icon, color="gray").on_hold(self._hold, callback_hz=_REPEAT)
        self._mailbox = add_mailbox(gui, self._drive)

    def greet(self, tab: viser.ClientHandle) -> None:
        icons = {icon: way for way, (icon, _, _) in _WAYS.items()}
        call_in(tab, "driveByKeys", self._mailbox, _REPEAT, icons)

    async def _hold(self, event: viser.GuiEvent[Any]) -> None:
        self._drive(event.target.label)

    def _drive(self, ways: str) -> None:
        """Several have commas between them."""
        held = [_WAYS[way] for way in _WAYS if way in ways.split(",")]
        limits = self._selection.simulation.config.drive
        linear = limits.max_linear_vel * sum(ahead for _, ahead, _ in held)
        angular = limits.max_angular_vel * sum(turn for _, _, turn in held)
        self._selection.post(robot_api.teleoperate(linear, angular))
