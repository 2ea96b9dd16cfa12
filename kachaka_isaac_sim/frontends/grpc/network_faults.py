"""Acts out the faults of the network on each call of the robot's service.

What a stall or a drop does to the connection itself is the job of `wire.py`.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import grpc

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint
from kachaka_isaac_sim.sim.simulation import Network

_Unary = Callable[[Any, Context], Awaitable[Any]]
_Streaming = Callable[[Any, Context], AsyncIterator[Any]]

_CLEAR = Network()
_DEADLINE_SHARE = 0.9  # after which a quiet poll ends; observed: about 9 s of 10


class FaultyNetwork:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._network = endpoint, endpoint.robot.network
        self._loop = loop = asyncio.get_running_loop()
        self._open: dict[asyncio.Timeout, float | None] = {}  # with when a poll ends at the latest
        self._network.listen(endpoint.wire.follow)
        self._network.listen(lambda network: None if loop.is_closed() else self._notify(network))

    def around_unary(self, method: _Unary, is_last_word: bool = False) -> _Unary:
        """`is_last_word`: its reply gets out although the call itself drops the connection."""

        async def call(request: Any, context: Context) -> Any:
            latest = self._latest_end(context) if isinstance(request, pb2.GetRequest) else None
            await self._cross(context)
            if is_last_word:
                self._endpoint.wire.spare(context.peer())
                return await method(request, context)
            limit = asyncio.timeout(None)
            try:
                async with limit:
                    self._open[limit] = latest
                    self._set_limit(limit, latest, self._network.value)
                    reply = await method(request, context)
            except TimeoutError:
                await self._cross(context)
                return await context.abort(grpc.StatusCode.CANCELLED, "Cancelled")
            finally:
                self._open.pop(limit, None)
            await self._cross(context)
            return reply

        return call

    def around_streaming(self, method: _Streaming) -> _Streaming:
        async def call(request: Any, context: Context) -> AsyncIterator[Any]:
            await self._cross(context)
            async for reply in method(request, context):
                await self._cross(context, delayed=False)  # they travel one behind the other
                yield reply

        return call

    def _latest_end(self, context: Context) -> float:
        left: float | None = context.time_remaining()
        return math.inf if left is None else self._loop.time() + _DEADLINE_SHARE * left

    async def _cross(self, context: Context, delayed: bool = True) -> None:
        """One way, from the client or to it."""
        cursor, network = self._network.latest
        if network == _CLEAR:
            return
        if delayed and network.round_trip:
            await asyncio.sleep(network.round_trip / 2)
        while network.stalled and not network.is_down:
            cursor, network = await self._endpoint.read(self._network, cursor)
        if network.is_down:
            self._endpoint.wire.turn_away(context.peer())
            await context.abort(grpc.StatusCode.UNAVAILABLE, "Socket closed")

    def _notify(self, network: Network) -> None:
        def update_open_calls() -> None:
            for limit, latest in self._open.items():
                if not limit.expired():
                    self._set_limit(limit, latest, network)

        self._loop.call_soon_threadsafe(update_open_calls)

    def _set_limit(self, limit: asyncio.Timeout, latest: float | None, network: Network) -> None:
        if network.is_down:
            limit.reschedule(self._loop.time())
        elif latest is not None and network.poll_timeout:
            limit.reschedule(limit.when() or min(self._loop.time() + network.poll_timeout, latest))
        elif limit.when() is not None:
            limit.reschedule(None)
