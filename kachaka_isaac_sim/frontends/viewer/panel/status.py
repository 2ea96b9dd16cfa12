"""The chosen robot's state, in words."""

import math
import time
from collections.abc import Iterable, Iterator

import viser

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.firmware.commands.model import Command
from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.panel.widgets import Row, headline, on_change, table
from kachaka_isaac_sim.frontends.viewer.scene.picking import KIND_NAMES
from kachaka_isaac_sim.frontends.viewer.selection import Selection
from kachaka_isaac_sim.frontends.viewer.state import RobotState, SceneState
from kachaka_isaac_sim.frontends.viewer.theme import Colour
from kachaka_isaac_sim.scene.site import Location, Shelf
from kachaka_isaac_sim.systems.robot.contacts import Collision

_PERIOD = 0.2  # s: faster figures cannot be read
_QUEUE_SHOWN = 4
_LOW_BATTERY = 20.0  # %

_LONGEST_QUOTE = 80  # characters
_AT_AN_EDGE = "A step is ahead, so it will not drive forward. Back away."


class StatusPanel:
    def __init__(self, gui: viser.GuiApi, selection: Selection) -> None:
        self._selection, self._due = selection, 0.0
        self._names = [robot.name for robot in selection.simulation.robots]
        self._robot = gui.add_dropdown("Robot", self._names, visible=len(self._names) > 1)
        on_change(self._robot, self.choose)
        self._html = gui.add_html("")

    def show(self, state: SceneState, robot: RobotState) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due, selection = now + _PERIOD, self._selection
            self._html.content = (
                status_html(state.time, robot, selection.refusal)
                + (building_html(state, robot) if len(state.world.levels) > 1 else "")
                + table([*_chosen(state, robot, selection.body), *_fleet(state)])
            )

    def choose(self, name: str) -> None:
        self._selection.choose(self._names.index(name))
        self._robot.value = name  # type: ignore[misc]


def status_html(seconds: float, robot: RobotState, refusal: RobotError | None) -> str:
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
    if robot.collision:
        rows.append(Row("Collision", _collision(robot.collision), theme.BAD))
    if robot.is_at_an_edge and not robot.is_in_a_drop:
        rows.append(Row("Held", _AT_AN_EDGE, theme.WARNING))
    faults = {"Faults": robot.faults, "Done once": robot.done_once, "To come": robot.to_come}
    rows += (Row(label, "\n".join(each), theme.WARNING) for label, each in faults.items() if each)
    if refusal:
        rows.append(Row("Refused", f"{refusal} ({refusal.code:d})", theme.BAD))
    return headline(*activity(robot)) + table(rows)


def _collision(collision: Collision) -> str:
    (x, y, _), count = collision.pose, f"\n{collision.number} in all" * (collision.number > 1)
    return f"with {collision.other} at ({x:z.2f}, {y:z.2f}), at {collision.time:.1f} s{count}"


def _chosen(state: SceneState, robot: RobotState, name: str) -> Iterator[Row]:
    for body in (body for body in state.world.bodies if body.name == name):
        yield Row("Chosen", f"{name_of(name, robot.shelves)}: {KIND_NAMES.get(body.kind, name)}")


def _fleet(state: SceneState) -> Iterator[Row]:
    """A line for each robot, with its troubles under it. Those that have any come first."""
    rows = []
    for robot in state.robots if len(state.robots) > 1 else ():
        doing, colour = activity(robot)
        troubles = [*(code.title_en for code in robot.errors), *robot.faults, *robot.done_once]
        troubles += [f"Collision: {robot.collision.other}"] if robot.collision else []
        is_troubled = bool(troubles) or colour == theme.BAD
        rows.append(
            Row(robot.name, "\n".join((doing, *troubles)), theme.BAD if is_troubled else None)
        )
    return iter(sorted(rows, key=lambda row: row.colour is None))


def building_html(state: SceneState, robot: RobotState) -> str:
    is_lost = robot.map_id != robot.level
    level = robot.level + f", with the map of {robot.map_id}" * is_lost
    rows = [Row("Level", level, theme.WARNING if is_lost else None)]
    for name, lift in state.lifts.items():
        door = {0: "shut", 1: "open"}.get(lift["door"], "moving")
        text = f"at {lift['level']}, door {door}"
        if lift["motion"] != "stopped":
            text = f"going {lift['motion']} from {lift['level']}"
        rows.append(Row(f"Lift {name}", text + ", out of service" * (not lift["in_service"])))
    return table(rows)


def activity(robot: RobotState) -> tuple[str, Colour]:
    if robot.is_in_a_drop:
        return "Stuck in a drop; it needs a reset", theme.BAD
    if ErrorCode.PAUSED in robot.errors:
        return "Stopped until the power button is pressed", theme.BAD
    if robot.running:
        return _in_words(robot.running.command, robot), theme.ACCENT
    if robot.manual:
        return "Manual mode", theme.WARNING
    if robot.errors:
        return robot.errors[0].title_en, theme.BAD
    if robot.outcome and robot.outcome.error not in (None, ErrorCode.CANCELLED):
        return f"Failed: {_in_words(robot.outcome.command, robot)}", theme.BAD
    return "Charging" if robot.battery.charging else "Idle", theme.GOOD


def _queue(robot: RobotState) -> str:
    lines = [_in_words(each.command, robot) for each in robot.queued[:_QUEUE_SHOWN]]
    if more := len(robot.queued) - len(lines):
        lines.append(f"and {more} more")
    return "\n".join(lines) or "empty"


def _result(robot: RobotState) -> Row:
    if robot.outcome is None:
        return Row("Last result", "none")
    command, error = _in_words(robot.outcome.command, robot), robot.outcome.error
    if error is None:
        return Row("Last result", f"{command}: done", theme.GOOD)
    colour = theme.WARNING if error is ErrorCode.CANCELLED else theme.BAD
    return Row("Last result", f"{command}: {robot.outcome.message} ({error:d})", colour)


def _in_words(command: Command, robot: RobotState) -> str:
    return describe(command, robot.locations, robot.shelves)


def name_of(wanted_id: str, known: Iterable[Location | Shelf]) -> str:
    return next((each.name for each in known if each.id == wanted_id), "") or wanted_id


def describe(
    command: model.Command, locations: Iterable[Location], shelves: Iterable[Shelf]
) -> str:
    match command:
        case model.MoveShelf(shelf, location):
            return f"Deliver {name_of(shelf, shelves)} to {name_of(location, locations)}"
        case model.ReturnShelf(shelf):
            return f"Return {name_of(shelf, shelves) or 'the shelf'}"
        case model.UndockShelf(shelf):
            return f"Undock {name_of(shelf, shelves) or 'the shelf'}"
        case model.DockShelf():
            return "Dock the shelf ahead"
        case model.DockAnyShelfWithRegistration(location):
            return f"Dock any shelf at {name_of(location, locations)}"
        case model.MoveToLocation(location):
            return f"Go to {name_of(location, locations)}"
        case model.MoveToPose(x, y):
            return f"Go to ({x:z.2f}, {y:z.2f})"
        case model.ReturnHome():
            return "Return to the charger"
        case model.DepartFromCharger():
            return "Leave the charger"
        case model.MoveForward(distance):
            return f"Move {abs(distance):g} m {'back' if distance < 0 else 'forward'}"
        case model.RotateInPlace(angle):
            return f"Turn {abs(math.degrees(angle)):.0f}° {'right' if angle < 0 else 'left'}"
        case model.MoveByVelocityWithMutedSensors(velocity, seconds):
            return f"Move at {velocity:g} m/s for {seconds:g} s with muted sensors"
        case model.Localize():
            return "Localise"
        case model.Speak(text):
            return f"Say “{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”"
        case model.Lock(seconds):
            return f"Wait for {seconds:g} s"
        case _:
            return str(command)
