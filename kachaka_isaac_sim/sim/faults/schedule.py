"""Sets faults off when their time or their event comes, and ends them."""

import functools
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from pydantic import model_validator

from kachaka_isaac_sim.config.values import NonNegative, Section, require, snake_name
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.sim.faults.fault import Fault, Lasting, Undo
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.system import System

RobotEvent = Literal[
    "command_started", "command_finished", "docked", "undocked", "collision", "paused"
]

_RETRY = 1.0  # s


class Trigger(Section):
    at: NonNegative | None = None  # s of simulated time
    on: RobotEvent | None = None
    delay: NonNegative = 0.0  # s after that, or after now

    @model_validator(mode="after")
    def _one(self) -> Self:
        require(self.at is None or self.on is None, "give at or on, not both")
        return self


class FaultStart(NamedTuple):
    time: float
    robot: str
    fault: str
    problem: str  # why it could not happen; or nothing


@dataclass(eq=False)
class _Entry:
    fault: Fault
    robot: Robot
    awaits: RobotEvent | None
    delay: float  # s after what it awaits
    due: int | None  # the tick at which it starts or, once it has, ends
    undo: Undo | None = None

    @property
    def name(self) -> str:
        return snake_name(type(self.fault))

    def is_due(self, tick: int) -> bool:
        if self.undo and isinstance(self.fault, Lasting) and self.fault.is_spent(self.robot):
            return True
        return self.due is not None and self.due <= tick


class FaultSchedule(System):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._simulation, self._clock = simulation, simulation.clock
        self._entries: list[_Entry] = []
        self.started: Event[FaultStart] = Event()
        self.ended: Event[FaultStart] = Event()  # of those that last
        self.holds_clock = False
        # By robot: those since the last reset that nothing will undo.
        self.done_once: dict[str, set[str]] = {robot.name: set() for robot in simulation.robots}
        for robot in simulation.robots:
            self._listen(robot)

    @property
    def has_timers(self) -> bool:
        """Whether a fault will start or end by itself."""
        return any(entry.due is not None for entry in self._entries)

    def active(self, robot: str) -> list[str]:
        return [entry.name for entry in self._entries if entry.undo and entry.robot.name == robot]

    def state(self, robot: str) -> dict[str, Any]:
        return {"faults": self.active(robot)}

    def waiting(self, robot: Robot) -> list[str]:
        return [each.name for each in self._entries if not each.undo and each.robot is robot]

    def add(self, fault: Fault, trigger: Trigger, robot: Robot) -> None:
        """One that is due now raises RobotError if it cannot happen."""
        until = 0.0 if trigger.at is None else max(trigger.at - self._clock.time, 0.0)
        on, delay = trigger.on, until + trigger.delay
        entry = _Entry(fault, robot, on, delay, None if on else self._clock.deadline(delay))
        if on or delay > 0:
            self._entries.append(entry)
        else:
            self._start(entry)

    def before_control(self) -> None:
        if not self._entries:
            return
        for entry in [each for each in self._entries if each.is_due(self._clock.tick)]:
            if entry not in self._entries:  # one before it has replaced it
                continue
            if not self._end(entry):
                entry.due = self._clock.deadline(_RETRY)
                self._entries.append(entry)
            if not entry.undo:
                try:
                    self._start(entry)
                except RobotError as error:
                    self._announce(entry, str(error))

    def clear(self, robot: Robot | None = None, name: str = "") -> None:
        """Ends them, and forgets those that wait. By default all, of every robot."""
        for entry in self._entries[::-1]:
            if robot in (None, entry.robot) and name in ("", entry.name):
                self._end(entry)

    def _start(self, entry: _Entry) -> None:
        fault, robot = entry.fault, entry.robot
        robot.rest.wake()
        if isinstance(fault, Lasting) and not fault.stacks:
            for other in self._entries[::-1]:
                if other.undo and (other.robot, other.name) == (robot, entry.name):
                    self._end(other)
        entry.undo, entry.awaits = fault.start(self._simulation, robot), None
        if isinstance(fault, Lasting) and entry.undo:
            entry.due = self._clock.deadline(fault.seconds) if fault.seconds else None
            self._entries.append(entry)
            self._count_holders()
        else:
            self.done_once[robot.name].add(entry.name)
        self._announce(entry, "")

    def _end(self, entry: _Entry) -> bool:
        """False if something stands in the way of undoing it."""
        self._entries.remove(entry)
        if entry.undo:
            entry.robot.rest.wake()
            try:
                entry.undo()
            except RobotError:
                return False
            self._count_holders()
            self.ended.emit(FaultStart(self._clock.time, entry.robot.name, entry.name, ""))
        return True

    def _count_holders(self) -> None:
        active = (entry.fault for entry in self._entries if entry.undo)
        self.holds_clock = any(isinstance(each, Lasting) and each.holds_clock for each in active)

    def _announce(self, entry: _Entry, problem: str) -> None:
        self.started.emit(FaultStart(self._clock.time, entry.robot.name, entry.name, problem))

    def _listen(self, robot: Robot) -> None:
        commands = robot.commands
        note = functools.partial(self._note, robot)
        commands.running.listen(lambda running: note("command_started" if running else None))
        robot.firmware.was_reset.listen(lambda _: self.done_once[robot.name].clear())
        commands.finished.listen(lambda _: note("command_finished"))
        robot.hardware.shelf.listen(lambda shelf: note("docked" if shelf else "undocked"))
        robot.hardware.collisions.collided.listen(lambda _: note("collision"))
        robot.base.safety.pause_began.listen(lambda _: note("paused"))

    def _note(self, robot: Robot, happening: RobotEvent | None) -> None:
        """A fault must not start inside the code that is reporting the event."""
        for entry in self._entries if happening else ():
            if entry.awaits == happening and entry.robot is robot:
                entry.awaits, entry.due = None, self._clock.deadline(entry.delay)
