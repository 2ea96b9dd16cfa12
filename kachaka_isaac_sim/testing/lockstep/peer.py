"""One process of the application, as the simulator sees it. It serves that process's calls."""

import asyncio
import base64
import json
import logging
import socket
import time
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial
from typing import Any, NoReturn

import grpc

from kachaka_isaac_sim.frontends.grpc.server import ApiServer
from kachaka_isaac_sim.testing.calls import GIVEN_UP, Call, CallLog, asked
from kachaka_isaac_sim.testing.lockstep.client.connection import PING_TIMEOUT, encode
from kachaka_isaac_sim.testing.lockstep.keepalive import Keepalive, PingTimeoutError, pinging

_log = logging.getLogger(__name__)


class _AbortError(Exception):
    """Its arguments are a status code's name and the details."""


class _Context:
    """What the RPCs use of gRPC's own context."""

    def __init__(self, peer: str, timeout: float | None) -> None:
        self._peer, self._loop = peer, asyncio.get_running_loop()
        self._deadline = None if timeout is None else self._loop.time() + timeout

    def time_remaining(self) -> float | None:
        return None if self._deadline is None else self._deadline - self._loop.time()

    def peer(self) -> str:
        return self._peer

    async def abort(self, code: grpc.StatusCode, details: str) -> NoReturn:
        raise _AbortError(code.name, details)


class Peer:
    def __init__(
        self,
        name: str,
        line: socket.socket,
        server: ApiServer,
        call_cost: float,
        on_message: Callable[[dict[str, Any]], None],
        log: CallLog | None,
    ) -> None:
        self._name, self._line, self._server = name, line, server
        self._loop, self._call_cost, self._on_message = server.loop, call_cost, on_message
        self._log = log
        self._received = bytearray()
        self._calls: dict[int, asyncio.Task[None]] = {}
        self.replies: list[dict[str, Any]] = []
        self.is_open = True
        self.waiting_since: float | None = None  # wall time; None while one of its threads runs
        self.until: int | None = None  # ns: when its first sleeper wakes
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._loop.add_reader(line, self._read)

    def send(self, message: dict[str, Any]) -> None:
        try:
            self._line.sendall(encode(message))
        except OSError:
            self.close()

    def answer(self, **news: object) -> None:
        """It may then run."""
        replies, self.replies, self.waiting_since = self.replies, [], None
        self.send({"replies": replies, **news})

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._loop.remove_reader(self._line)
            self._line.close()
            for task in self._calls.values():
                task.cancel()

    def _read(self) -> None:
        try:
            self._received += (chunk := self._line.recv(1 << 18))
            while b"\n" in chunk and (end := self._received.find(b"\n")) >= 0:
                message = json.loads(self._received[:end])
                del self._received[: end + 1]
                self._take(message)
        except (OSError, ValueError, LookupError, TypeError):  # it has died, or is not ours
            chunk = b""
        if not chunk:
            self.close()

    def _take(self, message: dict[str, Any]) -> None:
        self._on_message(message)
        if "warning" in message:
            _log.warning("warning: %s", message["warning"])
        elif "until" in message:
            self.waiting_since, self.until = time.monotonic(), message["until"]
        for item in message.get("outgoing", ()):
            if "note" in item:
                _log.warning("%s", item["note"])
            elif "call" in item:
                self._start(item)
            elif task := self._calls.pop(item["cancel"], None):
                task.cancel()

    def _start(self, call: dict[str, Any]) -> None:
        noted = self._log.begin(call["robot"], call["method"], call["lines"]) if self._log else None
        task = self._calls[call["call"]] = self._loop.create_task(self._serve(call, noted))
        if noted:
            task.add_done_callback(partial(self._note_cancel, noted))

    async def _serve(self, call: dict[str, Any], noted: Call | None) -> None:
        number, code, details, reply = call["call"], "OK", "", None
        # A deadline that has passed must cost time too, or a loop of retries would hold the clock.
        timeout = None if call["timeout"] is None else max(call["timeout"], self._call_cost / 2)
        context, endpoint = _Context(self._name, timeout), self._server.endpoints[call["robot"]]
        keepalive = Keepalive(*call["keepalive"]) if call.get("keepalive") else None
        try:
            async with asyncio.timeout(timeout), pinging(endpoint, keepalive):
                await asyncio.sleep(self._call_cost)
                async for each, data in self._replies_to(call, context, noted):
                    reply = each
                    self.replies.append({"call": number, "data": base64.b64encode(data).decode()})
        except TimeoutError:
            code, details = "DEADLINE_EXCEEDED", "Deadline Exceeded"
        except PingTimeoutError:
            code, details = PING_TIMEOUT
        except _AbortError as error:
            code, details = error.args
        except Exception as error:
            _log.exception("%s failed inside the simulator", call["method"])
            code, details = "UNKNOWN", f"Unexpected {type(error)}: {error}"
        self._calls.pop(number, None)
        self.replies.append({"call": number, "code": code, "details": details})
        if self._log and noted:
            self._log.end(noted, reply, "" if code == "OK" else code)

    def _note_cancel(self, noted: Call, task: asyncio.Task[None]) -> None:
        if self._log and self.is_open and task.cancelled():
            self._log.end(noted, None, GIVEN_UP)

    async def _replies_to(
        self, call: dict[str, Any], context: _Context, noted: Call | None
    ) -> AsyncIterator[tuple[Any, bytes]]:
        """Each as a message, and as it travels."""
        handler: Any = self._server.handler_of(call["robot"], call["method"])
        if handler is None:
            raise _AbortError("UNIMPLEMENTED", "Method not found!")
        parse, write = handler.request_deserializer or bytes, handler.response_serializer or bytes
        requests = [parse(base64.b64decode(data)) for data in call["data"]]
        if noted and requests:
            noted.asks = asked(requests[0])
        if handler.response_streaming:
            async for reply in handler.unary_stream(requests[0], context):
                yield reply, write(reply)
            return
        if handler.request_streaming:
            reply = await handler.stream_unary(_one_by_one(requests), context)
        else:
            reply = await handler.unary_unary(requests[0], context)
        yield reply, write(reply)


async def _one_by_one(requests: Iterable[Any]) -> AsyncIterator[Any]:
    for request in requests:
        yield request
