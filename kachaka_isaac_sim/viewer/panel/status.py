"""The chosen robot's state, in words."""

import time

import viser

from kachaka_isaac_sim.commands.model import Command
from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.viewer import theme
from kachaka_isaac_sim.viewer.link import Link
from kachaka_isaac_sim.viewer.moment import Moment, RobotMoment
from kachaka_isaac_sim.viewer.panel.markup import Row, headline, table
from kachaka_isaac_sim.viewer.panel.widgets import on_change
from kachaka_isaac_sim.viewer.panel.wording import describe, name_of

_PERIOD = 0.2  # s: faster figures cannot be read
_QUEUE_SHOWN = 4
_LOW_BATTERY = 20.0  # %


class StatusPanel:
    def __init__(self, gui: viser.GuiApi, link: Link) -> None:
        self._link, self._due = link, 0.0
        self._names = [firmware.robot.name for firmware in link.simulation.robots]
        if len(self._names) > 1:
            on_change(gui.add_dropdown("Robot", self._names), self._choose)
        self._html = gui.add_html("")

    def show(self, moment: Moment, robot: RobotMoment) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _PERIOD
            self._html.content = status_html(moment.time, robot, self._link.refusal)

    def _choose(self, name: str) -> None:
        self._link.chosen, self._link.refusal = self._names.index(name), None


def status_html(seconds: float, robot: RobotMoment, refusal: RobotError | None) -> str:
    battery, (x, y, yaw) = robot.battery, robot.pose
    errors = "\n".join(f"{code.title_en} ({code:d})" for code in robot.errors)
    rows = [
        Row("Time", f"{seconds:.1f} s"),
        Row(
            "Battery",
            f"{battery.level:.0f} %{', charging' if battery.charging else ''}",
            theme.WARNING if battery.level < _LOW_BATTERY else None,
        ),
        Row("Pose", f"{x:z.2f} m, {y:z.2f} m, {yaw:z.2f} rad"),
        Row("Speed", f"{robot.speed:z.2f} m/s{', front stop' if robot.front_stop.blocked else ''}"),
        Row("Carrying", name_of(robot.carried, robot.shelves) or "nothing"),
        Row("Queue", _queue(robot)),
        Row("Errors", errors or "none", theme.BAD if errors else None),
        _result(robot),
    ]
    if robot.faults:
        rows.append(Row("Faults", "\n".join(robot.faults), theme.WARNING))
    if refusal:
        rows.append(Row("Refused", f"{refusal} ({refusal.code:d})", theme.BAD))
    return _activity(robot) + table(rows)


def _activity(robot: RobotMoment) -> str:
    if ErrorCode.PAUSED in robot.errors:
        return headline("Stopped: press the power button", theme.BAD)
    if robot.running:
        return headline(_in_words(robot.running.command, robot), theme.ACCENT)
    if robot.manual:
        return headline("Manual mode", theme.WARNING)
    return headline("Charging" if robot.battery.charging else "Idle", theme.GOOD)


def _queue(robot: RobotMoment) -> str:
    lines = [_in_words(each.command, robot) for each in robot.queued[:_QUEUE_SHOWN]]
    if more := len(robot.queued) - len(lines):
        lines.append(f"and {more} more")
    return "\n".join(lines) or "empty"


def _result(robot: RobotMoment) -> Row:
    if robot.outcome is None:
        return Row("Last result", "none")
    command, error = _in_words(robot.outcome.command, robot), robot.outcome.error
    if error is None:
        return Row("Last result", f"{command}: done", theme.GOOD)
    colour = theme.WARNING if error is ErrorCode.CANCELLED else theme.BAD
    return Row("Last result", f"{command}: {robot.outcome.message} ({error:d})", colour)


def _in_words(command: Command, robot: RobotMoment) -> str:
    return describe(command, robot.locations, robot.shelves)
