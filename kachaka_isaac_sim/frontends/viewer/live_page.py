"""The page of a run that is going on, with the controls that change it."""

import contextlib
from collections.abc import Iterator

import viser

from kachaka_isaac_sim.firmware.commands.model import MoveToPose
from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.page import Page
from kachaka_isaac_sim.frontends.viewer.panel.controls import (
    CommandControls,
    HardwareControls,
    SimulationControls,
    add_fault_controls,
    add_teleop,
)
from kachaka_isaac_sim.frontends.viewer.state import RobotState, SceneState, Track
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.runner import Runner


class LivePage(Page):
    def __init__(self, server: viser.ViserServer, runner: Runner) -> None:
        gui = server.gui
        side = gui.add_panel()
        side.dock_left()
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
            add_teleop(gui, selection)
        with gui.add_folder("Faults"):
            add_fault_controls(gui, selection)
        server.scene.on_click()(self._send_goal)

    @contextlib.contextmanager
    def tracking(self) -> Iterator[None]:
        for track in self._tracks:
            self._selection.runner.call(track.start)
        try:
            yield
        finally:
            for track in self._tracks:
                self._selection.runner.call(track.stop)

    def _show_panels(self, state: SceneState, robot: RobotState) -> None:
        super()._show_panels(state, robot)
        self._commands.show(robot)
        self._hardware.show(robot)
        self._simulation.show(state)

    def _send_goal(self, click: viser.SceneClickEvent) -> None:
        if point := self._viewpoint.floor_point(click.ray_origin, click.ray_direction):
            here = self._selection.handle.base.localization.belief.value.pose
            self._commands.start(MoveToPose(*point, here.bearing_to(Pose(*point))))
