"""What a channel's keepalive pings would make of a stalled connection, on simulated time."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator
from typing import NamedTuple

from kachaka_isaac_sim.frontends.grpc.endpoint import Endpoint


class PingTimeoutError(Exception):
    """A ping got no answer in time."""


class Keepalive(NamedTuple):
    """As the application's channel sends it with each call."""

    period: float  # s between pings
    timeout: float  # s that each may go unanswered
    most_pings: int  # that follow a call; 0: any number
    since: float  # s of simulated time from which the periods count


@contextlib.asynccontextmanager
async def pinging(endpoint: Endpoint, keepalive: Keepalive | None) -> AsyncIterator[None]:
    """Around a call, which it ends with PingTimeoutError."""
    if keepalive is None:
        yield
        return
    try:
        async with asyncio.timeout(None) as limit:
            watch = asyncio.create_task(_watch(endpoint, keepalive, limit))
            try:
                yield
            finally:
                watch.cancel()
    except TimeoutError:
        raise PingTimeoutError from None


async def _watch(endpoint: Endpoint, keepalive: Keepalive, limit: asyncio.Timeout) -> None:
    """It sets no timer while all is well, which would hide that nothing can wake the caller."""
    period, timeout, most_pings, since = keepalive
    loop, cursor = asyncio.get_running_loop(), 0
    last = loop.time() + most_pings * period if most_pings else math.inf
    while True:
        cursor, network = await endpoint.read(endpoint.robot.network, cursor)
        if limit.expired():
            return
        if not network.stalled:
            limit.reschedule(None)
        elif limit.when() is None:
            ping = since + period * max(math.ceil((loop.time() - since) / period), 1)
            limit.reschedule(ping + timeout if ping <= last else None)
