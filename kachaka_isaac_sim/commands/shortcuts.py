"""The config's shortcuts, as commands."""

import dataclasses
import typing
from collections.abc import Sequence

from pydantic import TypeAdapter, ValidationError

from kachaka_isaac_sim.commands.model import Command, snake_name
from kachaka_isaac_sim.config.schema import ShortcutConfig
from kachaka_isaac_sim.errors import InputError

_KINDS: dict[str, type[Command]] = {snake_name(kind): kind for kind in typing.get_args(Command)}


def shortcut_commands(shortcuts: Sequence[ShortcutConfig]) -> dict[str, Command]:
    """By id. The ids in their arguments are checked when one is started, against that day's map."""
    commands = {}
    for index, shortcut in enumerate(shortcuts):
        place = f"the config's shortcuts[{index}]"
        if shortcut.id in commands:
            raise InputError(f"{place}: the id {shortcut.id!r} is used twice")
        commands[shortcut.id] = _command(shortcut, place)
    return commands


def _command(shortcut: ShortcutConfig, place: str) -> Command:
    kind = _KINDS.get(shortcut.command)
    if kind is None:
        raise InputError(f"{place}: {shortcut.command!r} is none of {', '.join(_KINDS)}")
    names = [field.name for field in dataclasses.fields(kind)]
    for name in shortcut.arguments:
        if name not in names:
            takes = ", ".join(names) or "no arguments"
            raise InputError(
                f"{place}: unknown argument {name!r}; {shortcut.command} takes {takes}"
            )
    try:
        return TypeAdapter(kind).validate_python(shortcut.arguments)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{place}.arguments.{first['loc'][0]}: {first['msg']}") from None
