"""The panel's buttons and switches, which post controls."""

from typing import Literal

import viser

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.frontends.viewer.paces import offered_paces, pace_name
from kachaka_isaac_sim.frontends.viewer.panel.widgets import (
    Chooser,
    add_buttons,
    note,
    on_change,
    show_checked,
)
from kachaka_isaac_sim.frontends.viewer.selection import Selection
from kachaka_isaac_sim.frontends.viewer.state import RobotState, SceneState
from kachaka_isaac_sim.scene.site import LocationType
from kachaka_isaac_sim.scene.sorting.plan import EXITS
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.controls.simulator import (
    press_power_button,
    reset,
    set_front_stop,
)
from kachaka_isaac_sim.sim.runner import Pace
from kachaka_isaac_sim.systems.doors import Doors
from kachaka_isaac_sim.systems.lifts import Lifts
from kachaka_isaac_sim.systems.robot.cameras import FULL_INTENSITY
from kachaka_isaac_sim.systems.sorting.feeder import Feeder

_HELD = Pace.steady(0.0)


class CommandControls:
    def __init__(self, gui: viser.GuiApi, selection: Selection) -> None:
        self._selection = selection
        gui.add_html(note("Click the floor to send the robot there, or a thing to choose it."))
        self._location = location = Chooser(gui, "Location")
        robot_actions = {
            "Go": lambda: self.start(model.MoveToLocation(location.chosen_id)),
            "Home": lambda: self.start(model.ReturnHome()),
            "Cancel": lambda: selection.post(robot_api.cancel_command()),
        }
        add_buttons(gui, "", robot_actions)
        self.shelf = shelf = Chooser(gui, "Shelf")
        errands = {
            "Deliver": lambda: self.start(model.MoveShelf(shelf.chosen_id, location.chosen_id)),
            "Return": lambda: self.start(model.ReturnShelf(shelf.chosen_id)),
        }
        add_buttons(gui, "", errands)
        couplings = {
            "Dock": lambda: self.start(model.DockShelf()),
            "Undock": lambda: self.start(model.UndockShelf()),
        }
        add_buttons(gui, "", couplings)
        self._queue = gui.add_checkbox(
            "Add to queue", False, hint="Wait for earlier commands, instead of cancelling them"
        )

    def start(self, command: model.Command) -> None:
        order = model.Order(command, cancel_all=not self._queue.value)
        self._selection.post(robot_api.start_command(order))

    def show(self, robot: RobotState) -> None:
        plain_first = sorted(robot.locations, key=lambda each: each.type is not LocationType.PLAIN)
        self._location.offer({each.id: each.name for each in plain_first})
        self.shelf.offer({each.id: each.name for each in robot.shelves})


class HardwareControls:
    def __init__(self, gui: viser.GuiApi, selection: Selection) -> None:
        actions = {
            "Stop": lambda: selection.post(robot_api.emergency_stop()),
            "Power button": lambda: selection.post(press_power_button()),
        }
        add_buttons(gui, "Safety", actions)
        add_buttons(gui, "", {"Restart": lambda: selection.post(robot_api.restart())})
        self._front_stop = gui.add_checkbox("Front stop", True)
        on_change(self._front_stop, lambda on: selection.post(set_front_stop(on)))
        self._torches = _add_torch(gui, selection, "front"), _add_torch(gui, selection, "back")

    def show(self, robot: RobotState) -> None:
        show_checked(self._front_stop, robot.front_stop.enabled)
        for torch, level in zip(self._torches, robot.torches, strict=True):
            show_checked(torch, level > 0)


def _add_torch(
    gui: viser.GuiApi, selection: Selection, side: Literal["front", "back"]
) -> viser.GuiCheckboxHandle:
    torch = gui.add_checkbox(f"{side.capitalize()} torch", False)
    on_change(
        torch, lambda on: selection.post(robot_api.set_torch(side, FULL_INTENSITY if on else 0))
    )
    return torch


class SimulationControls:
    def __init__(self, gui: viser.GuiApi, selection: Selection) -> None:
        self._runner = runner = selection.runner
        paused = runner.pace == _HELD
        first = Pace.steady(1.0) if paused else runner.pace
        self._paces = offered_paces(first)
        fixed = selection.handle.firmware.remote_navigator is not None
        self._pause, self._shown_pause = gui.add_checkbox("Pause", paused, disabled=fixed), False
        self._speed = gui.add_dropdown(
            "Speed", list(self._paces), initial_value=pace_name(first), disabled=fixed
        )
        if fixed:
            gui.add_html(note("Nav2 runs on the wall clock, so the speed is fixed."))
        else:
            for widget in (self._pause, self._speed):
                on_change(widget, lambda _: self._set_pace())

        self.door = door = Chooser(gui, "Door")
        self._held_open = gui.add_checkbox("Hold open", False)
        on_change(self._held_open, lambda on: selection.post(Doors.set_door(door.chosen_id, on)))
        self._landing = Chooser(gui, "Lift")
        self._landings: dict[str, tuple[str, str]] = {}  # a lift and a level, by their words
        self._call = add_buttons(gui, "", {"Call lift": lambda: self._call_lift(selection)})
        feeding = {
            "Start": lambda: selection.post(Feeder.start_feeder()),
            "Stop feeding": lambda: selection.post(Feeder.stop_feeder()),
        }
        self._feeder = add_buttons(gui, "Feeder", feeding)
        self._collect = add_buttons(gui, "Exits", {"Empty all": lambda: _empty_exits(selection)})
        add_buttons(gui, "World", {"Reset": lambda: selection.post(reset())})

    def show(self, state: SceneState) -> None:
        if (paused := self._runner.paused_at is not None) != self._shown_pause:  # ROS can pause too
            self._shown_pause = paused
            show_checked(self._pause, paused)
        self.door.offer(dict.fromkeys(state.doors, ""))
        self.door.dropdown.visible = self._held_open.visible = bool(state.doors)
        show_checked(self._held_open, state.doors.get(self.door.chosen_id, False))
        lifts = state.world.lifts.values()
        self._landings = {f"{a.id} to {level}": (a.id, level) for a in lifts for level in a.levels}
        self._landing.offer(dict.fromkeys(self._landings, ""))
        self._landing.dropdown.visible = self._call.visible = bool(lifts)
        self._feeder.visible = self._collect.visible = state.cell is not None

    def _call_lift(self, selection: Selection) -> None:
        if landing := self._landings.get(self._landing.chosen_id):
            selection.post(Lifts.call_lift(*landing))

    def _set_pace(self) -> None:
        if self._pause.value:
            self._runner.pause()
        else:
            self._runner.resume()
        self._runner.pace = self._paces[self._speed.value]


def _empty_exits(selection: Selection) -> None:
    for name in EXITS:
        selection.post(Feeder.collect_parcels(name))
