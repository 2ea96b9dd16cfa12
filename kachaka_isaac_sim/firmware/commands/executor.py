"""Runs one command that moves the robot, under the eyes of a guard if there is one."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.firmware.commands.driver import Driver
from kachaka_isaac_sim.firmware.commands.model import MoveByVelocityWithMutedSensors, MovingCommand
from kachaka_isaac_sim.firmware.commands.preview import preview
from kachaka_isaac_sim.firmware.legs import Guard, KeepOn, Leg
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator, Task

_GUARD_TICKS = 3  # between its looks at a command under way


class Executor:
    def __init__(self, base: MobileBase, navigator: Navigator) -> None:
        self._base, self._navigator, self._driver = base, navigator, Driver(base, navigator)
        self._halt_noise = base.noise.stream("preemption")

    def run(self, command: MovingCommand) -> Task[None]:
        base, (least, most) = self._base, self._base.config.commands.preemption_halt
        if most and (base.drive.linear or base.drive.angular):
            yield from moves.stop(base)
            yield from moves.wait(base, self._halt_noise.generator.uniform(least, most))
        yield from self._guarded(command, base.guard) if base.guard else self._carry_out(command)

    def _guarded(self, command: MovingCommand, guard: Guard) -> Task[None]:
        base, clock, last_tick = self._base, self._base.clock, math.inf
        if isinstance(command, MoveByVelocityWithMutedSensors):
            last_tick = clock.deadline(command.move_duration_sec)
        else:
            yield from moves.stop(base)
        guard(self._foreseeable(command))
        with closing(self._carry_out(command)) as task:
            for linear, angular in task:
                if (linear or angular) and clock.tick % _GUARD_TICKS == 0:
                    # One period more, for the wheels' lag.
                    seconds = min(_GUARD_TICKS + 1, last_tick - clock.tick) * clock.period
                    base.announce(KeepOn(min(linear, base.drive.forward_limit), angular, seconds))
                yield linear, angular

    def _foreseeable(self, command: MovingCommand) -> Iterator[Leg]:
        with suppress(RobotError):  # the command will find that out itself
            yield from preview(command, self._base, self._navigator)

    def _carry_out(self, command: MovingCommand) -> Task[None]:
        while isinstance(command, model.Journey):
            relocations = self._base.relocations
            with closing(self._set_out(command)) as task:
                for velocity in task:
                    yield velocity
                    if self._base.relocations != relocations:
                        break
                else:
                    return
        yield from command.steps(self._driver)

    def _set_out(self, journey: model.Journey) -> Task[None]:
        yield from self._driver.square_up()
        yield from journey.steps(self._driver)
