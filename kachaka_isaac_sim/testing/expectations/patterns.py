"""Finds the events that a pattern stands for, and puts it into words."""

import itertools
from collections.abc import Iterator, Sequence

import shapely

from kachaka_isaac_sim.testing.events import EventLog, RunEvent, Sample
from kachaka_isaac_sim.testing.expectations.schema import ANY, Pattern

_WORDS = {
    "delivered": "{shelf} was{never} delivered{to}",
    "arrived": "{robot}{never} arrived at {location}",
    "docked": "{robot}{never} docked {shelf}",
    "undocked": "{robot}{never} undocked {shelf}",
    "started": "{command}{never} started",
    "succeeded": "{command}{never} succeeded",
    "failed": "{command}{never} failed{code}",
    "error": "{robot}{never} had an error{code}",
    "collided": "{robot}{never} collided with {thing}",
    "said": "{robot}{never} said {value!r}",
    "entered": "{robot}{never} entered the area",
    "battery_below": "the battery of {robot}{never} fell below {value:g} %",
}


def in_words(pattern: Pattern, robots: Sequence[str], never: bool = False) -> str:
    value = pattern.value
    name = value if isinstance(value, str) and value != ANY else ""
    only = robots[0] if len(robots) == 1 else "a robot"
    robot = robots[pattern.robot - 1] if pattern.robot else only
    template = _WORDS[pattern.kind]
    words = template.format(
        never=" never" * never,
        value=value,
        robot=robot,
        shelf=name or "a shelf",
        location=name or "a location",
        command=name or "a command",
        thing=name or "anything",
        code=f" with code {value:d}" if isinstance(value, int) else "",
        to=f" to {pattern.to}" if pattern.to not in (None, ANY) else "",
    )
    words += f" on {robot}" if pattern.robot and "{robot}" not in template else ""
    words += f" {pattern.times} times" if pattern.times > 1 else ""
    return words + (f" after {pattern.after:g} s" if pattern.after else "")


def matches(pattern: Pattern, events: Sequence[RunEvent], log: EventLog) -> list[RunEvent]:
    """In order of time, whatever the pattern's `after`, `by` and `times`."""
    robots = list(log.watches)
    robots = [robots[pattern.robot - 1]] if pattern.robot else robots
    if pattern.kind in ("entered", "battery_below"):
        found = (each for robot in robots for each in _onsets(pattern, robot, log))
        return sorted(found, key=lambda event: event.time)
    return [
        event
        for event in events
        if event.kind == pattern.kind and event.robot in robots and _fits(pattern, event)
    ]


def _fits(pattern: Pattern, event: RunEvent) -> bool:
    value = pattern.value
    if pattern.to not in (None, ANY, event.location):
        return False
    if pattern.kind == "said":
        return value == ANY or value in event.subject
    if pattern.kind == "arrived":
        return value in (ANY, event.location)
    return value in (ANY, event.subject, *event.codes)


def _onsets(pattern: Pattern, robot: str, log: EventLog) -> Iterator[RunEvent]:
    """Each time that a state begins to hold."""
    area = shapely.Polygon(pattern.entered or ())
    text = "entered the area" if pattern.entered else f"had less than {pattern.value:g} % left"

    def holds(sample: Sample) -> bool:
        if pattern.entered:
            return bool(shapely.contains_xy(area, *sample.pose[:2]))
        return bool(sample.battery < pattern.value)

    for is_so, (first, *_) in itertools.groupby(log.watches[robot].samples, holds):
        if is_so:
            yield RunEvent(first.time, robot, pattern.kind, text, first.pose)
