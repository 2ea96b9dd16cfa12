"""Turns inner loops into machine code."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])

# In a signature: arrays that it only reads, which so need not be writeable.
READ_ROWS, READ_VALUES = (f"Array(f8, {count}, 'C', readonly=True)" for count in (2, 1))


def compiled(signature: str | None = None) -> Callable[[F], F]:
    """Give the signature of a function that Python calls, so that it is never compiled mid-run.

    Numba keeps the result on disk until the function's own file changes. So compiled functions
    that call each other share a file, and take no constant from another.
    """
    return cast(Callable[[F], F], numba.njit(signature, cache=True, nogil=True))
