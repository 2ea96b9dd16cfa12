"""Today's command line and Python API as plain data, in the form of samples/surface.json."""

import inspect

import click

import kachaka_isaac_sim
from kachaka_isaac_sim.cli.main import cli


def command_line(command=cli, words=()):
    """Each command's flags and its arguments in order, by the words that call it."""
    options = [each for each in command.params if isinstance(each, click.Option)]
    found = {
        " ".join(words): {
            "flags": {
                flag: _described(option)
                for option in options
                for flag in (*option.opts, *option.secondary_opts)
            },
            "arguments": [_described(each) for each in command.params if each not in options],
        }
    }
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= command_line(command.get_command(context, name), (*words, name))
    return found


def _described(parameter):
    facts = {"values": 0 if getattr(parameter, "is_flag", False) else parameter.nargs}
    default = parameter.to_info_dict()["default"]
    optional = {
        "required": parameter.required,
        "repeats": parameter.multiple,
        "default": default and str(default),
        "variable": parameter.envvar,
        "choices": list(getattr(parameter.type, "choices", ())),
    }
    return facts | {key: value for key, value in optional.items() if value}


def python_api():
    """Each public class's bases and members, with the parameters of those that are methods."""
    classes = {name: getattr(kachaka_isaac_sim, name) for name in kachaka_isaac_sim.__all__}
    return {
        name: {
            "bases": [base.__name__ for base in kind.__mro__[1:]],
            "members": {} if issubclass(kind, Exception) else _members(kind),
        }
        for name, kind in classes.items()
        if inspect.isclass(kind)
    }


def _members(kind):
    names = [name for name in dir(kind) if not name.startswith("_")]
    if kind is kachaka_isaac_sim.Simulator:  # users are handed their robots, and make none
        names += ["__init__", "__enter__"]
    return {name: _parameters(getattr(kind, name)) for name in names}


def _parameters(member):
    if not callable(member):
        return None
    _, *parameters = inspect.signature(member).parameters.values()
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in parameters
    ]
