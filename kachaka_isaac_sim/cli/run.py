"""`kachaka-sim run`: its options."""

import contextlib
import datetime
import math
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from kachaka_isaac_sim.cli.parameters import CANNOT_START
from kachaka_isaac_sim.cli.serve import exit_now
from kachaka_isaac_sim.cli.serve_options import ServeOptions, serve_options
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.testing.lockstep.start import parse_start


def _start(text: str) -> datetime.datetime:
    try:
        return parse_start(text)
    except ValueError as error:
        raise click.BadParameter(f"{text!r} {error}") from None


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise click.BadParameter(f"{text!r} is not a number of seconds above 0")


@click.command(context_settings={"show_default": True, "allow_interspersed_args": False})
@serve_options(port=0, pace="max")
@click.option(
    "--start",
    type=_start,
    metavar="TIME",
    help="The date and time at the start, as 06:30 or 2027-04-01T06:30.  [default: now]",
)
@click.option("--time-limit", type=_seconds, metavar="SECONDS", help="Of simulated time.")
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
def run(
    command: tuple[str, ...],
    start: datetime.datetime | None,
    time_limit: float | None,
    **options: Any,
) -> None:
    """Run an application against a new simulator, on simulated time.

    It ends with the application's exit status. {address} in the command is the robot's address.
    """
    if not shutil.which(command[0]):
        exists = Path(command[0]).is_file()
        hint = "it is not executable; put python before it" if exists else "check its name and PATH"
        click.echo(f"kachaka-sim: cannot start {command[0]!r}: {hint}", err=True)
        sys.exit(CANNOT_START)
    if options["navigator"] == "nav2":
        raise InputError("Nav2 runs on the wall clock; use kachaka-sim serve --navigator nav2")
    from kachaka_isaac_sim.cli.supervisor import run_application

    own_variables = click.get_current_context().obj or ()
    exit_now(run_application(command, ServeOptions(**options), start, time_limit, own_variables))
