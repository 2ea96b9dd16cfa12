"""Commands as users' files name them."""

import dataclasses
import typing
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kachaka_isaac_sim.config.schema import ShortcutConfig
from kachaka_isaac_sim.config.values import require
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.firmware.commands.model import COMMANDS, Command
from kachaka_isaac_sim.scene.site import LocationType, Site

T = typing.TypeVar("T")


def command_named(name: str, arguments: Mapping[str, Any], values: Sequence[Any] = ()) -> Command:
    """Raises ValueError. Ids are checked only when it is started, against that day's map."""
    return built_from(COMMANDS, name, arguments, values)


def built_from(
    kinds: Mapping[str, type[T]], name: str, arguments: Mapping[str, Any], values: Sequence[Any]
) -> T:
    """One of some dataclasses, from its first `values` in order and other `arguments` by name."""
    kind: Any = kinds.get(name)
    if kind is None:
        raise ValueError(f"{name[:40]!r} is none of {', '.join(kinds)}")
    types = {field.name: field.type for field in dataclasses.fields(kind)}
    takes = f"{name} takes {', '.join(types) or 'no arguments'}"
    require(len(values) <= len(types), takes)
    given = dict(zip(types, values, strict=False))
    for key in arguments:
        require(key in types, f"unknown argument {key!r}; {takes}")
        require(key not in given, f"{key} is given twice")
    given |= arguments
    for key, value in given.items():
        require(not (isinstance(value, bool) and types[key] is float), f"{key} should be a number")
        given[key] = str(value) if types[key] is str and type(value) is int else value
    try:
        return TypeAdapter[T](kind).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"arguments.{first['loc'][0]}: {first['msg']}") from None


def with_first_ids(command: Command, site: Site) -> Command:
    """The site's first shelf and first place stand in for those that it lacks."""
    places = [each for each in site.locations if each.type is LocationType.PLAIN]
    changes: dict[str, Any] = {}
    for field in dataclasses.fields(command):
        is_shelf, given = field.name.endswith("shelf_id"), getattr(command, field.name)
        known, firsts = (site.shelves, site.shelves) if is_shelf else (site.locations, places)
        if field.name.endswith("_id") and given and firsts and all(x.id != given for x in known):
            changes[field.name] = firsts[0].id
    return dataclasses.replace(command, **changes)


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
