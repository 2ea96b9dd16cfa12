"""Sets faults off when their time or their event comes, and ends them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.firmware.commands.model import snake_name
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.sim.faults.fault import Fault, Lasting, Mend

if TYPE_CHECKING:
    from kachaka_isaac_sim.sim.simulation import Simulation

Happening = Literal[
    "command_started", "command_finished", "docked", "undocked", "collision", "paused"
]


class Struck(NamedTuple):
    time: float
    robot: str
    fault: str
    problem: str  # why it could not happen; or nothing


@dataclass(eq=False)
class _Entry:
    fault: Fault
    firmware: Firmware
    awaits: Happening | None
    delay: float  # s after what it awaits
    due: int | None  # the tick at which it strikes or, once it has, ends
    mend: Mend | None = None

    @property
    def name(self) -> str:
        return snake_name(type(self.fault))

    def is_due(self, tick: int) -> bool:
        if self.mend and isinstance(self.fault, Lasting) and self.fault.is_spent(self.firmware):
            return True
        return self.due is not None and self.due <= tick


class FaultSchedule:
    def __init__(self, simulation: "Simulation", robots: Sequence[Firmware]) -> None:
        self._simulation, self._clock = simulation, simulation.clock
        self._entries: list[_Entry] = []
        self.struck: Event[Struck] = Event()
        self.holds_clock = False
        for firmware in robots:
            self._listen(firmware)

    def active(self, firmware: Firmware) -> list[str]:
        return [entry.name for entry in self._entries if entry.mend and entry.firmware is firmware]

    def waiting(self, firmware: Firmware) -> list[str]:
        return [each.name for each in self._entries if not each.mend and each.firmware is firmware]

    def add(self, fault: Fault, firmware: Firmware, on: Happening | None, delay: float) -> None:
        """One that is due now raises RobotError if it cannot happen."""
        entry = _Entry(fault, firmware, on, delay, None if on else self._clock.deadline(delay))
        if on or delay > 0:
            self._entries.append(entry)
        else:
            self._strike(entry)

    def advance(self) -> None:
        if not self._entries:
            return
        for entry in [each for each in self._entries if each.is_due(self._clock.tick)]:
            if entry not in self._entries:  # one before it has replaced it
                continue
            self._end(entry)
            if not entry.mend:
                try:
                    self._strike(entry)
                except RobotError as error:
                    self._announce(entry, str(error))

    def clear(self, firmware: Firmware | None = None, name: str = "") -> None:
        """Ends them, and forgets those that wait. By default all, of every robot."""
        for entry in self._entries[::-1]:
            if firmware in (None, entry.firmware) and name in ("", entry.name):
                self._end(entry)

    def _strike(self, entry: _Entry) -> None:
        fault, firmware = entry.fault, entry.firmware
        if isinstance(fault, Lasting) and not fault.stacks:
            for other in self._entries[::-1]:
                if other.mend and (other.firmware, other.name) == (firmware, entry.name):
                    self._end(other)
        entry.mend, entry.awaits = fault.strike(self._simulation, firmware), None
        if isinstance(fault, Lasting):
            entry.due = self._clock.deadline(fault.seconds) if fault.seconds else None
            self._entries.append(entry)
            self._count_holders()
        self._announce(entry, "")

    def _end(self, entry: _Entry) -> None:
        self._entries.remove(entry)
        if entry.mend:
            entry.mend()
            self._count_holders()

    def _count_holders(self) -> None:
        active = (entry.fault for entry in self._entries if entry.mend)
        self.holds_clock = any(isinstance(each, Lasting) and each.holds_clock for each in active)

    def _announce(self, entry: _Entry, problem: str) -> None:
        self.struck.emit(Struck(self._clock.time, entry.firmware.robot.name, entry.name, problem))

    def _listen(self, firmware: Firmware) -> None:
        robot, commands = firmware.robot, firmware.commands
        note = functools.partial(self._note, firmware)
        commands.running.listen(lambda running: note("command_started" if running else None))
        commands.finished.listen(lambda _: note("command_finished"))
        robot.coupling.shelf_id.listen(lambda shelf: note("docked" if shelf else "undocked"))
        robot.safety.collided.listen(lambda _: note("collision"))
        robot.safety.pause_began.listen(lambda _: note("paused"))

    def _note(self, firmware: Firmware, happening: Happening | None) -> None:
        """A fault must not strike inside the code that is reporting the event."""
        for entry in self._entries if happening else ():
            if entry.awaits == happening and entry.firmware is firmware:
                entry.awaits, entry.due = None, self._clock.deadline(entry.delay)
