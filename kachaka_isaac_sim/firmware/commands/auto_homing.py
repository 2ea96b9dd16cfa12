"""Sends an idle robot back to its charger."""

import math

from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands.model import Order, ReturnHome
from kachaka_isaac_sim.firmware.commands.server import CommandServer


class AutoHoming:
    def __init__(self, robot: MobileBase, commands: CommandServer) -> None:
        self._robot, self._commands, self._config = robot, commands, robot.config.auto_homing
        self.enabled = Feed(self._config.enabled)
        self._restart_timer()

    def set_enabled(self, enabled: bool) -> None:
        self._restart_timer()
        self.enabled.update(enabled)

    @property
    def due(self) -> float:
        """The tick at which it will send the robot home, if nothing else happens."""
        return self._due if self.enabled.value and self._is_counting() else math.inf

    def advance(self) -> None:
        if not self.enabled.value:
            return
        if not self._is_counting():
            self._restart_timer()
        elif self._robot.clock.tick >= self._due:
            self._commands.start(Order(ReturnHome()), gives_way=True)

    def reset(self) -> None:
        self.set_enabled(self._config.enabled)

    def _is_counting(self) -> bool:
        robot = self._robot
        busy = self._commands.is_busy or robot.manual.enabled.value or robot.safety.paused
        return not (busy or robot.charging) and robot.memory.is_loaded.value

    def _restart_timer(self) -> None:
        self._due = self._robot.clock.deadline(self._config.idle_time)
