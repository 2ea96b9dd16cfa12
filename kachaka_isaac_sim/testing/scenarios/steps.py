"""A scenario's steps and faults: reading them, which raises ValueError, and carrying them out."""

import dataclasses
import difflib
import reprlib
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from kachaka_isaac_sim.config.messages import broken_rule
from kachaka_isaac_sim.config.values import Count, NonNegative, require
from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.errors import InputError, KachakaSimError
from kachaka_isaac_sim.firmware.commands.by_name import command_named
from kachaka_isaac_sim.firmware.commands.model import COMMANDS, DockAnyShelfWithRegistration, Order
from kachaka_isaac_sim.firmware.commands.server import CommandServer
from kachaka_isaac_sim.firmware.memory import Memory, TaughtMap
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.controls import robot_api, simulator
from kachaka_isaac_sim.sim.faults.catalogue import parse_fault
from kachaka_isaac_sim.sim.registry import public_controls
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.systems.doors import Doors
from kachaka_isaac_sim.systems.parcels import Parcels
from kachaka_isaac_sim.testing.calls import METHODS
from kachaka_isaac_sim.testing.events import RunEvent
from kachaka_isaac_sim.testing.expectations.judging import Problem
from kachaka_isaac_sim.testing.expectations.schema import Code
from kachaka_isaac_sim.testing.scenarios.model import CallFault, Step

CALL_TRIGGERS = ("before_call", "after_call")
_DOOR_STEPS = {"open_door": True, "close_door": False}
_EXPECT_RULE = "expect should be success, any or an error code"

_DONE = object()
_Ending = tuple[ErrorCode | None, str]  # with the reason


class StepReader:
    def __init__(self, world: World, has_client: bool) -> None:
        self._world, self._has_client = world, has_client
        self._robots = world.bodies_of(Kind.ROBOT)
        self._memory = Memory([_all_names(world)])
        self._controls = {name: each for name, each in public_controls().items() if not each.query}
        self._actions = (*COMMANDS, *self._controls, *_DOOR_STEPS, "wait")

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
        if name not in self._actions:
            close = difflib.get_close_matches(name.lower(), self._actions, n=1)
            hint = (
                f"did you mean {close[0]!r}?" if close else f"they are {', '.join(self._actions)}"
            )
            raise ValueError(f"{name!r} is no action; {hint}")
        action = self._action(name, value)
        if (order := _order_of(action)) and expected in ("success", "any"):
            self._check(order)  # one that expects an error may well ask for nonsense
        if order and isinstance(order.command, DockAnyShelfWithRegistration):
            for shelf in self._world.unregistered_shelves:  # later steps may name any of them
                self._memory.register_shelf(shelf.name, shelf.pose)
        return Step(
            name if value is None else f"{name} {reprlib.repr(value)}", robot, action, expected
        )

    def fault(self, entry: Mapping[str, Any]) -> tuple[int, Request[None]]:
        keys = dict(entry)
        robot, name = self._robot(keys), keys.pop("fault", None)
        require(isinstance(name, str), "should name its fault, as in {fault: low_battery, at: 5}")
        try:
            fault = parse_fault(name, keys)[0]
            unregistered = [body.name for body in self._world.unregistered_shelves]
            if (shelf := keys.get("shelf")) and shelf not in unregistered:
                self._memory.shelf(shelf)
        except KachakaSimError as error:
            raise ValueError(str(error)) from None
        require(
            self._has_client or not fault.needs_client,
            f"{name} shows only to a program, not to steps",
        )
        return robot, simulator.fault(name, **keys)

    def call_fault(self, entry: Mapping[str, Any]) -> CallFault:
        keys = dict(entry)
        given = [key for key in (*CALL_TRIGGERS, "at", "on") if key in keys]
        require(len(given) == 1, f"give {' or '.join(given)}, not both")
        method, nth = str(keys.pop(given[0])), _typed(Count, keys.pop("nth", 1), "nth")
        if method not in METHODS:
            close = difflib.get_close_matches(method.title().replace("_", ""), METHODS, 1, 0.8)
            hint = f"did you mean {close[0]!r}?" if close else "name one such as StartCommand"
            raise ValueError(f"{given[0]}: the robot has no RPC {method[:40]!r}; {hint}")
        return CallFault(*self.fault(keys), method, nth, is_after=given[0] == "after_call")

    def _robot(self, keys: dict[str, Any]) -> int:
        number, count = keys.pop("robot", 1), len(self._robots)
        require(
            type(number) is int and 1 <= number <= count,
            f"robot should be a number from 1 to {count}",
        )
        return int(number) - 1

    def _action(self, name: str, value: Any) -> Request[Any] | float:
        """Its arguments are a list, a mapping by name, one value or nothing."""
        if name == "wait":
            return float(_typed(NonNegative, value, name))
        if name in _DOOR_STEPS:
            try:
                return Doors.set_door.checked([value, _DOOR_STEPS[name]], {}, self._world)
            except InputError as error:
                raise ValueError(str(error).replace("set_door: name:", name, 1)) from None
        named = value if isinstance(value, Mapping) else {}
        values = value if isinstance(value, list) else [] if value in (None, named) else [value]
        if name in COMMANDS:
            return robot_api.start_command(Order(command_named(name, named, values)))
        control, named = self._controls[name], {str(key): each for key, each in named.items()}
        try:
            request = control.checked(values, named, context=self._world)
        except InputError as error:
            raise ValueError(str(error).replace(control.name, name, 1)) from None
        if name == Parcels.add_parcel.name:
            on, at = request.arguments["on"], request.arguments["at"]
            require((on is None) != (at is None), f"{name}: give either on or at")
        return request

    def _check(self, order: Order) -> None:
        try:
            order.validate(self._memory)
        except KachakaSimError as error:
            raise ValueError(str(error)) from None


def _all_names(world: World) -> TaughtMap:
    """One map with the locations and the shelves of every level, as a robot may get to any."""
    sites = [level.site for level in world.levels]
    locations = tuple(each for site in sites for each in site.locations)
    shelves = tuple(each for site in sites for each in site.shelves)
    site = dataclasses.replace(world.ground.site, locations=locations, shelves=shelves)
    return TaughtMap(site, world.ground.floor_plan)


def _order_of(action: Request[Any] | float) -> Order | None:
    if isinstance(action, Request) and action.name == robot_api.start_command.name:
        return cast(Order, action.arguments["order"])
    return None


def _typed(kind: Any, value: Any, name: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise ValueError(f"{name}: {broken_rule(error.errors()[0])}") from None


def _endings_of(commands: CommandServer) -> dict[str, _Ending]:
    """By id, filled as they come. The history will not do, as any robot's reset clears it."""
    endings: dict[str, _Ending] = {}
    dropped = (ErrorCode.CANCELLED, "a reset dropped the command")
    commands.finished.listen(lambda ended: endings.update({ended.id: (ended.error, ended.message)}))
    commands.dropped.listen(lambda ids: endings.update(dict.fromkeys(ids, dropped)))
    return endings


class Script:
    def __init__(self, simulation: Simulation, steps: Sequence[Step]) -> None:
        self._simulation = simulation
        self.problems: list[Problem] = []
        self.under_way: dict[int, str] = {}  # each robot's present step
        self._endings = [_endings_of(robot.commands) for robot in simulation.robots]
        self._parts = [self._play(steps, robot) for robot in sorted({step.robot for step in steps})]

    def goes_on(self) -> bool:
        """Call before each control period."""
        self._parts = [part for part in self._parts if next(part, _DONE) is not _DONE]
        return bool(self._parts)

    def _play(self, steps: Sequence[Step], robot: int) -> Iterator[None]:
        """It ends at the first step that goes otherwise than expected."""
        for number, step in enumerate(steps, 1):
            if step.robot != robot:
                continue
            title = self.under_way[robot] = f"step {number}, {step.title}"
            code, reason = yield from self._do(step)
            if step.expected not in ("any", code or "success"):
                happened = f"failed with {code:d}: {reason}" if code else "succeeded"
                text = f"{title}: expected {step.expected}, but it {happened}"
                self.problems.append(Problem(text, "step", self._who(robot)))
                break
        del self.under_way[robot]

    def _who(self, index: int) -> RunEvent:
        robot = self._simulation.robots[index]
        return RunEvent(self._simulation.clock.time, robot.name, "step", "", robot.pose)

    def _do(self, step: Step) -> Generator[None, None, _Ending]:
        simulation, action = self._simulation, step.action
        if isinstance(action, float):
            yield from (None for _ in range(simulation.clock.ticks_in(action)))
            return None, ""
        try:
            command_id = simulation.apply(action, step.robot)
        except RobotError as error:
            return error.code, str(error)
        except InputError as error:
            return ErrorCode.INVALID_REQUEST, str(error)
        if not _order_of(action):
            return None, ""
        endings = self._endings[step.robot]
        while command_id not in endings:
            yield None
        return endings.pop(command_id)
