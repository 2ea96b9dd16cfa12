"""One robot's node, and the pump that hands its feeds to the node's publishers."""

import collections
import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.sim.runner import Handle, Runner

T = TypeVar("T")

_SHORTEST_ROUND = 0.004  # s: a fast simulation's values are skipped, so that ROS cannot slow it
_STOP_CHECK = 0.1  # s
_BACKLOG = 1000  # events

_log = logging.getLogger(__name__)


class RobotNode(Handle):
    """A handle with the rclpy node that speaks for its robot."""

    def __init__(
        self, node: Any, runner: Runner, index: int, prefix: str, stopping: threading.Event
    ) -> None:
        super().__init__(runner, index)
        self.node, self._prefix = node, prefix
        self.stopping, self.is_first = stopping, index == 0  # the first speaks for the world too
        self._last_refusal = ""
        self.robot.rest.watchers.add(self)

    def frame(self, name: str) -> str:
        """A fleet shares the map's frame, and no other."""
        return name if name == frames.MAP else self._prefix + name

    def own(self, transforms: Iterable[frames.Transform]) -> list[frames.Transform]:
        return [
            each._replace(parent=self.frame(each.parent), child=self.frame(each.child))
            for each in transforms
        ]

    def tell(self, request: Request[Any], source: str) -> None:
        """Post without waiting. A topic has no reply, so a refusal goes to the log."""

        def check(future: Future[Any]) -> None:
            if isinstance(error := future.exception(), RobotError):
                self.rejected(source, error)
            elif error:
                _log.error("%s failed inside the simulator", source, exc_info=error)

        self.post(request).add_done_callback(check)

    def rejected(self, source: str, error: RobotError) -> None:
        line = f"{source} rejected with {error.code:d}: {error}"
        if line != self._last_refusal:  # a topic may repeat it many times a second
            _log.warning("%s", line)
        self._last_refusal = line


class Pump:
    """Hands feeds and events to handlers on a thread of its own, in the order of registration."""

    def __init__(self, handle: RobotNode) -> None:
        self._handle, self._news = handle, threading.Event()
        self._feeds: list[tuple[Feed[Any], Callable[[Any], None]]] = []
        self._cursors: list[int] = []  # they outlast `run`, so a value that fails is not retried
        self._events: collections.deque[Callable[[], None]] = collections.deque(maxlen=_BACKLOG)

    def follow(self, feed: Feed[T], handler: Callable[[T], None]) -> None:
        """`handler` gets the present value, and then the latest whenever there is a newer."""
        self._feeds.append((feed, handler))
        self._cursors.append(0)
        feed.listen(self._wake)

    def relay(self, event: Event[T], handler: Callable[[T], None]) -> None:
        def keep(value: T) -> None:
            self._events.append(lambda: handler(value))
            self._wake(value)

        event.listen(keep)

    def run(self) -> None:
        cursors = self._cursors
        while not self._handle.stopping.wait(_SHORTEST_ROUND):
            self._news.clear()
            # Read backwards: a later handler must not get a newer value than an earlier one.
            latest = [feed.latest for feed, _ in reversed(self._feeds)][::-1]
            while self._events:
                self._events.popleft()()
            for index, (cursor, value) in enumerate(latest):
                if cursor != cursors[index]:
                    cursors[index] = cursor
                    self._feeds[index][1](value)
            self._news.wait(_STOP_CHECK)

    def _wake(self, _: object) -> None:
        if not self._news.is_set():
            self._news.set()
