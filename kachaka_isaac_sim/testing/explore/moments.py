"""The moments of a run at which a fault can be aimed, and what the application did in that run."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.testing.calls import ends_of
from kachaka_isaac_sim.testing.scenarios.model import Entry

Phase = Literal[
    "start",
    "order",  # just before the application starts a command
    "accepted",  # the robot has acted on a call, and its reply is not yet out
    "call",  # just before any other call
    "early",
    "midway",
    "late",  # in a command that moves the robot
    "towing",
    "waiting",  # in a command that does not
    "idle",
    "failing",  # just before a command fails
    "preempted",
]
Setting = tuple[str, object]

_ORDERS = ("StartCommand", "StartShortcutCommand")
_STANDING = ("speak", "lock")
_SHORTEST = 0.6  # s: a shorter time is not aimed into
_JUST_BEFORE = 0.3  # s
_EDGE = 1.5  # s at each end of a command
_NUMBER = re.compile(r"command-\d+|\b\d+\.\d+|\b\d{1,4}\b")  # but no error code


class Moment(NamedTuple):
    phase: Phase
    robot: int
    words: str  # the same in every run that comes to this point
    span: tuple[float, float]  # s
    call: tuple[Setting, ...] = ()  # the trigger, if it is a call


def moments_of(timeline: Sequence[Entry]) -> list[Moment]:
    """Of the robots that the application talks to."""
    found: list[Moment] = []
    for robot in sorted({entry.robot for entry in timeline if entry.source == "call"}):
        own = [entry for entry in timeline if entry.robot == robot and entry.source != "output"]
        found.append(Moment("start", robot, "from the start", (0.0, 0.0)))
        found += [*_calls(own), *_commands(own), *_tows(own)]
    return found


def behaviours_of(timeline: Sequence[Entry]) -> set[object]:
    """Each line of the application with each answer that it got, and what it did next."""
    steps: list[object] = []
    seen: set[object] = set()
    for entry in timeline:
        if entry.source == "call":
            steps.append((entry.lines, entry.kind, _NUMBER.sub("", entry.subject)))
        elif entry.source == "output":
            seen.add(re.sub(r"\d+", "", entry.text))
        elif entry.source == "robot":
            seen.add((entry.kind, entry.subject, *re.findall(r"-?\d{5}", entry.text)[:1]))
    return seen | {*steps, *itertools.pairwise(steps)}


def _calls(entries: Sequence[Entry]) -> Iterator[Moment]:
    """Every call that changes something, and the first read from each line."""
    known: set[object] = set()
    for entry in (each for each in entries if each.source == "call"):
        is_read, is_order = entry.kind.startswith(("Get", "Is")), entry.kind in _ORDERS
        if not is_order and (entry.kind, entry.lines) in known:
            continue
        known.add((entry.kind, entry.lines))
        lines = ends_of(entry.lines)
        what = entry.text.partition(" →")[0] if is_order else entry.kind
        words, span, nth = f"{what} ({lines})", (entry.time, entry.time), ("nth", entry.nth)
        before, after = ((key, entry.kind) for key in ("before_call", "after_call"))
        phase: Phase = "order" if is_order else "call"
        yield Moment(phase, entry.robot, f"before {words}", span, (before, nth))
        if not is_read:
            yield Moment("accepted", entry.robot, f"in the reply to {words}", span, (after, nth))


def _commands(entries: Sequence[Entry]) -> Iterator[Moment]:
    events = [each for each in entries if each.kind in ("started", "succeeded", "failed")]
    for first, second in itertools.pairwise(events):
        robot, start, end = first.robot, first.time, second.time
        name = first.text.partition(" started as ")[0]
        if second.kind == "failed":
            span = (max(end - _JUST_BEFORE, 0.0),) * 2
            yield Moment("failing", robot, f"as {second.subject} fails", span)
            if f"with {ErrorCode.CANCELLED:d}" in second.text:
                yield Moment("preempted", robot, f"as {second.subject} is preempted", span)
        if end - start < _SHORTEST:
            continue
        edge = min(_EDGE, (end - start) / 3)
        if first.kind != "started":
            yield Moment("idle", robot, f"idle after {first.subject}", (start + 0.1, end - 0.1))
        elif first.subject in _STANDING:
            yield Moment("waiting", robot, f"during {name}", (start + 0.1, end - 0.1))
        else:
            yield Moment("early", robot, f"early in {name}", (start + 0.1, start + edge))
            yield Moment("midway", robot, f"midway in {name}", (start + edge, end - edge))
            yield Moment("late", robot, f"late in {name}", (end - edge, end - 0.1))


def _tows(entries: Sequence[Entry]) -> Iterator[Moment]:
    """The part of each command in which the robot has a shelf."""
    shelf, since, command = "", 0.0, ""
    for entry in entries:
        is_over = entry.kind in ("undocked", "succeeded", "failed")
        if is_over and shelf and command not in ("", *_STANDING) and entry.time > since + _SHORTEST:
            span = (since + 0.2, entry.time - 0.2)
            yield Moment("towing", entry.robot, f"towing {shelf} in {command}", span)
        if entry.kind in ("docked", "undocked"):
            shelf, since = entry.subject * (entry.kind == "docked"), entry.time
        elif entry.kind == "started":
            command, since = entry.subject, entry.time
