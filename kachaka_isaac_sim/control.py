"""Controls: the inputs that change a run. Each is one typed function, registered by a decorator.

Its signature gives the Python method, the `ctl` verb, the scenario step and the log entry, and its
docstring gives the help. Calling a control does not run it: it makes the `Request` that a front
end posts. When it runs, it either succeeds or raises RobotError and changes nothing.
"""

import inspect
import json
import typing
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Concatenate, Generic, ParamSpec, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
)

from kachaka_isaac_sim.config.messages import broken_rule, dotted
from kachaka_isaac_sim.config.values import NO_SWITCH, require
from kachaka_isaac_sim.error_codes import FARTHEST_GOAL, LARGEST_ANGLE
from kachaka_isaac_sim.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")

CONTROLS: dict[str, "Control[..., Any]"] = {}
_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")


@dataclass(frozen=True)
class Request(Generic[T]):
    """A control by its name, with a value for each of its parameters."""

    name: str
    arguments: dict[str, Any]


class Control(Generic[P, T]):
    def __init__(
        self, function: Callable[..., T], per_robot: bool, alias: str, public: bool, query: bool
    ) -> None:
        self.function, self.name = function, function.__name__
        self.per_robot, self.alias, self.public, self.query = per_robot, alias, public, query
        self.help = inspect.getdoc(function) or ""
        self.system: type[Any] | None = None  # the class whose method it is
        whole = inspect.signature(function)
        self.signature = whole.replace(parameters=[*whole.parameters.values()][1 + per_robot :])
        self._adapters: dict[str, TypeAdapter[Any]] = {}
        if CONTROLS.setdefault(self.name, self) is not self:
            raise TypeError(f"two controls are named {self.name}")

    def __set_name__(self, owner: type[Any], _: str) -> None:
        self.system = owner

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Request[T]:
        """For our own code, which the type checker has seen."""
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return Request(self.name, bound.arguments)

    def checked(
        self, values: Sequence[Any], named: Mapping[str, Any], context: object = None
    ) -> Request[T]:
        """For users' input. Raises InputError. `context` reaches the arguments' validators."""
        try:
            given = self.signature.bind(*values, **named).arguments
        except TypeError as error:
            takes = ", ".join(self.signature.parameters) or "no arguments"
            raise InputError(f"{self.name} takes {takes}; {error}") from None
        return self._completed({key: self.validated(key, given[key], context) for key in given})

    def validated(self, key: str, value: Any, context: object = None) -> Any:
        """One argument. Raises InputError."""
        try:
            return self._adapter(key).validate_python([value], context=context)[0]
        except ValidationError as error:
            raise self._complaint(key, error) from None

    def to_json(self, request: Request[T]) -> dict[str, Any]:
        return {
            key: self._adapter(key).dump_python([value], mode="json", fallback=plain)[0]
            for key, value in request.arguments.items()
        }

    def from_json(self, given: Mapping[str, Any]) -> Request[T]:
        """The reverse of `to_json`. Arguments with a default may be missing. Raises InputError."""
        parameters, arguments = self.signature.parameters, {}
        for key, value in given.items():
            if key not in parameters:
                raise InputError(f"{self.name} has no argument {key[:40]!r}")
            try:
                arguments[key] = self._adapter(key).validate_json(json.dumps([value]))[0]
            except ValidationError as error:
                raise self._complaint(key, error) from None
        return self._completed(arguments)

    def run(self, request: Request[T], *receivers: object) -> T:
        bound = inspect.BoundArguments(self.signature, OrderedDict(request.arguments))
        return self.function(*receivers, *bound.args, **bound.kwargs)

    def _completed(self, arguments: dict[str, Any]) -> Request[T]:
        bound = inspect.BoundArguments(self.signature, OrderedDict(arguments))
        bound.apply_defaults()
        if missing := [key for key in self.signature.parameters if key not in bound.arguments]:
            raise InputError(f"{self.name}: {missing[0]} is missing")
        return Request(self.name, bound.arguments)

    def _adapter(self, key: str) -> TypeAdapter[Any]:
        """Of a list that holds the value, as pydantic takes no config for a bare dataclass."""
        if key not in self._adapters:
            parameter = self.signature.parameters[key]
            kind: Any = typing.get_type_hints(self.function, include_extras=True)[key]
            if parameter.kind is parameter.VAR_POSITIONAL:
                kind = tuple[kind, ...]
            elif parameter.kind is parameter.VAR_KEYWORD:
                kind = dict[str, kind]
            self._adapters[key] = TypeAdapter(list[kind], config=_JSON)
        return self._adapters[key]

    def _complaint(self, key: str, error: ValidationError) -> InputError:
        first = error.errors()[0]
        return InputError(f"{self.name}: {dotted((key, *first['loc'][1:]))}: {broken_rule(first)}")


def control(
    alias: str = "", public: bool = True
) -> Callable[[Callable[Concatenate[Any, P], T]], Control[P, T]]:
    """For a system's method, or for a function whose first argument is the simulation.

    `alias` is a shorter name for `ctl` and scenarios. What is not `public` is only for front ends.
    """
    return lambda function: Control(function, False, alias, public, query=False)


def robot_control(
    alias: str = "", public: bool = True, query: bool = False
) -> Callable[[Callable[Concatenate[Any, Any, P], T]], Control[P, T]]:
    """The same for one robot, which is the second argument. A system gets the robot's name.

    A `query` changes nothing, so it is neither logged nor a scenario's step.
    """
    return lambda function: Control(function, True, alias, public, query)


def plain(value: Any) -> Any:
    """An argument of any type may be NumPy's, or a path."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _as_switch(value: object) -> object:
    words = {"open": True, "close": False, "shut": False}
    return words.get(value.lower(), value) if isinstance(value, str) else value


def _in_radians(yaw: float, info: ValidationInfo) -> float:
    """A file, which has a context, is held to a layout's limit: more is likely to be degrees."""
    require(info.context is None or abs(yaw) < 10, "should be in radians, and under 10")
    return yaw


def as_tuple(value: object) -> object:
    return tuple(value) if isinstance(value, np.ndarray | list) else value


# The types that arguments share.
Switch = Annotated[bool, BeforeValidator(_as_switch)]  # pydantic itself reads on and off
Metres = Annotated[float, Field(ge=-FARTHEST_GOAL, le=FARTHEST_GOAL), NO_SWITCH]
Yaw = Annotated[
    float, Field(ge=-LARGEST_ANGLE, le=LARGEST_ANGLE), NO_SWITCH, AfterValidator(_in_radians)
]
