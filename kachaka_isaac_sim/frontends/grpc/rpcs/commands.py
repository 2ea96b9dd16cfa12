"""Starting, watching and ending commands."""

import asyncio
from collections.abc import Callable

import grpc

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint, T, refusal, to_result
from kachaka_isaac_sim.frontends.grpc.messages import command_to_message, order_from_request
from kachaka_isaac_sim.frontends.grpc.results import DroppedError
from kachaka_isaac_sim.sim.controls import robot_api


class CommandRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._loop = endpoint, asyncio.get_running_loop()
        self._results = endpoint.results
        self._shortcuts = Feed(endpoint.config.shortcuts)
        commands = endpoint.firmware.commands
        commands.finished.listen(self._on_loop(self._results.on_finished))
        commands.replacing.listen(self._on_loop(self._results.on_finished))
        commands.shown.listen(self._on_loop(self._results.on_running))
        commands.dropped.listen(self._on_loop(self._results.on_reset))

    def _on_loop(self, listener: Callable[[T], None]) -> Callable[[T], None]:
        def forward(value: T) -> None:
            self._loop.call_soon_threadsafe(listener, value)

        return forward

    async def start_command(
        self, request: pb2.StartCommandRequest, context: Context
    ) -> pb2.StartCommandResponse:
        peer = context.peer()

        def start() -> str:
            command_id = self._endpoint.apply(robot_api.start_command(order_from_request(request)))
            # Sent from this thread, it reaches the queue before the command's result can.
            self._loop.call_soon_threadsafe(self._results.on_started, command_id, peer)
            return command_id

        try:
            command_id = await self._endpoint.call_async(start)
        except RobotError as error:
            return pb2.StartCommandResponse(result=refusal("StartCommand", error))
        return pb2.StartCommandResponse(result=to_result(None), command_id=command_id)

    async def get_shortcuts(self, request: pb2.GetRequest, _: Context) -> pb2.GetShortcutsResponse:
        metadata, shortcuts = await self._endpoint.poll(self._shortcuts, request)
        entries = [pb2.Shortcut(id=shortcut.id, name=shortcut.name) for shortcut in shortcuts]
        return pb2.GetShortcutsResponse(metadata=metadata, shortcuts=entries)

    async def start_shortcut_command(
        self, request: pb2.StartShortcutCommandRequest, _: Context
    ) -> pb2.StartShortcutCommandResponse:
        shortcut = robot_api.start_shortcut(request.target_shortcut_id, request.cancel_all)
        return pb2.StartShortcutCommandResponse(result=await self._endpoint.result_of(shortcut))

    async def cancel_command(self, *_: object) -> pb2.CancelCommandResponse:
        command = await self._endpoint.ask_async(robot_api.cancel_command())
        return pb2.CancelCommandResponse(
            result=to_result(None), command=command_to_message(command) if command else None
        )

    async def proceed(self, *_: object) -> pb2.ProceedResponse:
        return pb2.ProceedResponse(result=await self._endpoint.result_of(robot_api.proceed()))

    async def get_command_state(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetCommandStateResponse:
        metadata, running = await self._endpoint.poll(self._results.state, request)
        if running is None:
            return pb2.GetCommandStateResponse(metadata=metadata, state=pb2.COMMAND_STATE_PENDING)
        return pb2.GetCommandStateResponse(
            metadata=metadata,
            state=pb2.COMMAND_STATE_PENDING if running.is_pending else pb2.COMMAND_STATE_RUNNING,
            command=command_to_message(running.command),
            command_id=running.id,
        )

    async def get_last_command_result(
        self, request: pb2.GetRequest, context: Context
    ) -> pb2.GetLastCommandResultResponse:
        try:
            cursor, outcome = await self._results.read(request.metadata.cursor, context.peer())
        except DroppedError:
            await context.abort(grpc.StatusCode.CANCELLED, "a reset dropped the command")
        metadata = pb2.Metadata(cursor=cursor)
        if outcome is None:
            return pb2.GetLastCommandResultResponse(metadata=metadata)
        return pb2.GetLastCommandResultResponse(
            metadata=metadata,
            result=to_result(outcome.error),
            command=command_to_message(outcome.command),
            command_id=outcome.id,
        )

    async def get_history_list(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetHistoryListResponse:
        metadata, history = await self._endpoint.poll(
            self._endpoint.firmware.commands.history, request
        )
        entries = [
            pb2.History(
                id=outcome.id,
                command=command_to_message(outcome.command),
                success=outcome.error is None,
                error_code=outcome.error or 0,
                command_executed_time=self._endpoint.stamps.nanoseconds(outcome.start_time)
                // 10**9,
            )
            for outcome in history
        ]
        return pb2.GetHistoryListResponse(metadata=metadata, histories=entries)
