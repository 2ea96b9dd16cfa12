"""The keys of a scenario's `workload`, and the orders that they stand for."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from kachaka_isaac_sim.config.values import NO_SWITCH, Positive, Section, Text, require
from kachaka_isaac_sim.scene.files.layout.schema import Several
from kachaka_isaac_sim.testing.expectations.schema import as_list

HOUR = 3600.0  # s
MOST_HOURS, MOST_ORDERS = 168, 100_000
LONGEST_DWELL = 24 * HOUR

_Names = Annotated[tuple[Text, ...], Field(min_length=1), BeforeValidator(as_list)]


class Order(NamedTuple):
    time: float  # s
    shelf: str
    to: str
    dwell: float  # s


class Stream(Section):
    """Each of its orders is for one of the shelves and one of the places, by lot."""

    shelves: _Names
    to: _Names
    per_hour: Annotated[float, Field(ge=0, le=3600), NO_SWITCH]
    dwell: Annotated[float, Field(ge=0, le=LONGEST_DWELL), NO_SWITCH] = 0.0  # s


class WorkloadKeys(Section):
    hours: Annotated[float, Field(gt=0, le=MOST_HOURS), NO_SWITCH] | None = None
    orders: Several[Stream] = Field(default=(), max_length=1000)
    file: Text | None = None  # what `orders` names, if it is no list
    target_wait: Positive | None = None  # s

    @model_validator(mode="before")
    @classmethod
    def _with_file(cls, keys: Any) -> Any:
        is_named = isinstance(keys, dict) and isinstance(keys.get("orders"), str)
        return keys | {"orders": (), "file": keys["orders"]} if is_named else keys

    @model_validator(mode="after")
    def _has_orders(self) -> Self:
        require(bool(self.orders) != bool(self.file), "give orders: a list, or a CSV file's name")
        require(bool(self.hours or self.file), "hours is missing")
        count = sum(stream.per_hour for stream in self.orders) * (self.hours or 0)
        require(count <= MOST_ORDERS, f"that is {count:.0f} orders, and the limit is {MOST_ORDERS}")
        return self


@dataclass(frozen=True)
class Workload:
    seconds: float
    streams: tuple[Stream, ...]  # with ids in place of names
    listed: tuple[Order, ...]
    target_wait: float | None  # s

    def orders(self, seed: int) -> list[Order]:
        """In the order of their times. They depend on the seed alone."""
        drawn = (self._draw(stream, seed, n) for n, stream in enumerate(self.streams))
        orders = [*self.listed, *(order for stream in drawn for order in stream)]
        return sorted(orders, key=lambda order: order.time)

    def _draw(self, stream: Stream, seed: int, number: int) -> Iterator[Order]:
        """A Poisson process, so a longer shift begins with the orders of a shorter one."""
        generator, time = np.random.default_rng((seed, zlib.crc32(b"orders"), number)), 0.0
        while stream.per_hour:
            time += float(generator.exponential(HOUR / stream.per_hour))
            if time >= self.seconds:
                return
            shelf, to = (
                names[generator.integers(len(names))] for names in (stream.shelves, stream.to)
            )
            yield Order(time, shelf, to, stream.dwell)
