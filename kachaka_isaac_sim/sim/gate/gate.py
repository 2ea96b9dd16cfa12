"""Refuses the moves that would hit something."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.firmware.legs import Hold, Leg, RefusedError
from kachaka_isaac_sim.firmware.teleop import validate_velocity
from kachaka_isaac_sim.geometry import clamp
from kachaka_isaac_sim.sim.gate.judge import Judge
from kachaka_isaac_sim.sim.gate.report import Report

if TYPE_CHECKING:
    from kachaka_isaac_sim.sim.simulation import Simulation

_SAME_REFUSAL = 1.0  # s within which a controller's repeated velocity is reported once


@dataclass(frozen=True)
class Velocity:
    linear: float = 0.0  # m/s
    angular: float = 0.0  # rad/s

    def leg(self, config: Config, by_hand: bool) -> Hold:
        validate_velocity(self.linear, self.angular)
        linear = clamp(self.linear, config.drive.max_linear_vel) if by_hand else self.linear
        return Hold(linear, self.angular, config.manual.watchdog)


class Gate:
    def __init__(self, simulation: "Simulation", is_on: bool) -> None:
        self._is_on, self.judge = is_on, Judge(simulation)
        self.refused: Event[Report] = Event()
        self.standing: dict[str, Report] = {}  # each robot's last refusal, until it may move again
        for firmware in simulation.robots if is_on else ():
            firmware.robot.guard = functools.partial(self._admit_command, firmware)

    def forget(self) -> None:
        self.standing.clear()
        self.judge.admitted.clear()

    def admit_velocity(self, firmware: Firmware, velocity: Velocity, by_hand: bool) -> None:
        """Raises RobotError. A stop is always allowed."""
        is_unheeded = by_hand and firmware.robot.manual.is_leaving_charger
        if self._is_on and (velocity.linear or velocity.angular) and not is_unheeded:
            leg = velocity.leg(firmware.robot.config, by_hand)
            # While the front stop holds the robot, an arc becomes a turn on the spot.
            if leg.angular and (limit := firmware.robot.drive.forward_limit) < leg.linear:
                self._admit_request(firmware, leg._replace(linear=limit), str(velocity))
            self._admit_request(firmware, leg, str(velocity))

    def admit_manual_mode(self, firmware: Firmware) -> None:
        """Raises RobotError. Turning it on drives the robot off its charger."""
        robot, docking = firmware.robot, firmware.robot.config.docking
        if self._is_on and robot.battery.charging and not robot.manual.enabled.value:
            leg = Hold(docking.speed, 0.0, docking.departure / docking.speed)
            self._admit_request(firmware, leg, "SetManualControlEnabled(True)")

    def _admit_command(self, firmware: Firmware, legs: Iterable[Leg]) -> None:
        running = firmware.commands.running.value
        if report := self._admit(firmware, legs, str(running and running.command)):
            self.refused.emit(report)
            raise RefusedError(report.text)

    def _admit_request(self, firmware: Firmware, leg: Leg, command: str) -> None:
        before = self.standing.get(firmware.robot.name)
        if report := self._admit(firmware, [leg], command):
            if (
                before
                and before.hit.struck == report.hit.struck
                and report.time < before.time + _SAME_REFUSAL
            ):
                self.standing[report.robot] = before
            else:
                self.refused.emit(report)
            raise RobotError(ErrorCode.WOULD_HIT, report.text)

    def _admit(self, firmware: Firmware, legs: Iterable[Leg], command: str) -> Report | None:
        robot = firmware.robot
        hit, motion = self.judge.judge(robot, legs)
        if hit:
            report = self.standing[robot.name] = Report(robot.clock.time, robot.name, command, hit)
            return report
        self.standing.pop(robot.name, None)
        if motion:
            self.judge.admitted[robot.name] = motion
        return None
