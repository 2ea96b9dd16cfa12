"""Annotations that tell pydantic how a run log holds the values that JSON has no form for."""

import base64
import typing
import zlib
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetCoreSchemaHandler, PlainSerializer, PlainValidator
from pydantic_core import core_schema

from kachaka_isaac_sim.config.values import snake_name

_MOST_CELLS = 50_000_000


class Tagged:
    """A tagged union of dataclasses: each is an object whose `kind` is its class's name.

    With no kinds given, they are those of the annotated union.
    """

    def __init__(self, *kinds: type) -> None:
        self._kinds = kinds

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        kinds = self._kinds or typing.get_args(source)
        choices = {snake_name(kind): handler.generate_schema(kind) for kind in kinds}
        union = core_schema.tagged_union_schema(choices, _tag_of)
        return core_schema.no_info_after_validator_function(
            lambda value: value,
            union,
            serialization=core_schema.wrap_serializer_function_ser_schema(
                lambda value, dump: {"kind": _tag_of(value), **dump(value)}, schema=union
            ),
        )


def _tag_of(value: Any) -> Any:
    return value.get("kind") if isinstance(value, dict) else snake_name(type(value))


def _pack(cells: NDArray[np.uint8]) -> list[Any]:
    return [base64.b64encode(zlib.compress(cells.tobytes())).decode(), *cells.shape]


def _unpack(packed: Sequence[Any]) -> NDArray[np.uint8]:
    data = zlib.decompressobj().decompress(base64.b64decode(packed[0]), _MOST_CELLS)
    return np.frombuffer(data, np.uint8).reshape(packed[1:])


Cells = Annotated[NDArray[np.uint8], PlainValidator(_unpack), PlainSerializer(_pack)]
