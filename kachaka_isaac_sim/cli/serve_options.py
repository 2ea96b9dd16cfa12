"""The options that `serve` and `run` share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from kachaka_isaac_sim.cli.parameters import (
    DEFAULT_HOST,
    ENGINES,
    Decorated,
    all_of,
    realtime,
    viewer_port_option,
)
from kachaka_isaac_sim.cli.world_choice import WorldChoice, world_options


@dataclass(frozen=True)
class ServeOptions(WorldChoice):
    engine: str
    host: str
    port: int
    realtime: str
    seed: int
    no_cameras: bool
    adaptive_clock: bool
    sweep_gate: bool
    log: Path | None
    headless: bool
    viewer_port: int
    ros: bool | None
    navigator: str
    data_dir: Path | None


def serve_options(port: int, pace: str) -> Callable[[Decorated], Decorated]:
    """With these defaults for `--port` and `--realtime`."""
    options: list[Callable[[Decorated], Decorated]] = [
        click.option(
            "--engine",
            type=click.Choice(ENGINES),
            default="auto",
            help="auto: Isaac Sim where it is installed, else MuJoCo.",
        ),
        click.option("--host", default=DEFAULT_HOST, help="The address to listen on."),
        click.option(
            "--port", type=click.IntRange(0, 65535), default=port, help="0 takes a free one."
        ),
        click.option(
            "--realtime",
            type=realtime,
            default=pace,
            metavar="FACTOR|max|auto",
            help="The speed of simulated time. auto: flat out while a command moves a robot.",
        ),
        click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds all noise."),
        world_options,
        click.option("--no-cameras", is_flag=True, help="Run without cameras."),
        click.option(
            "--adaptive-clock", is_flag=True, help="Take longer steps while nothing is near."
        ),
        click.option("--sweep-gate", is_flag=True, help="Refuse moves that would hit something."),
        click.option("--headless", is_flag=True, help="Open no viewer or window."),
        viewer_port_option,
        click.option(
            "--log",
            type=Path,
            metavar="FILE",
            help="Write a new log of the run, for kachaka-sim replay.",
        ),
        click.option(
            "--ros/--no-ros",
            default=None,
            help="The ROS 2 node.  [default: on where ROS can be imported]",
        ),
        click.option(
            "--navigator",
            type=click.Choice(["builtin", "nav2"]),
            default="builtin",
            help="nav2: Nav2 drives, and slam_toolbox or AMCL gives the pose and the map.",
        ),
        click.option(
            "--data-dir",
            type=click.Path(file_okay=False, path_type=Path),
            envvar="KACHAKA_SIM_DATA",
            show_envvar=True,
            help="Where imported maps are kept.  [default: kachaka-sim in the user's data folder]",
        ),
    ]

    return all_of(options)
