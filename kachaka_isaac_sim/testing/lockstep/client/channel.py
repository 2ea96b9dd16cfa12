"""A gRPC channel whose calls travel over the lockstep connection, and so on simulated time."""

import functools
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import grpc
from grpc import _channel

from .connection import PING_TIMEOUT, Call, Connection
from .threads import wait_until

Codec = Callable[[Any], Any] | None

_NEVER = 2**31 - 1  # ms: gRPC's own way to switch keepalive off


class Line:
    """What both kinds of channel share: the way to one robot, and the calls that are open on it."""

    def __init__(
        self, connection: Callable[[], Connection], robot: int, options: Iterable[tuple[str, Any]]
    ) -> None:
        self._connection, self._robot = connection, robot
        given = dict(options)
        self._max_bytes, self._pings = given.get("grpc.max_receive_message_length"), _pings(given)
        self._heard_at: int | None = None  # ns; None: it is not connected
        self._calls: list[Call] = []
        self.is_closed = False

    def start(
        self, method: str, requests: Iterable[Any], serialize: Codec, timeout: float | None
    ) -> Call:
        data = [serialize(each) if serialize else each for each in requests]
        seconds = None if timeout is None else float(timeout)
        connection, keepalive = self._connection(), None
        if self._pings:
            self._heard_at = connection.now if self._heard_at is None else self._heard_at
            keepalive = (*self._pings, self._heard_at / 1e9)
        call = connection.start_call(self._robot, method, data, seconds, self._max_bytes, keepalive)
        if keepalive:
            call.listeners.append(functools.partial(self._on_news, call))
        self._calls = [*(each for each in self._calls if not each.status), call]
        return call

    def close(self) -> None:
        self.is_closed = True
        for call in self._calls:
            call.cancel("Channel closed!")

    def _on_news(self, call: Call) -> None:
        if call.status == PING_TIMEOUT:  # the other calls were on the same connection
            self._heard_at = None
            for other in self._calls:
                if not other.status:
                    other.give_up(*PING_TIMEOUT)
        elif call.replies:
            self._heard_at = self._connection().now


def _pings(options: dict[str, Any]) -> tuple[float, float, int] | None:
    """Their period and timeout in seconds, and how many may follow a call. Defaults are gRPC's."""
    period = int(options.get("grpc.keepalive_time_ms", _NEVER))
    timeout = min(
        int(options.get("grpc.keepalive_timeout_ms", 20_000)),
        int(options.get("grpc.http2.ping_timeout_ms", 60_000)),
    )
    most = int(options.get("grpc.http2.max_pings_without_data", 2))
    return None if period >= _NEVER else (max(period, 1) / 1000, timeout / 1000, most)


def status_of(call: Call) -> tuple[grpc.StatusCode, str]:
    assert call.status
    return grpc.StatusCode[call.status[0]], call.status[1]


class _Rendezvous(grpc.RpcError, grpc.Call, grpc.Future):  # type: ignore[type-arg]
    """As in gRPC, one object is the call, its future, its stream of replies and its error."""

    def __init__(self, call: Call, deserialize: Codec, timeout: float | None) -> None:
        self._call, self._deserialize = call, deserialize or bytes
        self._deadline = None if timeout is None else time.monotonic() + timeout

    def __iter__(self) -> "_Rendezvous":
        return self

    def __next__(self) -> Any:
        call = self._call
        wait_until(f"the robot's {call.name}", lambda: call.replies or call.status)
        if call.replies and not call.was_cancelled:
            return self._deserialize(call.replies.popleft())
        raise StopIteration if self.code() is grpc.StatusCode.OK else self

    def __del__(self) -> None:
        self._call.cancel()

    def __str__(self) -> str:
        return f"<RPC {self._call.name}: {self._call.status or 'in flight'}>"

    def code(self) -> grpc.StatusCode:
        self._await_end(None)
        return status_of(self._call)[0]

    def details(self) -> str:
        self._await_end(None)
        return status_of(self._call)[1]

    def result(self, timeout: float | None = None) -> Any:
        if self.exception(timeout):
            raise self
        return self._deserialize(self._call.replies[0])

    def exception(self, timeout: float | None = None) -> Any:
        self._await_end(timeout)
        if self._call.was_cancelled:
            raise grpc.FutureCancelledError
        return None if self.code() is grpc.StatusCode.OK else self

    def traceback(self, timeout: float | None = None) -> Any:
        return self.exception(timeout) and self.__traceback__

    def add_done_callback(self, fn: Callable[[Any], None]) -> None:
        if not self.add_callback(lambda: fn(self)):
            fn(self)

    def add_callback(self, callback: Callable[[], None]) -> bool:
        def call_at_the_end() -> None:
            self._await_end(None)
            callback()

        if is_open := not self._call.status:
            threading.Thread(target=call_at_the_end, name="gRPC callback", daemon=True).start()
        return is_open

    def cancel(self) -> bool:
        return self._call.cancel()

    def cancelled(self) -> bool:
        return self._call.was_cancelled

    def done(self) -> bool:
        time.monotonic()  # a look at the clock, so that a loop around this gets on
        return bool(self._call.status)

    def running(self) -> bool:
        return not self.done()

    is_active = running

    def time_remaining(self) -> Any:
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0.0)

    def initial_metadata(self) -> Any:
        return ()

    trailing_metadata = initial_metadata

    def _await_end(self, timeout: float | None) -> None:
        call = self._call
        if not wait_until(f"the robot's {call.name}", lambda: call.status, timeout):
            raise grpc.FutureTimeoutError


class _Method:
    def __init__(
        self, line: Line, method: str, serialize: Codec, deserialize: Codec, streams: Sequence[bool]
    ) -> None:
        self._line, self._method = line, method
        self._serialize, self._deserialize = serialize, deserialize
        self._streams_requests, self._streams_replies = streams

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if self._streams_replies:
            return self.future(*arguments, **named)
        return self.with_call(*arguments, **named)[0]

    def with_call(self, *arguments: Any, **named: Any) -> tuple[Any, _Rendezvous]:
        rendezvous = self.future(*arguments, **named)
        try:
            code = rendezvous.code()
        except BaseException:
            rendezvous.cancel()
            raise
        if code is not grpc.StatusCode.OK:  # gRPC's own class, which some programs catch by name
            state = _channel._RPCState((), (), (), code, rendezvous.details())
            raise _channel._InactiveRpcError(state)  # type: ignore[abstract]
        return rendezvous.result(), rendezvous

    def future(
        self, request: Any = None, timeout: float | None = None, *_: Any, **named: Any
    ) -> _Rendezvous:
        if self._line.is_closed:
            raise ValueError("Cannot invoke RPC on closed channel!")
        requests = named.get("request_iterator", request) if self._streams_requests else [request]
        call = self._line.start(self._method, requests, self._serialize, timeout)
        return _Rendezvous(call, self._deserialize, timeout)


def _method_factory(*streams: bool) -> Callable[..., Any]:
    def make(
        self: "Channel",
        method: str,
        request_serializer: Codec = None,
        response_deserializer: Codec = None,
        _registered_method: bool = False,
    ) -> _Method:
        return _Method(self._line, method, request_serializer, response_deserializer, streams)

    return make


class Channel(grpc.Channel):
    unary_unary, unary_stream = _method_factory(False, False), _method_factory(False, True)
    stream_unary, stream_stream = _method_factory(True, False), _method_factory(True, True)

    def __init__(self, line: Line) -> None:
        self._line = line

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def subscribe(self, callback: Callable[[Any], None], try_to_connect: bool = False) -> None:
        """From another thread, as the caller may hold a lock that `callback` takes."""
        ready = grpc.ChannelConnectivity.READY
        threading.Thread(target=callback, args=[ready], name="gRPC callback", daemon=True).start()

    def unsubscribe(self, callback: Callable[[Any], None]) -> None:
        """The channel's state never changes, so nothing more would be told anyway."""

    def close(self) -> None:
        self._line.close()
