"""Knows which tabs are open, and which of them are alive enough to be worth drawing for."""

import threading
import time

import viser

from kachaka_isaac_sim.frontends.viewer.scene.viewpoint import FIELD_OF_VIEW

_PING_PERIOD = 0.5  # s
_PATIENCE = 3.0  # s without an answer, after which a tab counts as frozen
_NUDGE = 2e-5  # rad, far less than a pixel


class OpenTabs:
    def __init__(self, server: viser.ViserServer) -> None:
        self._server = server
        self._heard: dict[int, float] = {}
        self._stirred = threading.Event()
        self._woken = False
        self._ping_due = 0.0
        server.on_client_connect(self._greet)
        server.on_client_disconnect(self._forget)

    @property
    def tabs(self) -> list[viser.ClientHandle]:
        return list(self._server.get_clients().values())

    def await_tab(self) -> None:
        """Sleeps until a tab is open, or until `wake`."""
        while not self.tabs and not self._woken:
            self._stirred.wait()
            self._stirred.clear()

    def wake(self) -> None:
        self._woken = True
        self._stirred.set()

    def responsive(self) -> list[viser.ClientHandle]:
        """The tabs that have answered lately.

        A frozen page keeps its socket open, and viser has no ping that reaches the page's own
        thread. But a page reports each change to its field of view, so we nudge that.
        """
        now, tabs = time.monotonic(), self.tabs
        if now >= self._ping_due:
            self._ping_due = now + _PING_PERIOD
            for tab in tabs:
                tab.camera.fov = FIELD_OF_VIEW + (
                    -_NUDGE if tab.camera.fov > FIELD_OF_VIEW else _NUDGE
                )
        return [tab for tab in tabs if now - self._heard.get(tab.client_id, now) < _PATIENCE]

    async def _greet(self, tab: viser.ClientHandle) -> None:
        async def hear(_: viser.CameraHandle) -> None:
            self._heard[tab.client_id] = time.monotonic()

        tab.camera.on_update(hear)
        await hear(tab.camera)
        self._stirred.set()

    async def _forget(self, tab: viser.ClientHandle) -> None:
        self._heard.pop(tab.client_id, None)
