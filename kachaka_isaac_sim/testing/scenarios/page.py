"""The HTML report of a sweep: one file, with no script and nothing to fetch."""

import base64
import collections
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from kachaka_isaac_sim.testing.scenarios.model import Result, RobotFigures

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>kachaka-sim scenarios</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #26221f; background: #f6f4f1;
       max-width: 1150px; margin: 2em auto; padding: 0 1em }
section { display: flex; flex-wrap: wrap; gap: 1.5em; margin: 1em 0; padding: 1em 1.2em;
          background: white; border-radius: 8px; border-left: 6px solid #c01c28 }
section.passed { border-color: #26a269 }
section > div { flex: 1 1 26em; min-width: 0 }
img { max-width: min(100%, 520px); align-self: flex-start; border-radius: 4px }
h2 { font-size: 1.1em; margin: 0 0 .6em; overflow-wrap: anywhere }
small { font-weight: normal; color: #6b645d }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .6em 0 }
th, td { padding: .15em 1.1em .15em 0; text-align: right }
th:first-child, td:first-child { text-align: left }
th { color: #6b645d; font-weight: 500 }
li { color: #a51d2d; white-space: pre-wrap; overflow-wrap: anywhere }
.refusal { background: #fff4e0; padding: .4em .6em; overflow-wrap: anywhere }
pre { font-size: 12px; overflow: auto; max-height: 24em; background: #f6f4f1; padding: .6em }
</style>"""
_COLUMNS = ("Robot", "Distance", "Least clearance", "Collisions", "Energy")
_FILE_TITLES = {".jsonl": "Log, for kachaka-sim replay", ".mcap": "MCAP, for Foxglove"}


class Kept(NamedTuple):
    result: Result
    files: Mapping[str, str]  # by suffix: the path from the report's folder


def summary(results: Sequence[Result], planned: int) -> str:
    counts = collections.Counter[str](result.status for result in results)
    counts["not run"] = planned - len(results)
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count)


def html_page(runs: Sequence[Kept], planned: int) -> str:
    """Those that did not pass come first."""
    title = f"<h1>Scenarios: {summary([run.result for run in runs], planned)}</h1>"
    ordered = sorted(runs, key=lambda run: run.result.status == "passed")
    return "\n".join((_HEAD, title, *map(_section, ordered), "</html>"))


def _section(run: Kept) -> str:
    result = run.result
    parts = [
        f"<h2>{escape(result.scenario)}: {result.status}",
        f"<small>seed {result.seed}, {result.time:.1f} simulated s</small></h2>",
    ]
    if result.problems:
        parts += ["<ul>", *(f"<li>{escape(problem)}</li>" for problem in result.problems), "</ul>"]
    parts += [
        f'<p class="refusal">Refused at {each["stamp"]:.1f} s: {escape(each["command"])}:'
        f" {escape(each['text'])}</p>"
        for each in result.refusals
    ]
    if result.robots:
        parts += [
            "<table>",
            _row("th", _COLUMNS),
            *(_row("td", _cells(r)) for r in result.robots),
            "</table>",
        ]
    for title, text in (
        ("What happened", "\n".join(result.story)),
        ("The program's output", result.output),
    ):
        if text:
            parts.append(f"<details><summary>{title}</summary><pre>{escape(text)}</pre></details>")
    links = (
        f'<a href="{quote(path)}">{_FILE_TITLES[suffix]}</a>' for suffix, path in run.files.items()
    )
    parts.append(f"<p>{' · '.join(links)}</p>")
    picture = base64.b64encode(result.picture).decode()
    image = picture and f'<img alt="The run from above" src="data:image/png;base64,{picture}">'
    kind = "passed" if result.status == "passed" else "other"
    return f'<section class="{kind}"><div>{" ".join(parts)}</div>{image}</section>'


def _cells(robot: RobotFigures) -> tuple[str, ...]:
    clearance = "–" if robot.least_clearance is None else f"{100 * robot.least_clearance:.1f} cm"
    return (
        robot.name,
        f"{robot.distance:.1f} m",
        clearance,
        str(robot.collisions),
        f"{robot.energy:.2f} Wh",
    )


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
