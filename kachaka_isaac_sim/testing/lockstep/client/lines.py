"""Picks the lines of the user's own code out of a stack."""

import functools
import os
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import FrameType

Line = tuple[str, int, str]  # the file, the number and the function

_OURS, _PACKAGE = str(Path(__file__).parent), str(Path(__file__).parents[3]) + os.sep
_CLIENT = tuple(f"{os.sep}{name}{os.sep}" for name in ("grpc", "kachaka_api"))
_DEEPEST = 12


def outward(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        if not frame.f_code.co_filename.startswith(_OURS):
            yield frame
        frame = frame.f_back


def own_lines(lines: Sequence[Line]) -> list[Line]:
    """From the innermost, as `lines` are. If all is installed, a library's lines stand in."""
    best = max((_rank(file) for file, _, _ in lines), default=0)
    return [line for line in lines if best and _rank(line[0]) == best][:_DEEPEST]


def lines_of(frames: Iterable[FrameType]) -> list[Line]:
    return own_lines([(f.f_code.co_filename, f.f_lineno, f.f_code.co_name) for f in frames])


@functools.cache
def is_standard(file: str) -> bool:
    return file.startswith((sysconfig.get_path("stdlib"), "<frozen")) and "-packages" not in file


@functools.cache
def _rank(file: str) -> int:
    """How well a line of that file tells the user where the application is."""
    if is_standard(file) or file.startswith(_OURS):
        return 0
    if "-packages" in file or file.startswith(_PACKAGE):
        return 1 if any(name in file for name in _CLIENT) else 2
    return 3
