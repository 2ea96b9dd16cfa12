"""The controls that only a simulator has: the clock, the doors and the reset."""

import math

import viser

from kachaka_isaac_sim.simulation import controls
from kachaka_isaac_sim.simulation.runner import AUTO_PACE, Pace
from kachaka_isaac_sim.viewer.link import Link
from kachaka_isaac_sim.viewer.moment import Moment
from kachaka_isaac_sim.viewer.panel.markup import note
from kachaka_isaac_sim.viewer.panel.widgets import Chooser, add_buttons, on_change, show_checked

_HELD = Pace.steady(0.0)
_PACES = (*map(Pace.steady, (0.25, 0.5, 1.0, 2.0, 5.0, math.inf)), AUTO_PACE)


class SimulationControls:
    def __init__(self, gui: viser.GuiApi, link: Link) -> None:
        self._runner = runner = link.runner
        paused = runner.pace == _HELD
        first = Pace.steady(1.0) if paused else runner.pace
        self._paces = {_pace_name(pace): pace for pace in (*_PACES, first)}
        fixed = link.firmware.remote_navigator is not None
        self._pause = gui.add_checkbox("Pause", paused, disabled=fixed)
        self._speed = gui.add_dropdown(
            "Speed", list(self._paces), initial_value=_pace_name(first), disabled=fixed
        )
        if fixed:
            gui.add_html(note("Nav2 runs on the wall clock, so the speed is fixed."))
        else:
            for widget in (self._pause, self._speed):
                on_change(widget, lambda _: self._set_pace())

        self._door = door = Chooser(gui, "Door")
        self._held_open = gui.add_checkbox("Hold open", False)
        on_change(self._held_open, lambda on: link.post(controls.SetDoor(door.chosen_id, on)))
        add_buttons(gui, "World", {"Reset": lambda: link.post(controls.Reset())})

    def show(self, moment: Moment) -> None:
        self._door.offer(dict.fromkeys(moment.doors, ""))
        self._door.dropdown.visible = self._held_open.visible = bool(moment.doors)
        show_checked(self._held_open, moment.doors.get(self._door.chosen_id, False))

    def _set_pace(self) -> None:
        self._runner.pace = _HELD if self._pause.value else self._paces[self._speed.value]


def _pace_name(pace: Pace) -> str:
    if pace == AUTO_PACE:
        return "Auto"
    return "Max" if math.isinf(pace.moving) else f"{pace.moving:g}×"
