"""What a live run and a replay both show: the scene and the robot's panel. All tabs share it."""

import contextlib
from collections.abc import Sequence

import viser

from kachaka_isaac_sim.frontends.viewer.panel.camera import CameraPanel
from kachaka_isaac_sim.frontends.viewer.panel.cell import CellPanel
from kachaka_isaac_sim.frontends.viewer.panel.status import StatusPanel
from kachaka_isaac_sim.frontends.viewer.panel.widgets import Chooser
from kachaka_isaac_sim.frontends.viewer.scene.bodies import Bodies
from kachaka_isaac_sim.frontends.viewer.scene.labels import Labels, labels_of
from kachaka_isaac_sim.frontends.viewer.scene.nodes import add_lighting
from kachaka_isaac_sim.frontends.viewer.scene.overlays import RefusalMarks, RobotOverlay
from kachaka_isaac_sim.frontends.viewer.scene.parcel_labels import ParcelLabels
from kachaka_isaac_sim.frontends.viewer.scene.places import Places
from kachaka_isaac_sim.frontends.viewer.scene.viewpoint import Viewpoint
from kachaka_isaac_sim.frontends.viewer.selection import Selection
from kachaka_isaac_sim.frontends.viewer.state import (
    RobotState,
    SceneState,
    Track,
    capture,
    on_level,
)
from kachaka_isaac_sim.sim.runner import Runner

_WITH_THE_ROBOT = "The robot's"


class Page:
    def __init__(self, server: viser.ViserServer, runner: Runner, tracks: Sequence[Track]) -> None:
        """The robot's panel goes into whatever container of viser's is open."""
        self._server, self._tracks = server, tracks
        self._selection = selection = Selection(runner)
        gui, scene, simulation = server.gui, server.scene, runner.simulation

        self._status = StatusPanel(gui, selection)
        self._camera = CameraPanel(gui, selection)
        self._cell = CellPanel(gui)
        with gui.add_folder("View"):
            self._level = Chooser(gui, "Level")
            self._follow = gui.add_checkbox("Follow robot", False)
            self._names = gui.add_checkbox("Names", True)

        add_lighting(scene)
        self._viewpoint = Viewpoint(server)
        self._bodies = Bodies(scene, simulation.config)
        self._places, self._parcel_labels = Places(scene), ParcelLabels(scene)
        self._labels = Labels()
        self._shown: SceneState | None = None  # of the level in view
        numbers = range(len(simulation.robots))
        self._overlays = [RobotOverlay(scene, number, simulation.config) for number in numbers]
        self._marks = [RefusalMarks(scene, number) for number in numbers]

    def tracking(self) -> contextlib.AbstractContextManager[None]:
        """It is entered for as long as a tab is open."""
        return contextlib.nullcontext()

    def refresh(self, tabs: Sequence[viser.ClientHandle]) -> None:
        self._show(tabs, self._selection.handle.call(self._capture))
        self._camera.refresh()

    def _capture(self) -> SceneState:
        return capture(self._selection.simulation, self._tracks)

    def _show(self, tabs: Sequence[viser.ClientHandle], state: SceneState) -> None:
        robot = state.robots[self._selection.index]
        levels = {level.id: level for level in state.world.levels}
        level = levels.get(self._level.chosen_id) or levels[robot.level]
        shown, is_here = on_level(state, level), robot.level == level.id
        self._shown = shown
        with self._server.atomic():
            self._level.offer({_WITH_THE_ROBOT: ""} | dict.fromkeys(levels, ""))
            self._level.dropdown.visible = len(levels) > 1
            self._bodies.show(shown)
            self._places.show(shown, robot)
            chosen, named = self._selection.body, self._names.value
            self._labels.show(tabs, labels_of(shown, robot, state.world, chosen, named))
            for overlay, marks, each in zip(self._overlays, self._marks, shown.robots, strict=True):
                marks.show(each.refusal.hit if each.refusal else None)
                overlay.show(each, state.time, chosen=is_here and each.name == robot.name)
            self._parcel_labels.show(shown, self._names.value)
            close_up = (
                level.cell.machine_area() if level.cell and self._cell.close_up.value else None
            )
            follow = robot.pose if self._follow.value else None
            self._viewpoint.show(tabs, shown.world, follow, close_up)
            self._show_panels(tabs, state, robot)

    def _show_panels(
        self, tabs: Sequence[viser.ClientHandle], state: SceneState, robot: RobotState
    ) -> None:
        self._status.show(state, robot)
        self._cell.show(state.cell)
