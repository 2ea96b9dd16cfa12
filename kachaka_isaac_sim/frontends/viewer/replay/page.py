"""The page of a replay: a bar to move through the run, and nothing that would change it."""

from collections.abc import Sequence

import viser

from kachaka_isaac_sim.frontends.viewer.page import Page
from kachaka_isaac_sim.frontends.viewer.replay.bar import ReplayBar
from kachaka_isaac_sim.frontends.viewer.state import SceneState, Track
from kachaka_isaac_sim.sim.replay import Replay


class ReplayPage(Page):
    """During a seek, it goes on showing the moment that the seek began from."""

    def __init__(
        self, server: viser.ViserServer, replay: Replay, tracks: Sequence[Track], file: str
    ) -> None:
        server.gui.main_panel.dock_left()
        super().__init__(server, replay, tracks)
        self._replay, self._bar = replay, ReplayBar(server, replay, file)
        self._state: SceneState | None = None

    def refresh(self, tabs: Sequence[viser.ClientHandle]) -> None:
        self._bar.show(tabs)
        if self._state and self._is_seeking:
            self._show(tabs, self._state)
        else:
            super().refresh(tabs)

    @property
    def _is_seeking(self) -> bool:
        return self._replay.position.target is not None

    def _capture(self) -> SceneState:
        if not (self._state and self._is_seeking):  # one may have begun since `refresh` looked
            self._state = super()._capture()
        return self._state
