"""The options that say what is simulated, which `serve` and `export-usd` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from kachaka_isaac_sim.cli.parameters import Decorated, all_of, number, size
from kachaka_isaac_sim.config.profiles import PROFILES


@dataclass(frozen=True)
class WorldChoice:
    world: str
    x: float | None
    y: float | None
    yaw: float | None
    drop: tuple[tuple[float, float, float, float], ...]
    shelf: tuple[tuple[float, float, float], ...]
    person: tuple[tuple[float, float, float], ...]
    no_people: bool
    robots: int | None
    dome_light: float | None
    profile: str
    config: Path | None
    settings: tuple[str, ...]


_POSE: dict[str, Any] = {"type": (number,) * 3, "multiple": True, "metavar": "X Y YAW"}
_OPTIONS = (
    click.option(
        "--world",
        default="room",
        metavar="NAME|FILE|DIR",
        help=(
            "room, home, office, warehouse, two_floors or sorting_cell;"
            " a layout, ROS map or USD file;"
            " a snapshot; or one of Isaac Sim's scenes, such as isaac:hospital."
        ),
    ),
    click.option("--x", type=number, help="The spawn pose's x (m).  [default: the world's own]"),
    click.option("--y", type=number, help="The spawn pose's y (m)."),
    click.option("--yaw", type=number, help="The spawn pose's heading (rad)."),
    click.option(
        "--drop",
        type=(number, number, size, size),
        multiple=True,
        metavar="X Y SX SY",
        help="Cut a hole of SX × SY m into the floor. Repeatable.",
    ),
    click.option("--shelf", **_POSE, help="A shelf, in place of the world's own. Repeatable."),
    click.option("--person", **_POSE, help="A person, in place of the world's own. Repeatable."),
    click.option(
        "--robots", type=click.IntRange(1, 200), help="How many robots.  [default: the world's own]"
    ),
    click.option("--no-people", is_flag=True, help="Remove the world's people."),
    click.option(
        "--dome-light",
        type=number,
        metavar="LEVEL",
        help="The room's light: 0 is dark, 1 is normal, 10 is the most.",
    ),
    click.option(
        "--profile",
        type=click.Choice(PROFILES),
        default="spec",
        help="measured: with the quirks that are known of real robots. field: and as imprecise.",
    ),
    click.option(
        "--config", type=Path, metavar="FILE", help="YAML with the keys of robot.yaml to change."
    ),
    click.option(
        "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change one key. Repeatable."
    ),
)


def world_options(command: Decorated) -> Decorated:
    return all_of(_OPTIONS)(command)
