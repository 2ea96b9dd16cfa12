"""Bounds planning by the work done, never by the wall clock, so that a run repeats."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")

# A computation that yields whenever it has had its share of a control period.
Search = Generator[None, None, T]

# A unit of work is one cell of a grid search.
_SHARE = 60_000
_TOTAL = 6_000_000


class Effort:
    """What one decision may cost."""

    def __init__(self) -> None:
        self._left, self.quota = _TOTAL, _SHARE  # the second is what is left of this period

    @property
    def is_spent(self) -> bool:
        return self._left <= 0

    def spend(self, work: int) -> Search[None]:
        self._left, self.quota = self._left - work, self.quota - work
        if self.quota <= 0:
            self.quota = _SHARE
            yield


def at_once(search: Search[T]) -> T:
    """Runs it to its end."""
    while True:
        try:
            next(search)
        except StopIteration as end:
            result: T = end.value
            return result
