"""The action that runs a command and reports how it truly ended."""

import dataclasses
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from kachaka_interfaces.action import ExecKachakaCommand
from kachaka_isaac_sim.config.values import snake_name
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.frontends.ros.robot_node import RobotNode
from kachaka_isaac_sim.sim.controls import robot_api

_NAME = "kachaka_command/execute"

# By command_type. The message has no fields for the gRPC API's other commands.
_KINDS: dict[int, type[model.Command]] = {
    1: model.MoveShelf,
    2: model.ReturnShelf,
    5: model.UndockShelf,
    7: model.MoveToLocation,
    8: model.ReturnHome,
    9: model.DockShelf,
    12: model.Speak,
    13: model.MoveToPose,
    19: model.Localize,
    23: model.DepartFromCharger,
}


class CommandAction:
    def __init__(self, handle: RobotNode, executor: Any) -> None:
        self._handle, self._executor = handle, executor
        self._endings: dict[str, Any] = {}  # by command id; the simulation thread's own
        self._command_ids: dict[bytes, str] = {}  # by goal id; the executor thread's own
        handle.firmware.commands.finished.listen(self._on_finished)
        handle.firmware.commands.dropped.listen(self._on_dropped)
        ActionServer(
            handle.node,
            ExecKachakaCommand,
            _NAME,
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._consider,
            cancel_callback=self._cancel,
        )

    def abort_all(self) -> bool:
        """Once the simulation has stopped. Returns whether any goal was open."""
        open_ids = list(self._endings)
        for command_id in open_ids:
            self._end(command_id, ErrorCode.CANCELLED, "the simulator was stopped")
        return bool(open_ids)

    def _consider(self, goal: Any) -> Any:
        if (kind := goal.kachaka_command.command_type) in _KINDS:
            return GoalResponse.ACCEPT
        reason = f"command_type {kind} is none of {', '.join(map(str, _KINDS))}"
        self._handle.rejected(_NAME, RobotError(ErrorCode.INVALID_REQUEST, reason))
        return GoalResponse.REJECT

    async def _execute(self, goal_handle: Any) -> Any:
        goal, ending = goal_handle.request, Future(executor=self._executor)
        order = model.Order(_command(goal.kachaka_command), goal.cancel_all, goal.tts_on_success)

        def start() -> str:
            command_id = self._handle.apply(robot_api.start_command(order))
            self._endings[command_id] = ending
            return command_id

        try:
            if goal_handle.is_cancel_requested:
                raise RobotError(ErrorCode.CANCELLED)
            self._command_ids[bytes(goal_handle.goal_id.uuid)] = self._handle.call(start)
            error, message = await ending
            del self._command_ids[bytes(goal_handle.goal_id.uuid)]
        except RobotError as refusal:
            error, message = refusal.code, str(refusal)
        if error is None:
            goal_handle.succeed()
        elif goal_handle.is_cancel_requested:
            goal_handle.canceled()
        else:
            goal_handle.abort()
        return ExecKachakaCommand.Result(
            success=error is None, error_code=int(error or 0), message=message
        )

    def _cancel(self, goal_handle: Any) -> Any:
        if command_id := self._command_ids.get(bytes(goal_handle.goal_id.uuid)):
            self._handle.tell(robot_api.cancel_by_id(command_id), _NAME)
        return CancelResponse.ACCEPT

    def _on_finished(self, outcome: model.Outcome) -> None:
        self._end(outcome.id, outcome.error, outcome.message)

    def _on_dropped(self, command_ids: tuple[str, ...]) -> None:
        for command_id in command_ids:
            self._end(command_id, ErrorCode.CANCELLED, "a reset dropped the command")

    def _end(self, command_id: str, error: ErrorCode | None, message: str) -> None:
        if ending := self._endings.pop(command_id, None):
            ending.set_result((error, message))
            self._executor.wake()


def _command(message: Any) -> model.Command:
    """A field of MoveShelf, say, is named move_shelf_command_FIELD in the message."""
    kind = _KINDS[message.command_type]
    names = {
        field.name: f"{snake_name(kind)}_command_{field.name}" for field in dataclasses.fields(kind)
    }
    return kind(
        **{key: getattr(message, name) for key, name in names.items() if hasattr(message, name)}
    )
