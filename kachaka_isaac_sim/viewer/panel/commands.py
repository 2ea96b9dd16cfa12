"""The buttons that start and cancel commands."""

import viser

from kachaka_isaac_sim.commands import model
from kachaka_isaac_sim.simulation import requests
from kachaka_isaac_sim.viewer.link import Link
from kachaka_isaac_sim.viewer.moment import RobotMoment
from kachaka_isaac_sim.viewer.panel.markup import note
from kachaka_isaac_sim.viewer.panel.widgets import Chooser, add_buttons
from kachaka_isaac_sim.world.layout import LocationType


class CommandControls:
    def __init__(self, gui: viser.GuiApi, link: Link) -> None:
        self._link = link
        gui.add_html(note("Click the floor to send the robot there."))
        self._location = location = Chooser(gui, "Location")
        robot_actions = {
            "Go": lambda: self.start(model.MoveToLocation(location.chosen_id)),
            "Home": lambda: self.start(model.ReturnHome()),
            "Cancel": lambda: link.post(requests.CancelCommand()),
        }
        add_buttons(gui, "", robot_actions)
        self._shelf = shelf = Chooser(gui, "Shelf")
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
        self._link.post(requests.StartCommand(order))

    def show(self, robot: RobotMoment) -> None:
        plain_first = sorted(robot.locations, key=lambda each: each.type is not LocationType.PLAIN)
        self._location.offer({each.id: each.name for each in plain_first})
        self._shelf.offer({each.id: each.name for each in robot.shelves})
