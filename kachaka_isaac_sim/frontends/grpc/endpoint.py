"""One robot as the RPCs reach it, from the event loop.

In a long poll, a cursor equal to the latest waits for news; any other gets the latest at once.
"""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

import grpc

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.commands.model import Localize, Outcome
from kachaka_isaac_sim.frontends.grpc.results import ResultQueue
from kachaka_isaac_sim.frontends.grpc.stamps import EpochStamps
from kachaka_isaac_sim.frontends.grpc.wire import Wire
from kachaka_isaac_sim.sim.runner import Handle, Runner

T = TypeVar("T")

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

_log = logging.getLogger(__name__)

_EARLIER = Outcome("command-000000", Localize(), None, "", 0.0)  # from before the run


class Poller(Generic[T]):
    """Lets coroutines wait on a feed that another thread publishes."""

    def __init__(self, feed: Feed[T]) -> None:
        self._feed, self._loop = feed, asyncio.get_running_loop()
        self._news = asyncio.Event()
        self._wanted = False  # a feed that nobody waits for costs its publisher no wake-up
        feed.listen(self._on_publish)

    async def read(self, cursor: int) -> tuple[int, T]:
        while (latest := self._feed.latest)[0] == cursor:
            self._wanted = True
            if self._feed.latest is latest:  # else it was published before the flag was up
                await self._news.wait()
        return latest

    def _on_publish(self, _: T) -> None:
        if self._wanted:
            self._wanted = False
            self._loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        self._news.set()
        self._news.clear()


def to_result(error: ErrorCode | None) -> pb2.Result:
    return pb2.Result(success=error is None, error_code=error or 0)


def refusal(what: str, error: RobotError) -> pb2.Result:
    """A result carries only a code, so the reason goes to the log."""
    # The official client turns manual mode on by sending a velocity first.
    if error.code is not ErrorCode.NOT_IN_MANUAL:
        _log.info("%s refused with %d: %s", what, error.code, error)
    return to_result(error.code)


class Endpoint(Handle):
    """A handle whose waits do not block the event loop."""

    def __init__(self, runner: Runner, index: int, epoch: int | None) -> None:
        super().__init__(runner, index)
        self.stamps = EpochStamps(lambda: self.simulation.clock.time, epoch=epoch)
        api = self.config.api
        self.results = ResultQueue(api.result_hold, _EARLIER if api.starts_with_result else None)
        self.wire = Wire()
        self._pollers: dict[Feed[Any], Poller[Any]] = {}
        base, cameras = self.base, self.hardware.cameras
        self._of_sensors: set[Feed[Any]] = {  # a resting robot publishes these only when asked
            *(base.lidar.scan, base.imu, base.localization.belief),
            *(base.odometry.wheel, base.odometry.fused, cameras.exposure, cameras.analysed),
        }

    async def read(self, feed: Feed[T], cursor: int) -> tuple[int, T]:
        if feed not in self._pollers:
            self._pollers[feed] = Poller(feed)
        if feed not in self._of_sensors:
            return await self._pollers[feed].read(cursor)
        rest, reader = self.robot.rest, object()
        rest.watchers.add(reader)
        try:
            if rest.is_stale:
                await self.call_async(rest.refresh)
            return await self._pollers[feed].read(cursor)
        finally:
            rest.watchers.discard(reader)

    async def poll(self, feed: Feed[T], request: pb2.GetRequest) -> tuple[pb2.Metadata, T]:
        cursor, value = await self.read(feed, request.metadata.cursor)
        return pb2.Metadata(cursor=cursor), value

    async def call_async(self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.runner.call(function))

    async def ask_async(self, request: Request[T]) -> T:
        return await asyncio.wrap_future(self.post(request))

    async def result_of(self, request: Request[Any]) -> pb2.Result:
        try:
            await self.ask_async(request)
        except RobotError as error:
            return refusal(request.name, error)
        return to_result(None)

    def header(self, simulated_time: float, frame: str) -> pb2.RosHeader:
        return pb2.RosHeader(stamp_nsec=self.stamps.nanoseconds(simulated_time), frame_id=frame)
