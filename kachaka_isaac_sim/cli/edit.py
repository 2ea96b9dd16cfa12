"""`kachaka-sim edit`."""

import signal
import threading
from pathlib import Path

import click

from kachaka_isaac_sim.cli.parameters import viewer_port_option


@click.command(context_settings={"show_default": True})
@click.argument("layout", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--plan",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="PICTURE",
    help="A floor plan to draw over. The page asks for its scale, and finds its walls.",
)
@click.option(
    "--config", type=Path, metavar="FILE", help="Changes to robot.yaml, for the check of the ways."
)
@viewer_port_option
def edit(layout: Path, plan: Path | None, config: Path | None, viewer_port: int) -> None:
    """Draw a layout in the browser. If there is no such file yet, saving makes it."""
    from kachaka_isaac_sim.config.loading import load_config
    from kachaka_isaac_sim.frontends.editor.server import editing

    stopped = threading.Event()
    with editing(layout, plan, load_config(config), viewer_port) as address:
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, lambda *_: stopped.set())
        click.echo(f"editor at {address}")
        stopped.wait()
