"""How values travel from the simulation up to the front ends."""

import itertools
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

# One counter serves every feed, because the official client carries a cursor from one RPC to
# another. It starts as high as a real robot's, which shows up clients that store it in 32 bits.
next_cursor: Callable[[], int] = itertools.count(10**13).__next__


class Event(Generic[T]):
    """Passes each value to every listener, on the emitting thread. Listeners must not block."""

    def __init__(self) -> None:
        self._listeners: tuple[Callable[[T], None], ...] = ()

    def listen(self, listener: Callable[[T], None]) -> None:
        self._listeners = (*self._listeners, listener)

    def unlisten(self, listener: Callable[[T], None]) -> None:
        self._listeners = tuple(other for other in self._listeners if other != listener)

    def emit(self, value: T) -> None:
        for listener in self._listeners:
            listener(value)


class Feed(Event[T]):
    """The latest of a series of immutable values. One thread publishes; any thread reads."""

    def __init__(self, value: T) -> None:
        super().__init__()
        # One attribute, so that a reader never pairs a cursor with another cursor's value.
        self.latest: tuple[int, T] = (next_cursor(), value)
        self.value = value  # a property would cost the loop a percent

    def publish(self, value: T) -> None:
        self.value = value
        self.latest = (next_cursor(), value)
        if self._listeners:
            self.emit(value)

    def update(self, value: T) -> None:
        """Publish `value` only if it is news, so that polls of a state stay quiet."""
        if value != self.latest[1]:
            self.publish(value)
