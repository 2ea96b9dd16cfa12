"""Puts the scene and the panels together. Every tab shows the same page."""

import contextlib
from collections.abc import Iterator, Sequence

import viser

from kachaka_isaac_sim.firmware.commands.model import MoveToPose
from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.panel.camera import CameraPanel
from kachaka_isaac_sim.frontends.viewer.panel.controls import (
    CommandControls,
    HardwareControls,
    SimulationControls,
    add_fault_controls,
    add_teleop,
)
from kachaka_isaac_sim.frontends.viewer.panel.status import StatusPanel
from kachaka_isaac_sim.frontends.viewer.scene.bodies import Bodies
from kachaka_isaac_sim.frontends.viewer.scene.nodes import add_lighting
from kachaka_isaac_sim.frontends.viewer.scene.overlays import RefusalMarks, RobotOverlay
from kachaka_isaac_sim.frontends.viewer.scene.places import Places
from kachaka_isaac_sim.frontends.viewer.scene.viewpoint import Viewpoint
from kachaka_isaac_sim.frontends.viewer.selection import Selection
from kachaka_isaac_sim.frontends.viewer.state import Track, capture
from kachaka_isaac_sim.geometry import Pose


class Page:
    def __init__(self, server: viser.ViserServer, selection: Selection) -> None:
        self._server, self._selection = server, selection
        gui, scene, simulation = server.gui, server.scene, selection.simulation
        self._tracks = [Track(robot) for robot in simulation.robots]

        side = gui.add_panel()
        side.dock_left()
        side.set_width(theme.PANEL_WIDTH)
        with side.add_tab("Kachaka", viser.Icon.ROBOT):
            self._status = StatusPanel(gui, selection)
            self._camera = CameraPanel(gui, selection)
            with gui.add_folder("View"):
                self._follow = gui.add_checkbox("Follow robot", False)
                self._names = gui.add_checkbox("Names", True)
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

        add_lighting(scene)
        self._viewpoint = Viewpoint(server)
        self._bodies = Bodies(scene, simulation.config)
        self._places = Places(scene)
        self._overlays = [
            RobotOverlay(scene, number, simulation.config) for number in range(len(self._tracks))
        ]
        self._marks = [RefusalMarks(scene, number) for number in range(len(self._tracks))]
        scene.on_click()(self._send_goal)

    @contextlib.contextmanager
    def tracking(self) -> Iterator[None]:
        for track in self._tracks:
            self._selection.runner.call(track.start)
        try:
            yield
        finally:
            for track in self._tracks:
                self._selection.runner.call(track.stop)

    def refresh(self, tabs: Sequence[viser.ClientHandle]) -> None:
        selection = self._selection
        state = selection.handle.call(lambda: capture(selection.simulation, self._tracks))
        robot = state.robots[selection.handle.index]
        with self._server.atomic():
            self._bodies.show(state)
            self._places.show(state, robot, self._names.value)
            for overlay, marks, each in zip(self._overlays, self._marks, state.robots, strict=True):
                marks.show(each.refusal.hit if each.refusal else None)
                overlay.show(each, state.time, chosen=each is robot)
            self._viewpoint.show(tabs, state.world, robot.pose if self._follow.value else None)
            self._status.show(state, robot)
            self._commands.show(robot)
            self._hardware.show(robot)
            self._simulation.show(state)
        self._camera.refresh()

    def _send_goal(self, click: viser.SceneClickEvent) -> None:
        if point := self._viewpoint.floor_point(click.ray_origin, click.ray_direction):
            here = self._selection.handle.base.localization.belief.value.pose
            self._commands.start(MoveToPose(*point, here.bearing_to(Pose(*point))))
