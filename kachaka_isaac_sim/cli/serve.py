"""`kachaka-sim serve`."""

import os
import signal
import sys
from typing import Any, NoReturn

import click

from kachaka_isaac_sim.cli.parameters import (
    DEFAULT_PORT,
)
from kachaka_isaac_sim.cli.serve_options import ServeOptions, serve_options


@click.command(context_settings={"show_default": True})
@serve_options(DEFAULT_PORT, pace="1")
def serve(**options: Any) -> None:
    """Start a simulated Kachaka."""
    for stop_signal in (signal.SIGINT, signal.SIGTERM):  # until the simulation takes them over
        signal.signal(stop_signal, lambda *_: sys.exit(0))
    from kachaka_isaac_sim.cli.launch import serve_until_signal

    exit_now(serve_until_signal(ServeOptions(**options)))


def exit_now(status: int) -> NoReturn:
    """Python would wait for a download of weights, or a large import, that a client set off."""
    from kachaka_isaac_sim.physics.isaac.kit_app import close_kit

    close_kit()
    sys.stdout.flush()
    os._exit(status)
