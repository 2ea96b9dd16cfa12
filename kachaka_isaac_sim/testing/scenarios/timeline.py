"""One timeline of a run: the application's calls and output, the faults, and the robots' events."""

import bisect
from collections.abc import Sequence
from pathlib import Path

from kachaka_isaac_sim.testing.calls import Call, Moment
from kachaka_isaac_sim.testing.events import EventLog, RunEvent
from kachaka_isaac_sim.testing.scenarios.failure import short_path
from kachaka_isaac_sim.testing.scenarios.model import Entry

_NOTICEABLE = 0.25  # s that a call takes
_LONGEST_LINE = 500  # characters


def timeline(
    log: EventLog,
    tolerance: float,
    calls: Sequence[Call],
    printed: Sequence[tuple[Moment, str]],
    folder: Path,
) -> list[Entry]:
    """Files are named from the program's `folder`."""
    files = {file: short_path(file, folder) for file in {x.file for c in calls for x in c.lines}}
    robots = list(log.watches)
    places = {id(event): index for index, event in enumerate(log.noted)}
    rows: list[tuple[tuple[float, ...], Entry]] = []
    for event in log.events(tolerance):
        entry = _of_event(event, robots.index(event.robot), robots)
        place = places.get(id(event), -1) + 0.5
        if event.kind == "fault":  # it is told of after its first effects
            place = bisect.bisect_left(log.noted, event.time, key=lambda each: each.time) + 0.25
        rows.append(((event.time, place), entry))
    for call in calls:
        # A poll stands where its news came; anything else where it took effect.
        moment = call.ended if call.ended and call.is_read else call.began
        lines = tuple(line._replace(file=files[line.file]) for line in call.lines)
        rows.append((moment, _of_call(call, moment.time, robots)._replace(lines=lines)))
    for moment, text in printed:
        if text:
            rows.append((moment, Entry(moment.time, "output", text[:_LONGEST_LINE])))
    return [entry for _, entry in sorted(rows, key=lambda row: row[0])]


def shortened(entries: Sequence[Entry], most: int, around: float) -> list[Entry]:
    """Those that lead up to the time `around`, and a few after it. A line tells of the others."""
    end = bisect.bisect_right(entries, around, key=lambda entry: entry.time) + most // 5
    end = min(max(end, most), len(entries))
    start = max(end - most, 0)
    kept = list(entries[start:end])
    if start:
        kept.insert(0, Entry(entries[0].time, "output", f"({start} earlier lines are left out)"))
    if rest := len(entries) - end:
        kept.append(Entry(entries[end].time, "output", f"({rest} later lines are left out)"))
    return kept


def _of_event(event: RunEvent, robot: int, robots: Sequence[str]) -> Entry:
    text = f"{event.robot}: " * (len(robots) > 1) + event.text
    if event.kind == "started":
        text += f" as {event.command_id}" + ", from the phone app" * (not event.is_ordered)
    is_fault = event.kind in ("fault", "fault_ended")
    entry = Entry(event.time, "fault" if is_fault else "robot", text, robot, event.kind)
    return entry._replace(subject=event.subject, is_trouble=event.is_trouble)


def _of_call(call: Call, time: float, robots: Sequence[str]) -> Entry:
    text = f"{robots[call.robot]}: " * (len(robots) > 1) + f"{call.method} {call.asks}".rstrip()
    answer = call.answer if call.ended else "no answer"
    text += f" → {answer}" * bool(answer)
    if call.ended and (took := call.ended.time - call.began.time) >= _NOTICEABLE:
        text += f", after {took:.1f} s"
    if call.count > 1:
        text += f" ({call.count} times, until {call.until:.1f} s)"
    entry = Entry(time, "call", text, call.robot, call.method, answer, call.is_trouble)
    return entry._replace(nth=call.nth)
