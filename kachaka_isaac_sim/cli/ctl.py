"""`kachaka-sim ctl`: a verb for each public control."""

import contextlib
import json
import re
import sys
from collections.abc import Sequence
from inspect import Parameter
from typing import TYPE_CHECKING, Any, get_args

import click

from kachaka_isaac_sim.cli.parameters import DEFAULT_HOST, DEFAULT_PORT, address
from kachaka_isaac_sim.errors import InputError

if TYPE_CHECKING:
    from kachaka_isaac_sim.control import Control

_UNITS = (
    "A value follows the one before it, or is written as KEY=VALUE. A list has commas and no"
    " spaces. Lengths are in metres."
)
_LIST_HINT = "; join its values with commas and no spaces, as in {}=1,2,3"


class _Verbs(click.Group):
    """The registry imports the whole simulator, which `state` and other commands need not pay."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._register()
        return super().list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            self._register()
        return super().get_command(ctx, cmd_name.replace("_", "-"))

    def _register(self) -> None:
        from kachaka_isaac_sim.sim.registry import public_controls

        for name, control in public_controls().items():
            self.commands.setdefault(name.replace("_", "-"), _verb(name, control))


@click.group(cls=_Verbs)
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


@ctl.command()
def state() -> None:
    """Print the ground truth as one JSON object."""
    click.echo(json.dumps(_call("state", {})))


def _call(name: str, arguments: dict[str, Any]) -> Any:
    from kachaka_isaac_sim.frontends.grpc.control_client import call_control, method_of

    return call_control(click.get_current_context().obj, method_of(name), **arguments)


def _verb(name: str, control: "Control[..., Any]") -> click.Command:
    """An argument that is off unless it is given is also a flag."""
    parameters = control.signature.parameters.values()
    flags = [each.name for each in parameters if each.default is False]
    usage = " ".join(_usage(each) for each in parameters)

    def run(words: tuple[str, ...] = (), **switches: bool) -> None:
        values, named = _parsed(control, words)
        try:
            request = control.checked(values, {key: True for key in flags if switches[key]} | named)
        except InputError as error:
            problem = str(error).replace(control.name, name, 1)
            if listed := re.search(r"(\w+): should be a list", problem):
                problem += _LIST_HINT.format(listed[1])
            raise InputError(problem) from None
        answer = _call(control.name, control.to_json(request))
        if control.name == "check":
            click.echo(json.dumps({"clear": answer is None, **(answer or {})}))
            sys.exit(int(answer is not None))
        if control.signature.return_annotation is not None:
            click.echo(json.dumps(answer))

    options: list[click.Parameter] = [
        click.Option([f"--{flag.replace('_', '-')}"], is_flag=True) for flag in flags
    ]
    return click.Command(
        name.replace("_", "-"),
        {"ignore_unknown_options": True},  # so that -1.5 is no option
        run,
        [*options, *[click.Argument(["words"], nargs=-1, metavar=usage)] * bool(usage)],
        help=control.help,
        epilog=_UNITS if usage else None,
        hidden=bool(control.alias) and name != control.alias,
    )


def _usage(parameter: Parameter) -> str:
    if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
        return "[VALUE]..." if parameter.kind is Parameter.VAR_POSITIONAL else "[KEY=VALUE]..."
    if parameter.default is Parameter.empty:
        words = _switch_words(parameter)
        return f"{{{'|'.join(words)}}}" if words else parameter.name.upper()
    if parameter.default in (None, ""):
        return f"[{parameter.name.upper()}]"
    return f"[{parameter.name}={json.dumps(parameter.default, separators=(',', ':'))}]"


def _switch_words(parameter: Parameter) -> tuple[str, ...]:
    """Nothing if it is no switch."""
    if bool not in (parameter.annotation, *get_args(parameter.annotation)[:1]):
        return ()
    return ("open", "close") if parameter.name == "open" else ("on", "off")


def _parsed(control: "Control[..., Any]", words: Sequence[str]) -> tuple[list[Any], dict[str, Any]]:
    """The plain values, and those written as KEY=VALUE."""
    from kachaka_isaac_sim.config.yaml_file import parse_yaml

    parameters = control.signature.parameters
    variadic = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    fixed = [each.name for each in parameters.values() if each.kind not in variadic]
    kinds = {each.kind for each in parameters.values()}

    def value(key: str, text: str) -> Any:
        """As it stands if the argument takes that, so that the name 007 stays text."""
        if key in fixed and parameters[key].annotation is not Any:
            with contextlib.suppress(InputError):
                return control.validated(key, text)
            if accepted := _switch_words(parameters[key]):
                raise click.UsageError(f"{text[:40]!r} should be {' or '.join(accepted)}")
            if "," in text and not text.startswith(("[", "{")):
                text = f"[{text}]"
        return parse_yaml(text, key or text)

    values: list[Any] = []
    named: dict[str, Any] = {}
    for word in words:
        key, equals, text = word.partition("=")
        slot = fixed[len(values)] if len(values) < len(fixed) else ""
        is_a_name = bool(slot) and not values and key not in fixed  # one may well hold a "="
        if re.match("--[a-z]", word):
            raise click.UsageError(f"there is no option {key}; write {key[2:]}=VALUE")
        if equals and not is_a_name:
            is_own = key in fixed and parameters[key].kind is not Parameter.POSITIONAL_ONLY
            named[key] = value(key, text) if is_own else parse_yaml(text, key)
        elif not slot and Parameter.VAR_KEYWORD in kinds and Parameter.VAR_POSITIONAL not in kinds:
            raise click.UsageError(f"write {word!r} as KEY=VALUE, such as seconds=5")
        else:
            values.append(value(slot, word))
    return values, named
