"""`kachaka-sim serve`: its options."""

import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from kachaka_isaac_sim.cli.parameters import (
    DEFAULT_HOST,
    DEFAULT_PORT,
    ENGINES,
    realtime,
    viewer_port_option,
)
from kachaka_isaac_sim.cli.serve_options import ServeOptions
from kachaka_isaac_sim.cli.world_choice import world_options


@click.command(context_settings={"show_default": True})
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default="auto",
    help="auto: Isaac Sim where it is installed, else MuJoCo.",
)
@click.option("--host", default=DEFAULT_HOST, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="0 takes a free one."
)
@click.option(
    "--realtime",
    type=realtime,
    default="1",
    metavar="FACTOR|max|auto",
    help="The speed of simulated time. auto: flat out while a command moves the robot, else 1.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds all noise.")
@world_options
@click.option("--no-cameras", is_flag=True, help="Run without cameras.")
@click.option("--adaptive-clock", is_flag=True, help="Take longer steps while nothing is near.")
@click.option("--sweep-gate", is_flag=True, help="Refuse moves that would hit something.")
@click.option("--headless", is_flag=True, help="Open no viewer or window.")
@viewer_port_option
@click.option(
    "--log", type=Path, metavar="FILE", help="Write a new log of the run, for kachaka-sim replay."
)
@click.option(
    "--ros/--no-ros", default=None, help="The ROS 2 node.  [default: on where ROS can be imported]"
)
@click.option(
    "--navigator",
    type=click.Choice(["builtin", "nav2"]),
    default="builtin",
    help="nav2: Nav2 drives, and slam_toolbox or AMCL gives the pose and the map.",
)
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="KACHAKA_SIM_DATA",
    show_envvar=True,
    help="Where imported maps are kept.  [default: kachaka-sim in the user's data folder]",
)
def serve(**options: Any) -> None:
    """Start a simulated Kachaka."""
    for stop_signal in (signal.SIGINT, signal.SIGTERM):  # until the simulation takes them over
        signal.signal(stop_signal, lambda *_: sys.exit(0))
    from kachaka_isaac_sim.cli.launch import launch

    launch(ServeOptions(**options))
    # Python would now wait for a download of weights, or a large import, that a client has set off.
    sys.stdout.flush()
    os._exit(0)
