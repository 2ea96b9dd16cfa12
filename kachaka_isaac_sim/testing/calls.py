"""An application's calls to the robots, with what each was answered. Repeats are counted."""

import asyncio
import collections
import contextlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.frontends.grpc.messages import command_from_message
from kachaka_isaac_sim.frontends.grpc.server import Unary
from kachaka_isaac_sim.sim.story import spelled

METHODS = tuple(pb2.DESCRIPTOR.services_by_name["KachakaApi"].methods_by_name)
GIVEN_UP = "given up by the application"
_KEPT = 5000


class CodeLine(NamedTuple):
    file: str
    number: int
    function: str


class Moment(NamedTuple):
    """Many things happen within one control period, so a time alone does not order them."""

    time: float
    events: int  # of the robots, so far
    turn: int = 0


@dataclass(eq=False)
class Call:
    robot: int  # from 0
    method: str
    nth: int  # of that method to that robot, from 1
    lines: tuple[CodeLine, ...]  # from the innermost
    began: Moment
    asks: str = ""
    ended: Moment | None = None
    answer: str = ""
    is_trouble: bool = False
    count: int = 1
    until: float = 0.0  # s: when the last repeat ended

    @property
    def is_read(self) -> bool:
        return self.method.startswith(("Get", "Is"))


class CallLog:
    def __init__(self, moment: Callable[[], Moment]) -> None:
        self._moment, self._turns = moment, itertools.count()
        self._counts = collections.Counter[tuple[int, str]]()
        self._ended = collections.deque[Call](maxlen=_KEPT)
        self._open: list[Call] = []
        self._repeatable: dict[tuple[object, ...], Call] = {}
        self.sending: Event[Call] = Event()
        self.answered: Event[Call] = Event()

    @property
    def calls(self) -> list[Call]:
        return [*self._ended, *self._open]

    def now(self) -> Moment:
        return self._moment()._replace(turn=next(self._turns))

    def begin(self, robot: int, path: str, lines: Sequence[Sequence[Any]] = ()) -> Call:
        method = path.rpartition("/")[2]
        self._counts[robot, method] += 1
        nth, code = self._counts[robot, method], tuple(CodeLine(*line) for line in lines)
        call = Call(robot, method, nth, code, self.now())
        self._open.append(call)
        self.sending.emit(call)
        return call

    def end(self, call: Call, reply: Any, failure: str = "") -> None:
        """`failure` is the name of a gRPC status."""
        self._open.remove(call)
        call.ended = self.now()
        call.until = call.ended.time
        call.answer, call.is_trouble = (failure, True) if failure else _answer(reply)
        key = call.robot, call.method, call.lines, call.asks
        same = self._repeatable.get(key)
        if same and same.ended and (same.answer, same.ended.events) == (call.answer, call.ended[1]):
            same.count, same.until = same.count + 1, call.until
        else:
            self._repeatable[key] = call
            self._ended.append(call)
        self.answered.emit(call)

    def around(self, robot: int, path: str, serve: Unary) -> Unary:
        """For calls that come through gRPC's own transport, which tells no lines of code."""

        async def noted(request: Any, context: Any) -> Any:
            call = self.begin(robot, path)
            call.asks = asked(request)
            try:
                reply = await serve(request, context)
            except asyncio.CancelledError:
                self.end(call, None, GIVEN_UP)
                raise
            except Exception:
                self.end(call, None, getattr(context.code(), "name", "UNKNOWN"))
                raise
            self.end(call, reply)
            return reply

        return noted


def ends_of(lines: Sequence[CodeLine]) -> str:
    """The innermost line, and the outermost inside a function, which tells the step of the job."""
    outer = [line for line in lines if line.function != "<module>"][-1:]
    ends = dict.fromkeys((*lines[:1], *(outer if outer != [*lines[:1]] else lines[-1:])))
    return " from ".join(f"{line.file}:{line.number}" for line in ends)


def asked(request: Any) -> str:
    if isinstance(request, pb2.StartCommandRequest):
        with contextlib.suppress(RobotError):
            return spelled(command_from_message(request.command))
    return ""


def _answer(reply: Any) -> tuple[str, bool]:
    """In words, and whether it is bad news. Readings are left out, so that their polls repeat."""
    if isinstance(reply, pb2.GetCommandStateResponse):
        state = pb2.CommandState.Name(reply.state).removeprefix("COMMAND_STATE_")
        return f"{state} {reply.command_id}".rstrip(), False
    if isinstance(reply, pb2.GetErrorResponse):
        return ", ".join(map(str, reply.error_codes)) or "none", bool(reply.error_codes)
    if isinstance(reply, pb2.GetHistoryListResponse) and reply.histories:
        last = reply.histories[-1]
        outcome = "success" if last.success else f"error {last.error_code}"
        return f"lastly {outcome} for {last.id}", False
    if isinstance(reply, pb2.GetMovingShelfIdResponse):
        return reply.shelf_id or "none", False
    if not isinstance(result := getattr(reply, "result", None), pb2.Result):
        return "", False
    if not reply.HasField("result"):
        return "no result yet", False
    command_id = getattr(reply, "command_id", "")
    if isinstance(reply, pb2.StartCommandResponse) and result.success:
        return f"accepted as {command_id}", False
    outcome = "success" if result.success else f"error {result.error_code}"
    return f"{outcome} for {command_id}" if command_id else outcome, not result.success
