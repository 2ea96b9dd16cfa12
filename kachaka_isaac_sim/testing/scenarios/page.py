"""The HTML report of a sweep: one file, with nothing to fetch."""

import base64
import bisect
import collections
import hashlib
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib import resources
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from kachaka_isaac_sim.frontends.language import translator
from kachaka_isaac_sim.testing.calls import ends_of
from kachaka_isaac_sim.testing.scenarios.map_figure import map_figure
from kachaka_isaac_sim.testing.scenarios.model import Entry, Failure, Result, RobotFigures
from kachaka_isaac_sim.testing.scenarios.study_page import studies, study_section, table_rows

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline';
               script-src 'sha256-%s'">"""
_COLUMNS = ("Robot", "Distance", "Least clearance", "Collisions", "Energy")
_FILE_TITLES = {".jsonl": "Log, for kachaka-sim replay", ".mcap": "MCAP, for Foxglove"}
_CODE_TITLES = {"crash": "Where it crashed", "hang": "Where it hung"}
_SHOWN_BEFORE, _SHOWN_AFTER = 30, 12  # lines of the timeline around a failure
_LEAD = 2.0  # s before a failure at which its replay opens


class Kept(NamedTuple):
    result: Result
    files: Mapping[str, str]  # by suffix: the path from the report's folder


def summary(results: Sequence[Result], planned: int) -> str:
    counts = collections.Counter[str](result.status for result in results)
    counts["not run"] = planned - len(results)
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count)


def replay_command(run: Kept, folder: Path = Path()) -> str:
    """`folder` is the report's. Nothing, if the run left no log."""
    log, failure = run.files.get(".jsonl"), run.result.failure
    at = f" --at {max(failure.time - _LEAD, 0):.1f}" if failure else ""
    return f"kachaka-sim replay {shlex.quote(str(folder / log))}{at}" if log else ""


def html_page(runs: Sequence[Kept], planned: int) -> str:
    """Those that did not pass come first."""
    title = f"Scenarios: {summary([run.result for run in runs], planned)}"
    sections = []
    for name, study in studies([run.result for run in runs]).items():
        header, *rows = table_rows(study)
        sections.append(study_section(name, study, table(header, rows)))
    sections += map(run_section, sorted(runs, key=lambda run: run.result.status == "passed"))
    return document(title, sections)


def document(title: str, sections: Iterable[str]) -> str:
    style = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    script = translator()  # the only one that may run
    head = _HEAD % base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head += f"<title>kachaka-sim</title><style>\n{style}</style><script>{script}</script>"
    return "\n".join((head, f"<h1>{escape(title)}</h1>", *sections, "</html>"))


def run_section(run: Kept, more_facts: Mapping[str, str] | None = None) -> str:
    result, failure = run.result, run.result.failure
    parts = [
        f'<section class="{"passed" if result.status == "passed" else "other"}">',
        f"<h2>{escape(result.scenario)}: {result.status}",
        f"<small>{result.variant}, {result.time:.1f} simulated s</small></h2>",
        f'<p class="sentence">{escape(failure.sentence)}</p>' if failure else "",
        '<div class="columns"><div>',
        *(_explanation(run, failure, more_facts or {}) if failure else ()),
        *_findings(result),
        " · ".join(
            f'<a href="{quote(path)}">{_FILE_TITLES[suffix]}</a>'
            for suffix, path in run.files.items()
        ),
        "</div>",
        map_figure(result.picture, result.plan)
        if result.plan and (failure or not result.shift)
        else "",
        "</div>",
        _timeline(result.timeline, failure),
        "</section>",
    ]
    return "\n".join(filter(None, parts))


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return f"<table>{_row('th', columns)}{''.join(_row('td', row) for row in rows)}</table>"


def _explanation(run: Kept, failure: Failure, more_facts: Mapping[str, str]) -> Iterator[str]:
    faults = (each for each in run.result.timeline if each.kind == "fault")
    facts = {
        "When": f"{failure.time:.1f} s",
        "Robot": failure.robot,
        "Where": failure.where,
        "Against": failure.against,
        "Faults": ", ".join(f"{each.subject} at {each.time:.1f} s" for each in faults),
        **more_facts,
    }
    pairs = (f"<dt>{name}</dt><dd>{escape(text)}</dd>" for name, text in facts.items() if text)
    yield f"<dl>{''.join(pairs)}</dl>"
    if failure.code:
        lines = (f"{x.file}:{x.number} in {x.function}\n    {x.code}" for x in failure.code)
        text = escape("\ncalled from ".join(lines))
        yield f"<h3>{_CODE_TITLES.get(failure.kind, 'Where the command was started')}</h3>"
        yield f"<pre>{text}</pre>"
    if command := replay_command(run):
        yield "<h3>To watch it <small>run this in the report's folder</small></h3>"
        yield f'<pre class="command">{escape(command)}</pre>'


def _findings(result: Result) -> Iterator[str]:
    if result.problems:
        yield "<h3>All problems</h3>" if result.failure else ""
        yield f"<ul>{''.join(f'<li>{escape(each)}</li>' for each in result.problems)}</ul>"
    for each in result.refusals:
        text = escape(f"{each['command']}: {each['text']}")
        yield f'<p class="refusal">Refused at {each["stamp"]:.1f} s: {text}</p>'
    if result.robots:
        yield table(_COLUMNS, map(_cells, result.robots))


def _timeline(entries: Sequence[Entry], failure: Failure | None) -> str:
    """That of a failure is open around its moment."""
    rows = [_timeline_row(entry) for entry in entries]
    if not failure:
        return _folded("Timeline", rows)
    at = bisect.bisect_right(entries, failure.time, key=lambda entry: entry.time)
    rows.insert(at, _row("td", (f"{failure.time:.2f} s", "failure", failure.sentence), "failure"))
    start, end = max(at - _SHOWN_BEFORE, 0), at + 1 + _SHOWN_AFTER
    earlier, later = rows[:start], rows[end:]
    return (
        f"<h3>Timeline</h3>{_folded(f'{len(earlier)} earlier lines', earlier, 'more')}"
        f'<table class="timeline">{"".join(rows[start:end])}</table>'
        f"{_folded(f'{len(later)} later lines', later, 'more')}"
    )


def _folded(title: str, rows: Sequence[str], kind: str = "") -> str:
    body = f'<summary>{title}</summary><table class="timeline">{"".join(rows)}</table>'
    return f'<details class="{kind}">{body}</details>' if rows else ""


def _timeline_row(entry: Entry) -> str:
    line = f"<small>{escape(ends_of(entry.lines))}</small>" if entry.lines else ""
    cells = f"<td>{entry.time:.2f} s</td><td>{entry.source}</td><td>{escape(entry.text)}{line}</td>"
    own = ' translate="no"' * (entry.source in ("output", "call"))
    return f'<tr class="{entry.source}{" trouble" * entry.is_trouble}"{own}>{cells}</tr>\n'


def _cells(robot: RobotFigures) -> tuple[str, ...]:
    clearance = "–" if robot.least_clearance is None else f"{100 * robot.least_clearance:.1f} cm"
    return (
        robot.name,
        f"{robot.distance:.1f} m",
        clearance,
        str(robot.collisions),
        f"{robot.energy:.2f} Wh",
    )


def _row(tag: str, cells: Sequence[str], kind: str = "") -> str:
    return f'<tr class="{kind}">{"".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)}</tr>'
