"""Serves the page on loopback, and keeps it up to date for as long as a tab watches."""

import contextlib
import logging
import socket
import threading
from collections.abc import Iterator

import rich
import viser

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.viewer.selection import Selection
from kachaka_isaac_sim.frontends.viewer.tabs import OpenTabs
from kachaka_isaac_sim.frontends.viewer.theme import apply_theme
from kachaka_isaac_sim.sim.runner import Pace, Runner, StoppedError

_log = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_PORTS_TRIED = 100
_LAST_PORT = 65535
_REFRESH = 1 / 30  # s
_LAST_REFRESH = 3.0  # s at most, as one never ends if the simulation has crashed
_GOODBYE = 0.3  # s given to tabs to close, which a frozen one never does


class _LocalServer(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """viser would open a public tunnel for any tab that asks, with or without its button."""


@contextlib.contextmanager
def viewing(runner: Runner, port: int, on_first_tab: Pace | None = None) -> Iterator[str]:
    """Yields the page's address, which is on the first free port from `port`. 0 takes any.

    The runner takes the pace `on_first_tab`, if there is one, when the page is first opened.
    """
    rich.get_console().quiet = True  # viser prints through it, to standard output
    server = _LocalServer(_LOOPBACK, _free_port(port), "Controls", verbose=False)
    apply_theme(server)
    closed, open_tabs = threading.Event(), OpenTabs(server)
    presenter = threading.Thread(
        target=_present,
        args=(server, runner, open_tabs, closed, on_first_tab),
        name="viewer",
        daemon=True,
    )
    presenter.start()
    try:
        yield f"http://{_LOOPBACK}:{server.get_port()}"
    finally:
        closed.set()
        open_tabs.wake()
        presenter.join(_LAST_REFRESH)  # or it would write to connections that have closed
        stopper = threading.Thread(target=server.stop, daemon=True)
        stopper.start()
        stopper.join(_GOODBYE)


def _free_port(first: int) -> int:
    """viser's own search hangs when it runs out of ports."""
    last = min(first + _PORTS_TRIED - 1, _LAST_PORT)
    for port in range(first, last + 1):
        with contextlib.suppress(OSError), socket.create_server((_LOOPBACK, port)):
            return port
    raise InputError(f"--viewer-port: no port from {first} to {last} is free; 0 takes any free one")


def _present(
    server: viser.ViserServer,
    runner: Runner,
    open_tabs: OpenTabs,
    closed: threading.Event,
    pace: Pace | None,
) -> None:
    try:
        open_tabs.await_tab()
        if closed.is_set():
            return
        from kachaka_isaac_sim.frontends.viewer.page import Page

        runner.pace = pace or runner.pace
        page = Page(server, Selection(runner))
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
