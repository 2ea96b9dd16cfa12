"""What every RPC needs to reach one robot."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import grpc
from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.polling import Poller
from kachaka_isaac_sim.api.results import ResultDesk
from kachaka_isaac_sim.api.stamps import EpochStamps
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.simulation.runner import Runner
from kachaka_isaac_sim.simulation.simulation import Request

T = TypeVar("T")
Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

_log = logging.getLogger(__name__)


def to_result(error: ErrorCode | None) -> pb2.Result:
    return pb2.Result(success=error is None, error_code=error or 0)


def refusal(what: str, error: RobotError) -> pb2.Result:
    """A result carries only a code, so the reason goes to the log."""
    # The official client turns manual mode on by sending a velocity first.
    if error.code is not ErrorCode.NOT_IN_MANUAL:
        _log.info("%s refused with %d: %s", what, error.code, error)
    return to_result(error.code)


class Link:
    """From the event loop, only the feeds of `firmware` and `robot` may be touched."""

    def __init__(self, runner: Runner, robot_index: int) -> None:
        self._runner, self._index = runner, robot_index
        self.simulation = runner.simulation
        self.config = self.simulation.config
        self.firmware = self.simulation.robots[robot_index]
        self.robot = self.firmware.robot
        self.stamps = EpochStamps(lambda: self.simulation.clock.time)
        self.results = ResultDesk(self.config.api.result_hold)
        self._pollers: dict[Feed[Any], Poller[Any]] = {}

    async def read(self, feed: Feed[T], cursor: int) -> tuple[int, T]:
        if feed not in self._pollers:
            self._pollers[feed] = Poller(feed)
        return await self._pollers[feed].read(cursor)

    async def poll(self, feed: Feed[T], request: pb2.GetRequest) -> tuple[pb2.Metadata, T]:
        cursor, value = await self.read(feed, request.metadata.cursor)
        return pb2.Metadata(cursor=cursor), value

    async def call(self, function: Callable[[], T]) -> T:
        """Run `function` on the simulation thread."""
        return await asyncio.wrap_future(self._runner.call(function))

    def apply(self, request: Request[T]) -> T:
        """Only within `call`."""
        return self.simulation.apply(request, self._index)

    async def post(self, request: Request[T]) -> T:
        return await self.call(lambda: self.apply(request))

    async def result_of(self, request: Request[Any]) -> pb2.Result:
        try:
            await self.post(request)
        except RobotError as error:
            return refusal(type(request).__name__, error)
        return to_result(None)

    def header(self, simulated_time: float, frame: str) -> pb2.RosHeader:
        return pb2.RosHeader(stamp_nsec=self.stamps.nanoseconds(simulated_time), frame_id=frame)
