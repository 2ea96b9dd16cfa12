"""Refuses the moves that would hit something."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.firmware.commands.model import Command
from kachaka_isaac_sim.firmware.commands.preview import preview
from kachaka_isaac_sim.firmware.legs import Hold, Leg, RefusedError
from kachaka_isaac_sim.firmware.teleop import validate_velocity
from kachaka_isaac_sim.geometry import clamp
from kachaka_isaac_sim.sim.gate.judge import Judge
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.system import System

_SAME_REFUSAL = 1.0  # s within which a controller's repeated velocity is reported once


@dataclass(frozen=True)
class Velocity:
    linear: float = 0.0  # m/s
    angular: float = 0.0  # rad/s

    def leg(self, config: Config, by_hand: bool) -> Hold:
        validate_velocity(self.linear, self.angular)
        linear = clamp(self.linear, config.drive.max_linear_vel) if by_hand else self.linear
        return Hold(linear, self.angular, config.manual.watchdog)


class Gate(System):
    """Off, it refuses nothing, but still answers `check`."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._is_on, self.judge = simulation.sweep_gate, Judge(simulation)
        self.refused: Event[Report] = Event()
        self.standing: dict[str, Report] = {}  # each robot's last refusal, until it may move again
        for robot in simulation.robots if self._is_on else ():
            robot.base.set_guard(functools.partial(self._admit_command, robot))

    def reset(self) -> None:
        self.standing.clear()
        self.judge.admitted.clear()

    def state(self, robot: str) -> dict[str, Any]:
        refusal = self.standing.get(robot)
        return {"refusal": refusal.as_json() if refusal else None}

    def check(self, robot: Robot, move: Command | Velocity) -> Report | None:
        """None if the way is clear. It changes nothing. Raises RobotError."""
        legs: Iterable[Leg]
        if isinstance(move, Velocity):
            legs = [move.leg(self.live.config, by_hand=True)]
        else:
            move.validate(robot.base.memory)
            legs = preview(move, robot.base, robot.firmware.navigator)
        hit = self.judge.judge(robot, legs).hit
        return Report(self.live.clock.time, robot.name, str(move), hit) if hit else None

    def admit_velocity(self, robot: Robot, linear: float, angular: float, by_hand: bool) -> None:
        """Raises RobotError. A stop is always allowed."""
        is_unheeded = by_hand and robot.base.manual.is_leaving_charger
        if self._is_on and (linear or angular) and not is_unheeded:
            velocity = Velocity(linear, angular)
            leg = velocity.leg(self.live.config, by_hand)
            # While the front stop holds the robot, an arc becomes a turn on the spot.
            if leg.angular and (limit := robot.base.drive.forward_limit) < leg.linear:
                self._admit_request(robot, leg._replace(linear=limit), str(velocity))
            self._admit_request(robot, leg, str(velocity))

    def admit_manual_mode(self, robot: Robot) -> None:
        """Raises RobotError. Turning it on drives the robot off its charger."""
        docking = self.live.config.docking
        if self._is_on and robot.base.charging and not robot.base.manual.enabled.value:
            leg = Hold(docking.speed, 0.0, docking.departure / docking.speed)
            self._admit_request(robot, leg, "SetManualControlEnabled(True)")

    def _admit_command(self, robot: Robot, legs: Iterable[Leg]) -> None:
        running = robot.commands.running.value
        if report := self._admit(robot, legs, str(running and running.command)):
            self.refused.emit(report)
            raise RefusedError(report.text)

    def _admit_request(self, robot: Robot, leg: Leg, command: str) -> None:
        before = self.standing.get(robot.name)
        if report := self._admit(robot, [leg], command):
            if (
                before
                and before.hit.struck == report.hit.struck
                and report.time < before.time + _SAME_REFUSAL
            ):
                self.standing[report.robot] = before
            else:
                self.refused.emit(report)
            raise RobotError(ErrorCode.WOULD_HIT, report.text)

    def _admit(self, robot: Robot, legs: Iterable[Leg], command: str) -> Report | None:
        hit, motion = self.judge.judge(robot, legs)
        if hit:
            report = self.standing[robot.name] = Report(
                self.live.clock.time, robot.name, command, hit
            )
            return report
        self.standing.pop(robot.name, None)
        if motion:
            self.judge.admitted[robot.name] = motion
        return None
