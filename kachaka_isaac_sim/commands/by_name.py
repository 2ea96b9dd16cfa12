"""Commands as users' files name them."""

import dataclasses
import typing
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kachaka_isaac_sim.commands.model import Command, snake_name
from kachaka_isaac_sim.config.schema import ShortcutConfig
from kachaka_isaac_sim.errors import InputError

COMMANDS: dict[str, type[Command]] = {snake_name(kind): kind for kind in typing.get_args(Command)}


def command_named(name: str, arguments: Mapping[str, Any]) -> Command:
    """Raises ValueError. Ids are checked only when it is started, against that day's map."""
    kind = COMMANDS.get(name)
    if kind is None:
        raise ValueError(f"{name!r} is none of {', '.join(COMMANDS)}")
    names = [field.name for field in dataclasses.fields(kind)]
    for key in arguments:
        if key not in names:
            raise ValueError(
                f"unknown argument {key!r}; {name} takes {', '.join(names) or 'no arguments'}"
            )
    try:
        return TypeAdapter(kind).validate_python(arguments)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"arguments.{first['loc'][0]}: {first['msg']}") from None


def shortcut_commands(shortcuts: Sequence[ShortcutConfig]) -> dict[str, Command]:
    """By id."""
    commands = {}
    for index, shortcut in enumerate(shortcuts):
        place = f"the config's shortcuts[{index}]"
        if shortcut.id in commands:
            raise InputError(f"{place}: the id {shortcut.id!r} is used twice")
        try:
            commands[shortcut.id] = command_named(shortcut.command, shortcut.arguments)
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
    return commands
