"""Asks what a command would hit, whether the gate is on or not."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.firmware.commands.by_name import COMMANDS, built_from
from kachaka_isaac_sim.firmware.commands.model import Order
from kachaka_isaac_sim.firmware.commands.validation import validate
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.firmware.legs import Leg
from kachaka_isaac_sim.sim.gate.gate import Velocity
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.simulation import Simulation

_MOVES: Mapping[str, type[Any]] = {**COMMANDS, "velocity": Velocity}


@dataclass(frozen=True)
class Check:
    """It is no input to the run, so it is not logged."""

    name: str
    values: tuple[Any, ...] = ()
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def answer(self, simulation: Simulation, firmware: Firmware) -> dict[str, Any] | None:
        """The report, or None if the way is clear. Raises InputError."""
        robot = firmware.robot
        try:
            move = built_from(_MOVES, self.name, self.arguments, self.values)
            legs: Iterable[Leg]
            if isinstance(move, Velocity):
                legs = [move.leg(robot.config, by_hand=True)]
            else:
                validate(Order(move), robot.memory)
                legs = firmware.commands.foresee(move)
            hit = simulation.gate.judge.judge(robot, legs).hit
        except (ValueError, RobotError) as error:
            raise InputError(f"cannot check it: {error}") from None
        return Report(robot.clock.time, robot.name, str(move), hit).as_json() if hit else None
