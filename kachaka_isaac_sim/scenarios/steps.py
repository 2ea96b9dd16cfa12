"""Reads the steps and the faults of a scenario. Each function raises ValueError."""

import difflib
import reprlib
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kachaka_isaac_sim.commands.by_name import COMMANDS, command_named
from kachaka_isaac_sim.commands.model import Order
from kachaka_isaac_sim.commands.validation import validate
from kachaka_isaac_sim.config.messages import broken_rule
from kachaka_isaac_sim.config.values import NonNegative, require
from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.robot.memory import Memory
from kachaka_isaac_sim.scenarios.model import Step
from kachaka_isaac_sim.scenarios.schema import Code
from kachaka_isaac_sim.simulation import controls, requests
from kachaka_isaac_sim.simulation.faults.requests import ClearFaults, InjectFault
from kachaka_isaac_sim.simulation.simulation import Request
from kachaka_isaac_sim.storage.layout_schema import At
from kachaka_isaac_sim.world.parts import Kind
from kachaka_isaac_sim.world.world import World

_BARE: dict[str, Request[Any]] = {
    "power_button": controls.PressPowerButton(),
    "restart": requests.Restart(),
    "clear_faults": ClearFaults(),
}
_ACTIONS = (*COMMANDS, *_BARE, "wait", "teleport", "open_door", "close_door", "fault")
_EXPECT_RULE = "expect should be success, any or an error code"


class StepReader:
    def __init__(self, world: World, has_client: bool) -> None:
        self._world, self._has_client = world, has_client
        self._robots = world.bodies_of(Kind.ROBOT)
        self._memory = Memory(world, self._robots[0].name)

    def step(self, entry: Mapping[str, Any]) -> Step:
        keys = dict(entry)
        robot, expected = self._robot(keys), keys.pop("expect", "success")
        if expected not in ("success", "any"):
            require(str(expected).lstrip("-").isdecimal(), _EXPECT_RULE)
            expected = int(_typed(Code, expected, "expect"))
        if "fault" in keys:
            return Step(f"fault {keys['fault']}", robot, self.fault(keys)[1], expected)
        require(len(keys) == 1, f"should hold one action, not {', '.join(keys) or 'none'}")
        ((name, value),) = keys.items()
        if name not in _ACTIONS:
            close = difflib.get_close_matches(name.lower(), _ACTIONS, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"they are {', '.join(_ACTIONS)}"
            raise ValueError(f"{name!r} is no action; {hint}")
        action = self._action(name, value)
        if isinstance(action, requests.StartCommand) and expected in ("success", "any"):
            self._check(action.order)  # one that expects an error may well ask for nonsense
        return Step(
            name if value is None else f"{name} {reprlib.repr(value)}", robot, action, expected
        )

    def fault(self, entry: Mapping[str, Any]) -> tuple[int, InjectFault]:
        keys = dict(entry)
        robot, name = self._robot(keys), keys.pop("fault", None)
        require(isinstance(name, str), "should name its fault, as in {fault: low_battery, at: 5}")
        request = InjectFault(name, keys)
        try:
            fault = request.parsed()[0]
            if shelf := keys.get("shelf"):
                self._memory.shelf(shelf)
        except KachakaSimError as error:
            raise ValueError(str(error)) from None
        require(
            self._has_client or not fault.needs_client,
            f"{name} shows only to a program, not to steps",
        )
        return robot, request

    def _robot(self, keys: dict[str, Any]) -> int:
        number, count = keys.pop("robot", 1), len(self._robots)
        require(
            type(number) is int and 1 <= number <= count,
            f"robot should be a number from 1 to {count}",
        )
        return int(number) - 1

    def _action(self, name: str, value: Any) -> Request[Any] | float:
        if name in COMMANDS:
            if isinstance(value, Mapping):
                return requests.StartCommand(Order(command_named(name, value)))
            values = value if isinstance(value, list) else [] if value is None else [value]
            return requests.StartCommand(Order(command_named(name, {}, values)))
        if name in _BARE:
            require(value is None, f"{name} takes no arguments")
            return _BARE[name]
        if name == "wait":
            return float(_typed(NonNegative, value, name))
        if name == "teleport":
            return controls.Teleport(Pose(*_typed(At, value, name)))
        doors = [body.name for body in self._world.bodies_of(Kind.DOOR)]
        require(
            value in doors, f"{name} should name one of the doors: {', '.join(doors) or 'none'}"
        )
        return controls.SetDoor(value, open=name == "open_door")

    def _check(self, order: Order) -> None:
        try:
            validate(order, self._memory)
        except KachakaSimError as error:
            raise ValueError(str(error)) from None


def _typed(kind: Any, value: Any, name: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise ValueError(f"{name}: {broken_rule(error.errors()[0])}") from None
