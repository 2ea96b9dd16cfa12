"""Turns a handler's answer, or its refusal, into a standard reply."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from simulation_interfaces.msg import Result, TagsFilter

from kachaka_isaac_sim.config.values import snake_name
from kachaka_isaac_sim.errors import KachakaSimError
from kachaka_isaac_sim.sim.runner import StoppedError


class RefusalError(KachakaSimError):
    def __init__(self, code: int, reason: str) -> None:
        """`code` is one of `Result`'s, or of the service's own."""
        super().__init__(reason)
        self.code = code


@contextmanager
def refused_with(code: int) -> Iterator[None]:
    """For the simulator's own errors, which know no standard code."""
    try:
        yield
    except (RefusalError, StoppedError):
        raise
    except (KachakaSimError, OSError) as error:
        raise RefusalError(code, str(error)) from None


@contextmanager
def answered(reply: Any) -> Iterator[None]:
    """Sets the reply's result by how the block ends."""
    try:
        with refused_with(Result.RESULT_OPERATION_FAILED):
            yield
        reply.result = Result(result=Result.RESULT_OK)
    except RefusalError as refusal:
        reply.result = Result(result=refusal.code, error_message=str(refusal))


def add_service(node: Any, kind: Any, handler: Callable[[Any, Any], Any]) -> None:
    """Named after its type. The handler takes the request, and fills the reply or refuses."""

    async def on_call(request: Any, reply: Any) -> Any:
        with answered(reply):
            if inspect.isawaitable(work := handler(request, reply)):
                await work
        return reply

    node.create_service(kind, snake_name(kind), on_call, callback_group=ReentrantCallbackGroup())


def unsupported(reason: str) -> Callable[[Any, Any], None]:
    """A handler, as a client would wait for ever for a service that is missing."""

    def refuse(*_: Any) -> None:
        raise RefusalError(Result.RESULT_FEATURE_UNSUPPORTED, reason)

    return refuse


def has_tags(tags: Iterable[str], wanted: Any) -> bool:
    """`wanted` is a TagsFilter."""
    test = all if wanted.filter_mode == TagsFilter.FILTER_MODE_ALL else any
    own = set(tags)
    return not wanted.tags or test(tag in own for tag in wanted.tags)
