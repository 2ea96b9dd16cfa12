"""Long polls: a cursor equal to the latest waits for news; any other gets the latest at once."""

import asyncio
from typing import Generic, TypeVar

from kachaka_isaac_sim.feeds import Feed

T = TypeVar("T")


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
