"""The asyncio form of the lockstep channel."""

import asyncio
import contextlib
import functools
import inspect
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Sequence
from typing import Any

import grpc

from .channel import Codec, Line, status_of
from .connection import Call

_aio: Any = grpc.aio
_INTERCEPTORS = {  # by who streams: the client, the server
    (False, False): "intercept_unary_unary",
    (False, True): "intercept_unary_stream",
    (True, False): "intercept_stream_unary",
    (True, True): "intercept_stream_stream",
}


class _AioCall:
    """Awaited, it gives its one reply. Iterated, it gives each of many."""

    def __init__(self, call: Call, deserialize: Codec, timeout: float | None) -> None:
        self._call, self._deserialize = call, deserialize or bytes
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._loop, self._news = asyncio.get_event_loop(), asyncio.Event()
        call.listeners.append(functools.partial(_call_soon, self._loop, self._news.set))

    def __await__(self) -> Generator[Any, None, Any]:
        return self._only_reply().__await__()

    async def __aiter__(self) -> AsyncIterator[Any]:
        while (reply := await self.read()) is not _aio.EOF:
            yield reply

    def __del__(self) -> None:
        self._call.cancel()

    async def read(self) -> Any:
        call = self._call
        await self._until(lambda: call.replies or call.status)
        if call.replies and not call.was_cancelled:
            return self._deserialize(call.replies.popleft())
        self._raise_if_failed()
        return _aio.EOF

    async def code(self) -> grpc.StatusCode:
        await self._until(self.done)
        return status_of(self._call)[0]

    async def details(self) -> str:
        await self._until(self.done)
        return status_of(self._call)[1]

    async def initial_metadata(self) -> Any:
        return _aio.Metadata()

    trailing_metadata = initial_metadata

    async def wait_for_connection(self) -> None:
        if self.done():
            self._raise_if_failed()

    def cancel(self) -> bool:
        return self._call.cancel()

    def cancelled(self) -> bool:
        return self._call.was_cancelled

    def done(self) -> bool:
        return bool(self._call.status)

    def time_remaining(self) -> float | None:
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0.0)

    def add_done_callback(self, callback: Callable[[Any], None]) -> None:
        def call_if_done() -> None:
            if self.done():
                _call_soon(self._loop, functools.partial(callback, self))

        self._call.listeners.append(call_if_done)
        call_if_done()

    async def _only_reply(self) -> Any:
        await self._until(self.done)
        self._raise_if_failed()
        return self._deserialize(self._call.replies[0])

    async def _until(self, condition: Callable[[], object]) -> None:
        try:
            while not condition():
                self._news.clear()
                await self._news.wait()
        except asyncio.CancelledError:
            self.cancel()
            raise

    def _raise_if_failed(self) -> None:
        if self._call.was_cancelled:
            raise asyncio.CancelledError
        code, details = status_of(self._call)
        if code is not grpc.StatusCode.OK:
            raise _aio.AioRpcError(code, _aio.Metadata(), _aio.Metadata(), details)


def _call_soon(loop: asyncio.AbstractEventLoop, function: Callable[[], None]) -> None:
    with contextlib.suppress(RuntimeError):  # the loop has been closed
        loop.call_soon_threadsafe(function)


class _LaterCall:
    """One that first has to pass interceptors, or to gather its requests."""

    def __init__(self, start: Awaitable[Any]) -> None:
        self._task: asyncio.Future[Any] = asyncio.ensure_future(start)

    def __await__(self) -> Generator[Any, None, Any]:
        outcome = yield from self._task.__await__()  # an interceptor may give the reply itself
        return (yield from outcome.__await__()) if inspect.isawaitable(outcome) else outcome

    async def __aiter__(self) -> AsyncIterator[Any]:
        async for reply in await self._task:
            yield reply

    def __getattr__(self, name: str) -> Any:
        """The coroutines of the call, such as `code` and `read`."""

        async def forward() -> Any:
            return await getattr(await self._task, name)()

        if not inspect.iscoroutinefunction(getattr(_AioCall, name, None)):
            raise AttributeError(name)
        return forward

    def cancel(self) -> bool:
        return bool(call.cancel()) if (call := self._call) else self._task.cancel()

    def cancelled(self) -> bool:
        return call.cancelled() if (call := self._call) else self._task.cancelled()

    def done(self) -> bool:
        return call.done() if (call := self._call) else self._task.done()

    @property
    def _call(self) -> _AioCall | None:
        task = self._task
        outcome = task.done() and not task.cancelled() and not task.exception() and task.result()
        return outcome if isinstance(outcome, _AioCall) else None


def _method_factory(*streams: bool) -> Callable[..., Any]:
    hook = _INTERCEPTORS[streams[0], streams[1]]

    def make(
        self: "AioChannel",
        method: str,
        request_serializer: Codec = None,
        response_deserializer: Codec = None,
        _registered_method: bool = False,
    ) -> Callable[..., Any]:
        chain = [getattr(each, hook) for each in self._interceptors if hasattr(each, hook)]

        def send(requests: Sequence[Any], timeout: float | None) -> _AioCall:
            call = self._line.start(method, requests, request_serializer, timeout)
            return _AioCall(call, response_deserializer, timeout)

        async def proceed(position: int, details: Any, request: Any) -> Any:
            if position < len(chain):
                onward = functools.partial(proceed, position + 1)
                return await chain[position](onward, details, request)
            if hasattr(request, "__aiter__"):
                return send([each async for each in request], details.timeout)
            return send(list(request) if streams[0] else [request], details.timeout)

        def invoke(request: Any = None, timeout: float | None = None, **named: Any) -> Any:
            if self._line.is_closed:
                raise _aio.UsageError("Channel is closed.")
            if not chain and not streams[0]:
                return send([request], timeout)
            metadata = named.get("metadata") or _aio.Metadata()
            details = _aio.ClientCallDetails(method.encode(), timeout, metadata, None, None)
            return _LaterCall(proceed(0, details, named.get("request_iterator", request)))

        return invoke

    return make


class AioChannel(_aio.Channel):  # type: ignore[misc]
    unary_unary, unary_stream = _method_factory(False, False), _method_factory(False, True)
    stream_unary, stream_stream = _method_factory(True, False), _method_factory(True, True)

    def __init__(self, line: Line, interceptors: Sequence[Any]) -> None:
        self._line, self._interceptors = line, interceptors

    async def __aenter__(self) -> "AioChannel":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self, grace: float | None = None) -> None:
        self._line.close()

    def get_state(self, try_to_connect: bool = False) -> grpc.ChannelConnectivity:
        states = grpc.ChannelConnectivity
        return states.SHUTDOWN if self._line.is_closed else states.READY

    async def wait_for_state_change(self, last_observed_state: grpc.ChannelConnectivity) -> None:
        while self.get_state() is last_observed_state:
            await asyncio.sleep(1.0)

    async def channel_ready(self) -> None:
        """It is from the start."""
