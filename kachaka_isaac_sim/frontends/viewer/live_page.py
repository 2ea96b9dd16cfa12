"""The page of a run that is going on, with the controls that change it."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np
import viser

from kachaka_isaac_sim.firmware.commands.model import MoveToPose
from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.browser import call_in
from kachaka_isaac_sim.frontends.viewer.page import Page
from kachaka_isaac_sim.frontends.viewer.panel.controls import (
    CommandControls,
    HardwareControls,
    SimulationControls,
)
from kachaka_isaac_sim.frontends.viewer.panel.faults import FaultControls
from kachaka_isaac_sim.frontends.viewer.panel.status import activity
from kachaka_isaac_sim.frontends.viewer.panel.teleop import Teleop
from kachaka_isaac_sim.frontends.viewer.scene.picking import body_on_ray
from kachaka_isaac_sim.frontends.viewer.state import RobotState, SceneState, Track
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.sim.runner import Runner


class LivePage(Page):
    def __init__(self, server: viser.ViserServer, runner: Runner) -> None:
        gui = server.gui
        side = gui.add_panel()
        side.dock_left()
        side.expand()
        side.set_width(theme.PANEL_WIDTH)
        with side.add_tab("Kachaka", viser.Icon.ROBOT):
            super().__init__(server, runner, [Track(robot) for robot in runner.simulation.robots])
        selection = self._selection
        with gui.add_folder("Commands"):
            self._commands = CommandControls(gui, selection)
        with gui.add_folder("Robot"):
            self._hardware = HardwareControls(gui, selection)
        with gui.add_folder("Simulation"):
            self._simulation = SimulationControls(gui, selection)
        with gui.add_folder("Drive by hand"):
            self._teleop = Teleop(gui, selection)
        with gui.add_folder("Faults"):
            self._faults = FaultControls(gui, selection)
        server.scene.on_click()(self._on_click)
        self._headlines: dict[int, str] = {}  # that each tab has

    @contextlib.contextmanager
    def tracking(self) -> Iterator[None]:
        for track in self._tracks:
            self._selection.runner.call(track.start)
        try:
            yield
        finally:
            for track in self._tracks:
                self._selection.runner.call(track.stop)

    def _show_panels(
        self, tabs: Sequence[viser.ClientHandle], state: SceneState, robot: RobotState
    ) -> None:
        super()._show_panels(tabs, state, robot)
        self._commands.show(robot)
        self._hardware.show(robot)
        self._simulation.show(state)
        self._faults.show(state)
        text, colour = activity(robot)
        for tab in tabs:
            if tab.client_id not in self._headlines:
                self._teleop.greet(tab)
            if self._headlines.get(tab.client_id) != text:
                call_in(tab, "showHeadline", text, theme.css(colour))
        self._headlines = {tab.client_id: text for tab in tabs}

    def _on_click(self, click: viser.SceneClickEvent) -> None:
        origin, direction = click.ray_origin, click.ray_direction
        ray = self._viewpoint.in_the_world(origin), np.array(direction)
        body = self._shown and body_on_ray(self._shown, *ray)
        self._selection.body = body.name if body else ""
        if body:
            self._commands.shelf.choose(body.name)
            self._simulation.door.choose(body.name)
            if body.kind is Kind.ROBOT:
                self._status.choose(body.name)
        elif point := self._viewpoint.floor_point(origin, direction):
            here = self._selection.handle.base.localization.belief.value.pose
            self._commands.start(MoveToPose(*point, here.bearing_to(Pose(*point))))
