"""The part of a report that compares the sizes of a fleet."""

import collections
import statistics
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from kachaka_isaac_sim.testing.scenarios.map_figure import map_figure
from kachaka_isaac_sim.testing.scenarios.model import Result
from kachaka_isaac_sim.testing.study.orders import HOUR
from kachaka_isaac_sim.testing.study.shift import BATTERY_SAMPLES, Activity, Shift

Study = Mapping[int, Sequence[tuple[Result, Shift]]]  # by the size of the fleet: each seed's

_COLOURS: dict[Activity, str] = {
    "delivering": "#1c6fd1",
    "dwelling": "#e8b04b",
    "returning": "#7fb2e4",
    "going home": "#b8b0a7",
    "recharging": "#3f9d5a",
    "idle": "#f1eeea",
}
_PERCENTILES = {50: ("median", "#1c6fd1"), 95: ("95th percentile", "#d1691c")}
_COLUMNS = ("Robots", "Ordered", "Delivered", "Median wait", "95th percentile", "Busy")
_WIDTH, _HEIGHT, _LEFT, _BOTTOM, _TOP = 560, 260, 62, 38, 12  # px of the chart
_DAY_LEFT, _DAY_WIDTH, _BAR, _ROW = 70, 900, 16, 52  # px of the robots' days
_MOST_DAYS = 30
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400)  # s


def studies(results: Sequence[Result]) -> dict[str, Study]:
    """By scenario, with the smallest fleet first."""
    found = collections.defaultdict[str, dict[int, list[tuple[Result, Shift]]]](dict)
    for result in sorted(results, key=lambda result: len(result.robots)):
        if shift := result.shift:
            found[result.scenario].setdefault(len(shift.days), []).append((result, shift))
    return dict(found)


def answer(study: Study) -> str:
    """Nothing without a target. A fleet meets it only if each of its runs does, and is whole."""
    if (target := next(iter(study.values()))[0][1].target_wait) is None:
        return ""
    goal = f"bring 95 % of the orders within {duration(target)}"
    for size, runs in study.items():
        if all(run.status != "timed out" and shift.meets(target) for run, shift in runs):
            seeds = f", with each of {len(runs)} seeds" * (len(runs) > 1)
            return f"Of the fleets tried, the smallest to {goal} has {robots(size)}{seeds}."
    return f"No fleet of up to {robots(max(study))} managed to {goal}."


def robots(count: int) -> str:
    return f"{count} robot{'s' * (count != 1)}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.3g} min" if seconds < 2 * HOUR else f"{seconds / HOUR:.3g} h"


def table_rows(study: Study) -> Iterator[Sequence[str]]:
    """The header, then the mean over the seeds for each size."""
    yield _COLUMNS
    for size, runs in study.items():
        shifts = [shift for _, shift in runs]
        counts = (
            statistics.fmean(s.as_json()[key] for s in shifts) for key in ("ordered", "delivered")
        )
        waits = (_waits(shifts, percentile) for percentile in _PERCENTILES)
        busy = statistics.fmean(day.utilisation(s.seconds) for s in shifts for day in s.days)
        yield (
            str(size),
            *(f"{round(count, 1):g}" for count in counts),
            *(duration(statistics.fmean(each)) if each else "–" for each in waits),
            f"{100 * busy:.0f} %",
        )


def study_section(name: str, study: Study, table: str) -> str:
    hint = "Give a target_wait, and this names the smallest fleet that meets it."
    parts = [
        f'<section class="plain"><h2>{escape(name)}: how many robots?</h2>',
        f'<p class="sentence">{answer(study)}</p>' if answer(study) else f"<small>{hint}</small>",
        f'<div class="columns"><div>{table}',
        "<small>Means over the seeds. A wait runs from the order to the shelf's arrival, so",
        " only delivered orders have one.</small></div>",
        f"{_chart(study)}</div>",
    ]
    for size, ((result, shift), *_) in study.items():
        parts += [
            f"<h3>A day with {robots(size)} <small>seed {result.seed}</small></h3>",
            f'<div class="day">{_days(result, shift)}',
            map_figure(result.picture, result.plan, shift.stood) if result.plan else "",
            "</div>",
        ]
    return "\n".join((*parts, "</section>"))


def _waits(shifts: Sequence[Shift], percentile: int) -> list[float]:
    return [wait for shift in shifts if (wait := shift.wait(percentile)) is not None]


def _step_for(span: float, most: int) -> float:
    return next((step for step in _STEPS if span / step <= most), _STEPS[-1])


def _chart(study: Study) -> str:
    """A line through the means, and a bar over the range of the seeds."""
    shifts = {size: [shift for _, shift in runs] for size, runs in study.items()}
    target = next(iter(shifts.values()))[0].target_wait
    top = 1.08 * max(1.0, target or 0, *(w for each in shifts.values() for w in _waits(each, 95)))
    first, last, right = min(study) - 0.5, max(study) + 0.5, _WIDTH - 8

    def across(size: float) -> float:
        return _LEFT + (size - first) / (last - first) * (right - _LEFT)

    def up(seconds: float) -> float:
        return _TOP + (1 - seconds / top) * (_HEIGHT - _TOP - _BOTTOM)

    step = _step_for(top, 6)
    marks = [_text(across(size), _HEIGHT - _BOTTOM + 15, str(size)) for size in study]
    marks.append(_text((_LEFT + right) / 2, _HEIGHT - 4, "robots"))
    for seconds in (step * count for count in range(int(top / step) + 1)):
        marks.append(_line([(_LEFT, up(seconds)), (right, up(seconds))], "#e4e0da"))
        marks.append(_text(_LEFT - 6, up(seconds) + 4, duration(seconds), "end"))
    if target:
        marks.append(_line([(_LEFT, up(target)), (right, up(target))], "#c01c28", dashed=True))
        marks.append(_text(right, up(target) - 4, "target", "end"))
    for percentile, (_, colour) in _PERCENTILES.items():
        points = {across(n): w for n, each in shifts.items() if (w := _waits(each, percentile))}
        means = [(x, up(statistics.fmean(waits))) for x, waits in points.items()]
        marks += [
            _line([(x, up(min(w))), (x, up(max(w)))], f"{colour}70", 7) for x, w in points.items()
        ]
        marks += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{colour}"/>' for x, y in means]
        marks.append(_line(means, colour, 2))
    keys = _keys(dict(_PERCENTILES.values()))
    return _figure(
        "Waiting time against the size of the fleet",
        _WIDTH,
        _HEIGHT,
        marks,
        f"{keys}The bars span the seeds.",
    )


def _days(result: Result, shift: Shift) -> str:
    """For each robot, a bar of what it did, and under that its battery."""
    scale, marks = _DAY_WIDTH / max(shift.seconds, 1.0), []
    days = list(zip(result.robots, shift.days, strict=True))[:_MOST_DAYS]
    for row, (robot, day) in enumerate(days):
        top, low = row * _ROW, row * _ROW + _ROW - 6
        marks.append(_text(_DAY_LEFT - 6, top + 11, escape(robot.name), "end"))
        for start, end, activity in day.spans(shift.seconds):
            place = (
                f'x="{_DAY_LEFT + start * scale:.1f}" y="{top}" width="{(end - start) * scale:.2f}"'
            )
            marks.append(f'<rect {place} height="{_BAR}" fill="{_COLOURS[activity]}"/>')
        height, apart = low - top - _BAR - 2, _DAY_WIDTH / BATTERY_SAMPLES
        curve = [
            (_DAY_LEFT + n * apart, low - height * level / 100)
            for n, level in enumerate(day.battery)
        ]
        marks.append(_line([(_DAY_LEFT, low), (_DAY_LEFT + _DAY_WIDTH, low)], "#e4e0da"))
        marks.append(_line(curve, "#26221f"))
        marks.append(_text(_DAY_LEFT - 6, low - 4, f"≥ {min(day.battery, default=0):.0f} %", "end"))
    step, bottom = _step_for(shift.seconds, 8), len(days) * _ROW + 10
    for seconds in (step * count for count in range(int(shift.seconds / step) + 1)):
        label = f"{seconds / HOUR:g} h" if step >= HOUR else duration(seconds)
        marks.append(_text(_DAY_LEFT + seconds * scale, bottom, label))
    caption = f"{_keys(_COLOURS)}The line under a bar is that robot's battery."
    return _figure("What each robot did", _DAY_LEFT + _DAY_WIDTH + 24, bottom + 4, marks, caption)


def _figure(title: str, width: int, height: int, marks: Sequence[str], caption: str) -> str:
    picture = f'<svg role="img" aria-label="{title}" viewBox="0 0 {width} {height}">'
    return f"<figure>{picture}{''.join(marks)}</svg><figcaption>{caption}</figcaption></figure>"


def _keys(colours: Mapping[Activity, str] | Mapping[str, str]) -> str:
    return "".join(f'<span><i style="background: {c}"></i>{n}</span> ' for n, c in colours.items())


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{text}</text>'


def _line(
    points: Sequence[tuple[float, float]], colour: str, width: int = 1, dashed: bool = False
) -> str:
    listed, dashes = (
        " ".join(f"{x:.1f},{y:.1f}" for x, y in points),
        ' stroke-dasharray="5"' * dashed,
    )
    look = f'fill="none" stroke="{colour}" stroke-width="{width}"{dashes}'
    return f'<polyline points="{listed}" {look}/>'
