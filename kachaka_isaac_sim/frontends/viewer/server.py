"""Serves the page on loopback, and keeps it up to date for as long as a tab watches."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import rich
import viser

from kachaka_isaac_sim.frontends.loopback import LOOPBACK
from kachaka_isaac_sim.frontends.viewer.browser import page_head
from kachaka_isaac_sim.frontends.viewer.local_server import LocalServer
from kachaka_isaac_sim.frontends.viewer.state import replay_tracks
from kachaka_isaac_sim.frontends.viewer.tabs import OpenTabs
from kachaka_isaac_sim.frontends.viewer.theme import apply_theme
from kachaka_isaac_sim.sim.replay import Replay
from kachaka_isaac_sim.sim.runner import Runner, StoppedError

if TYPE_CHECKING:
    from kachaka_isaac_sim.frontends.viewer.page import Page

    _Builder = Callable[[viser.ViserServer], Page]

_log = logging.getLogger(__name__)

_REFRESH = 1 / 30  # s
_LAST_REFRESH = 3.0  # s at most, as one never ends if the simulation has crashed
_GOODBYE = 0.3  # s given to tabs to close, which a frozen one never does


def viewing(runner: Runner, port: int) -> AbstractContextManager[str]:
    """Yields the page's address, which is on the first free port from `port`. 0 takes any."""

    def build(server: viser.ViserServer) -> "Page":
        from kachaka_isaac_sim.frontends.viewer.live_page import LivePage

        return LivePage(server, runner)

    return _serving(port, True, build)


def viewing_replay(
    replay: Replay, file: str, port: int, play_when_opened: bool
) -> AbstractContextManager[str]:
    """As `viewing`. Call it before the replay runs, so that the trails begin with the run."""
    tracks = replay_tracks(replay)

    def build(server: viser.ViserServer) -> "Page":
        from kachaka_isaac_sim.frontends.viewer.replay.page import ReplayPage

        page = ReplayPage(server, replay, tracks, file)
        if play_when_opened:
            replay.call(replay.play)
        return page

    return _serving(port, False, build)


@contextlib.contextmanager
def _serving(port: int, is_live: bool, build: "_Builder") -> Iterator[str]:
    """The page is imported and built only when the first tab opens."""
    rich.get_console().quiet = True  # viser prints through it, to standard output
    server = LocalServer(port, "Controls" if is_live else "Replay", page_head(is_live))
    apply_theme(server)
    closed, open_tabs = threading.Event(), OpenTabs(server)
    presenter = threading.Thread(
        target=_present,
        args=(server, build, open_tabs, closed),
        name="viewer",
        daemon=True,
    )
    presenter.start()
    try:
        yield f"http://{LOOPBACK}:{server.get_port()}"
    finally:
        closed.set()
        open_tabs.wake()
        presenter.join(_LAST_REFRESH)  # or it would write to connections that have closed
        stopper = threading.Thread(target=server.stop, daemon=True)
        stopper.start()
        stopper.join(_GOODBYE)


def _present(
    server: viser.ViserServer, build: "_Builder", open_tabs: OpenTabs, closed: threading.Event
) -> None:
    try:
        open_tabs.await_tab()
        if closed.is_set():
            return
        page = build(server)
        while not closed.is_set():
            with page.tracking():
                while open_tabs.tabs and not closed.wait(_REFRESH):
                    if watching := open_tabs.responsive():
                        page.refresh(watching)
            open_tabs.await_tab()
    except StoppedError:
        pass
    except Exception:
        _log.exception("the viewer failed; the simulation goes on without it")
