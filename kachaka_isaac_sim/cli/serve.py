"""`kachaka-sim serve`: its options."""

import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from kachaka_isaac_sim.cli.parameters import DEFAULT_HOST, DEFAULT_PORT, number, realtime, size
from kachaka_isaac_sim.cli.serve_options import ServeOptions

_POSE: dict[str, Any] = {"type": (number,) * 3, "multiple": True, "metavar": "X Y YAW"}


@click.command(context_settings={"show_default": True})
@click.option(
    "--engine",
    type=click.Choice(["auto", "mujoco", "physx", "isaac"]),
    default="auto",
    help="The physics engine.",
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
@click.option("--world", type=click.Choice(["room"]), default="room", help="The site.")
@click.option("--x", type=number, default=0.0, help="The spawn pose's x (m).")
@click.option("--y", type=number, default=0.0, help="The spawn pose's y (m).")
@click.option("--yaw", type=number, default=0.0, help="The spawn pose's heading (rad).")
@click.option(
    "--drop",
    type=(number, number, size, size),
    multiple=True,
    metavar="X Y SX SY",
    help="Cut a hole of SX × SY m into the floor. Repeatable.",
)
@click.option("--shelf", **_POSE, help="A shelf, in place of the world's own. Repeatable.")
@click.option("--person", **_POSE, help="A person, in place of the world's own. Repeatable.")
@click.option("--no-people", is_flag=True, help="Remove the world's people.")
@click.option("--no-cameras", is_flag=True, help="Run without cameras.")
@click.option(
    "--dome-light",
    type=number,
    metavar="LEVEL",
    help="The room's light: 0 is dark, 1 is normal, 10 is the most.",
)
@click.option("--headless", is_flag=True, expose_value=False, help="Open no viewer or window.")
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
@click.option(
    "--profile",
    type=click.Choice(["spec", "measured"]),
    default="spec",
    help="measured: with the quirks that are known of real robots.",
)
@click.option(
    "--config", type=Path, metavar="FILE", help="YAML with the keys of robot.yaml to change."
)
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change one key. Repeatable."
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
