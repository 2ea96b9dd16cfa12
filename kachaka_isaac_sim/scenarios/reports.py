"""Keeps the results of a sweep in a folder: each run's files, JSON, JUnit XML and a page."""

import dataclasses
import itertools
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scenarios.model import Result
from kachaka_isaac_sim.scenarios.page import Kept, html_page

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_JUNIT_TAGS = {"failed": "failure", "timed out": "error", "crashed": "error"}


class Reports:
    def __init__(self, folder: Path, planned: int) -> None:
        self.folder, self._planned = folder, planned
        self._kept: dict[int, Kept] = {}
        try:
            (folder / "runs").mkdir(parents=True, exist_ok=True)
            self.write()  # now, so that no earlier sweep's report can pass for this one's
        except OSError as error:
            raise InputError(f"--output {folder}: cannot write there ({error.strerror})") from None

    @property
    def results(self) -> list[Result]:
        return [kept.result for kept in self._in_order()]

    def add(self, index: int, result: Result) -> None:
        name = re.sub(r"\W+", "_", result.scenario)[:40]
        files = {
            suffix: f"runs/{index + 1:04}-{name}-seed{result.seed}{suffix}"
            for suffix in result.files
        }
        for suffix, data in result.files.items():
            (self.folder / files[suffix]).write_bytes(data)
        self._kept[index] = Kept(dataclasses.replace(result, files={}), files)

    def write(self) -> None:
        kept = self._in_order()
        summary = {"version": 1, "planned": self._planned, "runs": [*map(_as_json, kept)]}
        texts = {
            "results.json": json.dumps(summary, ensure_ascii=False, indent=1),
            "junit.xml": _junit(self.results),
            "report.html": html_page(kept, self._planned),
        }
        for name, text in texts.items():
            (self.folder / name).write_text(text + "\n", encoding="utf-8", errors="replace")

    def _in_order(self) -> list[Kept]:
        return [self._kept[index] for index in sorted(self._kept)]


def _as_json(kept: Kept) -> dict[str, Any]:
    entry = {key: value for key, value in vars(kept.result).items() if key != "picture"}
    return entry | {
        "robots": [each._asdict() for each in kept.result.robots],
        "files": [*kept.files.values()],
    }


def _junit(results: Sequence[Result]) -> str:
    root = ElementTree.Element("testsuites", _counts(results))
    for name, group in itertools.groupby(results, lambda result: result.scenario):
        runs = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _counts(runs), name=name)
        for run in runs:
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=f"seed {run.seed}", time=f"{run.time:.3f}"
            )
            if tag := _JUNIT_TAGS.get(run.status):
                problem = ElementTree.SubElement(
                    case, tag, type=run.status, message=run.problems[0]
                )
                problem.text = "\n".join(run.problems)
            ElementTree.SubElement(case, "system-out").text = "\n".join((*run.story, run.output))
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_IN_XML.sub("\ufffd", text)


def _counts(results: Sequence[Result]) -> dict[str, str]:
    tags = [_JUNIT_TAGS.get(result.status) for result in results]
    counts = {"tests": len(tags), "failures": tags.count("failure"), "errors": tags.count("error")}
    return {name: str(count) for name, count in counts.items()}
