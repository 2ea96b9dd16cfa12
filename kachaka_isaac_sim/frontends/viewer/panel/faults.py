"""Causes a fault, with its settings, and clears them all."""

import inspect
import typing

import viser

from kachaka_isaac_sim.config.yaml_file import parse_yaml
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.viewer.panel.widgets import add_buttons, note, on_change
from kachaka_isaac_sim.frontends.viewer.selection import Selection
from kachaka_isaac_sim.frontends.viewer.state import SceneState
from kachaka_isaac_sim.sim.controls.simulator import clear_faults, fault
from kachaka_isaac_sim.sim.faults.catalogue import FAULTS
from kachaka_isaac_sim.sim.faults.schedule import RobotEvent

_NOW = "now"


class FaultControls:
    """The settings are labelled with their keys, as `ctl` and scenarios spell them."""

    def __init__(self, gui: viser.GuiApi, selection: Selection) -> None:
        self._selection, self._lasting_harm = selection, list[str]()
        self._chosen = gui.add_dropdown("Fault", list(FAULTS))
        self._description = gui.add_html("")
        most = max(len(kind.model_fields) for kind in FAULTS.values())
        self._settings = [gui.add_text("", "", visible=False) for _ in range(most)]
        self._on = gui.add_dropdown("on", [_NOW, *typing.get_args(RobotEvent)])
        self._delay = gui.add_text("delay", "0", hint="Seconds after that")
        add_buttons(gui, "", {"Cause": self._cause, "Clear all": self._clear})
        self._remark = gui.add_html("")
        on_change(self._chosen, self._offer)
        self._offer(self._chosen.value)

    def show(self, state: SceneState) -> None:
        self._lasting_harm = sorted({name for robot in state.robots for name in robot.done_once})
        if not self._lasting_harm:
            self._remark.content = ""

    def _offer(self, name: str) -> None:
        fields = [*FAULTS[name].model_fields.items()]
        self._description.content = note(
            inspect.cleandoc(FAULTS[name].__doc__ or "").replace("`", "")
        )
        for index, box in enumerate(self._settings):
            box.visible = index < len(fields)
            if box.visible:
                box.label, default = fields[index][0], fields[index][1].default
                box.value = str(default) if isinstance(default, int | float | str) else ""  # type: ignore[misc]

    def _cause(self) -> None:
        boxes = (box for box in (*self._settings, self._delay) if box.visible and box.value.strip())
        try:
            settings = {box.label: parse_yaml(box.value, box.label) for box in boxes}
        except InputError as error:
            self._selection.refuse(RobotError(ErrorCode.INVALID_REQUEST, str(error)))
            return
        trigger = {} if self._on.value == _NOW else {"on": self._on.value}
        self._selection.post(fault(self._chosen.value, **settings, **trigger))

    def _clear(self) -> None:
        for index in range(len(self._selection.simulation.robots)):
            self._selection.post(clear_faults(), index)
        if names := ", ".join(self._lasting_harm):
            self._remark.content = note(f"Clear all cannot undo {names}; Reset does.")
