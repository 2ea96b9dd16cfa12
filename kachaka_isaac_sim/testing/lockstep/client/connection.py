"""The application's line to the simulator: JSON lines over a loopback socket.

The simulator greets with its clock and the robots' addresses. From then on, the application sends
a message whenever all its threads wait: its new calls, and the time `until` which it would sleep.
The simulator lets time pass, and answers with the time and the calls' replies. Times are in
nanoseconds since the start of the simulation.
"""

import base64
import collections
import itertools
import json
import select
import socket
import sys
from collections.abc import Callable, Sequence
from typing import Any

from .lines import lines_of, outward

_DEFAULT_MAX_BYTES = 4 * 1024 * 1024  # gRPC's limit for a reply
PING_TIMEOUT = ("UNAVAILABLE", "ping timeout")  # the status of a call whose channel has given up


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message).encode() + b"\n"


class Call:
    """One RPC. Its status is the name of a gRPC status code, and the details."""

    def __init__(self, connection: "Connection", number: int, method: str, max_bytes: int) -> None:
        self._connection, self.number, self._max_bytes = connection, number, max_bytes
        self.name = method.rpartition("/")[2]
        self.replies: collections.deque[bytes] = collections.deque()
        self.status: tuple[str, str] | None = None
        self.was_cancelled = False
        self.listeners: list[Callable[[], None]] = []  # of any news; they must not block

    def cancel(self, details: str = "Locally cancelled by application!") -> bool:
        if self.status:
            return False
        self.was_cancelled = True
        self.give_up("CANCELLED", details)
        return True

    def receive(self, reply: dict[str, Any]) -> None:
        if "data" in reply:
            data = base64.b64decode(reply["data"])
            if 0 <= self._max_bytes < len(data):
                sizes = f"{len(data)} vs. {self._max_bytes}"
                self.give_up("RESOURCE_EXHAUSTED", f"Received message larger than max ({sizes})")
                return
            self.replies.append(data)
        if "code" in reply:
            self.status = reply["code"], reply["details"]
            self._connection.calls.pop(self.number, None)
        for listener in self.listeners:
            listener()

    def give_up(self, code: str, details: str) -> None:
        self._connection.outbox.append({"cancel": self.number})
        self.receive({"code": code, "details": details})


class Connection:
    """Any thread may start a call. Only the scheduler's thread uses the socket."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        self._socket = socket.create_connection((host, int(port)), timeout=None)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._received, self._numbers = bytearray(), itertools.count()
        self.outbox: collections.deque[dict[str, Any]] = collections.deque()
        self.calls: dict[int, Call] = {}  # that are open
        self._is_closed = False
        greeting = self.receive()
        self.now: int = greeting["now"]
        self.epoch: int = greeting["epoch"]  # the date at time 0
        self.call_cost: int = greeting["call_cost"]
        self.seed: int = greeting["seed"]
        self.addresses: list[str] = greeting["addresses"]
        self.joined: int = greeting["joined"]  # processes so far, this one included
        self.is_alone = False
        self._tells_lines: bool = greeting["wants_lines"]  # of the code that makes each call

    def start_call(
        self,
        robot: int,
        method: str,
        requests: Sequence[bytes],
        timeout: float | None,
        max_bytes: int | None,
        keepalive: Sequence[float] | None = None,
    ) -> Call:
        limit = _DEFAULT_MAX_BYTES if max_bytes is None else max_bytes
        call = Call(self, next(self._numbers), method, limit)
        self.calls[call.number] = call
        data = [base64.b64encode(request).decode() for request in requests]
        self.outbox.append(
            {
                "call": call.number,
                "robot": robot,
                "method": method,
                "data": data,
                "timeout": timeout,
                "keepalive": keepalive,
                "lines": lines_of(outward(sys._getframe())) if self._tells_lines else (),
            }
        )
        if self._is_closed:
            self._fail_calls()
        return call

    def exchange(self, until: int | None) -> str:
        """Lets time pass, at most `until`. Returns why the run must end, or nothing."""
        outgoing = [self.outbox.popleft() for _ in range(len(self.outbox))]
        self.send({"until": until, "outgoing": outgoing})
        answer = self.receive()
        self.now, self.joined, self.is_alone = answer["now"], answer["joined"], answer["alone"]
        for reply in answer["replies"]:
            if call := self.calls.get(reply["call"]):
                call.receive(reply)
        return str(answer.get("end", ""))

    def has_news(self) -> bool:
        return bool(self._received or select.select([self._socket], [], [], 0)[0])

    def send(self, message: dict[str, Any]) -> None:
        self._socket.sendall(encode(message))

    def receive(self) -> dict[str, Any]:
        """Raises ConnectionError if the simulator is gone."""
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched, chunk = len(self._received), self._socket.recv(1 << 18)
            if not chunk:
                raise ConnectionResetError("the simulator has stopped")
            self._received += chunk
        message: dict[str, Any] = json.loads(self._received[:end])
        del self._received[: end + 1]
        return message

    def close(self) -> None:
        self._is_closed = True
        self._socket.close()
        self._fail_calls()

    def _fail_calls(self) -> None:
        for call in list(self.calls.values()):
            call.receive({"code": "UNAVAILABLE", "details": "Socket closed"})
