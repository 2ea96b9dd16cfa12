"""Kinds of command-line value."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

Decorated = TypeVar("Decorated", bound=Callable[..., None])

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 26400
ENGINES = ("auto", "mujoco", "physx", "isaac")
CANNOT_START = 127  # the exit status that a shell gives
_LARGEST = 10_000.0


def all_of(options: Sequence[Callable[[Any], Any]]) -> Callable[[Decorated], Decorated]:
    """One decorator for several of click's, in their order."""

    def decorate(command: Decorated) -> Decorated:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def number(text: str | float) -> float:
    """A click type that, unlike `float`, refuses NaN and infinity."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) <= _LARGEST:
        raise click.BadParameter(f"{text!r} is not a number from {-_LARGEST:g} to {_LARGEST:g}")
    return value


def size(text: str) -> float:
    if (value := number(text)) <= 0:
        raise click.BadParameter(f"the size {text} must be above 0")
    return value


def realtime(text: str) -> str:
    try:
        valid = text in ("max", "auto") or 0 < float(text) < math.inf
    except ValueError:
        valid = False
    if not valid:
        raise click.BadParameter(f"{text!r} is not a factor above 0, 'max' or 'auto'")
    return text


def address(text: str) -> str:
    host, _, port = text.rpartition(":")
    if not host or not port.isdecimal():
        raise click.BadParameter(f"{text!r} is not HOST:PORT")
    return text


viewer_port_option = click.option(
    "--viewer-port",
    type=click.IntRange(0, 65535),
    default=8080,
    help="The viewer takes this port of 127.0.0.1, or the next free one. 0 takes any.",
)
