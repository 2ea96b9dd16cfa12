"""Buttons that drive the robot while they are held."""

from typing import Any

import viser

from kachaka_isaac_sim.simulation.requests import Teleoperate
from kachaka_isaac_sim.viewer.link import Link

# Hz. The tab itself repeats the request, so the robot's watchdog stops it when the tab goes away.
_REPEAT = 20.0
_TURN_SHARE = 0.5  # of the fastest turn


def add_teleop(gui: viser.GuiApi, link: Link) -> None:
    def add(label: str, icon: viser.IconName, request: Teleoperate) -> None:
        async def drive(_: viser.GuiEvent[Any]) -> None:
            link.post(request)

        gui.add_button(label, icon=icon, color="gray").on_hold(drive, callback_hz=_REPEAT)

    limits = link.simulation.config.drive
    speed, turn = limits.max_linear_vel, _TURN_SHARE * limits.max_angular_vel
    add("Forward", viser.Icon.ARROW_UP, Teleoperate(speed, 0.0))
    add("Turn left", viser.Icon.ROTATE_2, Teleoperate(0.0, turn))
    add("Turn right", viser.Icon.ROTATE_CLOCKWISE_2, Teleoperate(0.0, -turn))
    add("Backward", viser.Icon.ARROW_DOWN, Teleoperate(-speed, 0.0))
