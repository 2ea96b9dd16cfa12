"""`kachaka-sim ctl`: the controls that a real robot does not have."""

import json
import sys
from typing import Any

import click

from kachaka_isaac_sim.cli.parameters import DEFAULT_HOST, DEFAULT_PORT, address, number

_NEGATIVE_NUMBERS = {"ignore_unknown_options": True}  # so that -1.5 is no option


@click.group()
@click.option(
    "--target",
    type=address,
    default=f"{DEFAULT_HOST}:{DEFAULT_PORT}",
    metavar="HOST:PORT",
    show_default=True,
)
@click.pass_context
def ctl(context: click.Context, target: str) -> None:
    """Look at or change a running simulator."""
    context.obj = target


def _call(method: str, **arguments: object) -> Any:
    from kachaka_isaac_sim.frontends.grpc.control_client import call_control

    return call_control(click.get_current_context().obj, method, **arguments)


def _parsed(words: tuple[str, ...]) -> tuple[list[Any], dict[str, Any]]:
    """The plain values, and those written as KEY=VALUE."""
    from kachaka_isaac_sim.config.yaml_file import parse_yaml

    pairs = [word.split("=", 1) for word in words if "=" in word]
    values = [parse_yaml(word, word) for word in words if "=" not in word]
    return values, {key: parse_yaml(text, key) for key, text in pairs}


@ctl.command()
def state() -> None:
    """Print the ground truth as one JSON object."""
    click.echo(json.dumps(_call("State")))


@ctl.command()
@click.option("--clear-map", is_flag=True, help="Also start the odometry again at zero.")
def reset(clear_map: bool) -> None:
    """Put everything back to the start."""
    _call("Reset", clear_map=clear_map)


@ctl.command()
def power_button() -> None:
    """Press the power button, which ends a pause."""
    _call("PowerButton")


@ctl.command()
@click.argument("switch", type=click.Choice(["on", "off"]))
def front_stop(switch: str) -> None:
    """Switch the front obstacle stop."""
    _call("FrontStop", enabled=switch == "on")


@ctl.command()
@click.argument("name")
@click.argument("action", type=click.Choice(["open", "close"]))
def door(name: str, action: str) -> None:
    """Open or close a door of the layout."""
    _call("Door", door=name, open=action == "open")


@ctl.command()
@click.argument("name")
@click.argument("settings", metavar="[KEY=VALUE]...", nargs=-1)
def fault(name: str, settings: tuple[str, ...]) -> None:
    """Make something go wrong: now, at=SECONDS or on=EVENT. A wrong name lists the right ones."""
    values, named = _parsed(settings)
    if values:
        raise click.BadParameter(f"write {values[0]!r} as KEY=VALUE, such as seconds=5")
    _call("Fault", name=name, settings=named)


@ctl.command(context_settings=_NEGATIVE_NUMBERS)
@click.argument("command")
@click.argument("arguments", metavar="[VALUE|KEY=VALUE]...", nargs=-1)
def check(command: str, arguments: tuple[str, ...]) -> None:
    """Say what a command, or a velocity, would hit. Nothing moves. The status is 1 for a hit."""
    values, named = _parsed(arguments)
    report = _call("Check", name=command, values=values, arguments=named)
    click.echo(json.dumps({"clear": report is None, **(report or {})}))
    sys.exit(int(report is not None))


@ctl.command()
@click.argument("name", default="")
def clear_faults(name: str) -> None:
    """End the faults of that name, or all, and forget those that are still to come."""
    _call("ClearFaults", name=name)


@ctl.command(context_settings=_NEGATIVE_NUMBERS)
@click.argument("x", type=number)
@click.argument("y", type=number)
@click.argument("yaw", type=number)
def teleport(x: float, y: float, yaw: float) -> None:
    """Put the robot, with its shelf, at X Y (m) and YAW (rad)."""
    _call("Teleport", pose=[x, y, yaw])
