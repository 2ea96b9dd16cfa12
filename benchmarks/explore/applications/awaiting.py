"""A careful application on asyncio: it sleeps in long polls, and takes a shelf out and back."""

import asyncio
import sys
from typing import Any

import grpc
from kachaka_api.generated import kachaka_api_pb2 as pb2
from kachaka_api.generated.kachaka_api_pb2_grpc import KachakaApiStub

_COMMAND_TIME, _DEADLINE, _PAUSE = 90.0, 20.0, 2.0  # s


async def run(stub: Any, command: pb2.Command) -> bool:
    request = pb2.StartCommandRequest(command=command, cancel_all=True)
    reply, cursor = await stub.StartCommand(request, timeout=_DEADLINE), 0
    while reply.result.success:
        try:
            poll = pb2.GetRequest(metadata={"cursor": cursor})
            history = await stub.GetHistoryList(poll, timeout=_DEADLINE)
        except grpc.RpcError:
            await asyncio.sleep(_PAUSE)
            continue
        cursor = history.metadata.cursor
        for entry in history.histories:
            if entry.id == reply.command_id:
                return bool(entry.success)
    return False


async def insist(stub: Any, command: pb2.Command) -> bool:
    for attempt in range(4):
        await asyncio.sleep(10 * attempt)
        try:
            if await asyncio.wait_for(run(stub, command), _COMMAND_TIME):
                return True
        except (TimeoutError, grpc.RpcError) as error:
            print(f"trying again after {type(error).__name__}")
    return False


async def main(address: str) -> int:
    trip = {"target_shelf_id": "S01", "destination_location_id": "L01"}
    commands = (
        pb2.Command(move_shelf_command=trip),
        pb2.Command(return_shelf_command={"target_shelf_id": "S01"}),
    )
    async with grpc.aio.insecure_channel(address) as channel:
        stub = KachakaApiStub(channel)  # type: ignore[arg-type]
        for command in commands:
            if not await insist(stub, command):
                return 3
    return 0


sys.exit(asyncio.run(main(sys.argv[1])))
