"""Keeps the results of a sweep in a folder: each run's files, JSON, JUnit XML and a page."""

import contextlib
import dataclasses
import itertools
import json
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from kachaka_isaac_sim.errors import InputError, KachakaSimError
from kachaka_isaac_sim.testing.scenarios.model import Result
from kachaka_isaac_sim.testing.scenarios.page import Kept, html_page

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_JUNIT_TAGS = {"failed": "failure", "timed out": "error", "crashed": "error"}
_WRITING_SHARE = 0.05  # of a sweep's wall time, at most, for bringing its reports up to date


class Reports:
    def __init__(self, folder: Path, planned: int) -> None:
        self.folder, self._planned = folder, planned
        self._kept: dict[int, Kept] = {}
        self._next_write = 0.0
        try:
            (folder / "runs").mkdir(parents=True, exist_ok=True)
            self.write()  # now, so that no earlier sweep's report can pass for this one's
        except (OSError, KachakaSimError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"--output {folder}: cannot write there ({reason})") from None

    @property
    def results(self) -> list[Result]:
        return [kept.result for kept in self._in_order()]

    def add(self, index: int, result: Result) -> None:
        name = re.sub(r"\W+", "_", result.scenario, flags=re.ASCII)[:40]  # for any locale
        files = {
            suffix: f"runs/{index + 1:04}-{name}-seed{result.seed}{suffix}"
            for suffix in result.files
        }
        for suffix, data in result.files.items():
            self._store(files[suffix], data)
        self._kept[index] = Kept(dataclasses.replace(result, files={}), files)
        if time.monotonic() >= self._next_write:  # so that even a killed sweep leaves its reports
            self.write()

    def write(self) -> None:
        start, kept = time.monotonic(), self._in_order()
        summary = {"version": 1, "planned": self._planned, "runs": [*map(_as_json, kept)]}
        texts = {
            "results.json": json.dumps(summary, ensure_ascii=False, indent=1),
            "junit.xml": _junit(self.results, self._planned),
            "report.html": html_page(kept, self._planned),
        }
        for name, text in texts.items():
            self._store(name, f"{text}\n".encode(errors="replace"))
        self._next_write = start + (time.monotonic() - start) / _WRITING_SHARE

    def _store(self, name: str, data: bytes) -> None:
        """Whole or not at all."""
        partial = self.folder / f"{name}.partial"
        try:
            partial.write_bytes(data)
            partial.replace(self.folder / name)
        except OSError as error:
            with contextlib.suppress(OSError):
                partial.unlink()
            raise KachakaSimError(f"{self.folder / name}: {error.strerror}") from None

    def _in_order(self) -> list[Kept]:
        return [self._kept[index] for index in sorted(self._kept)]


def _as_json(kept: Kept) -> dict[str, Any]:
    entry = {key: value for key, value in vars(kept.result).items() if key != "picture"}
    return entry | {
        "robots": [each._asdict() for each in kept.result.robots],
        "files": [*kept.files.values()],
    }


def _junit(results: Sequence[Result], planned: int) -> str:
    root = ElementTree.Element("testsuites")
    for name, runs in itertools.groupby(results, lambda result: result.scenario):
        suite = ElementTree.SubElement(root, "testsuite", name=name)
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
    if missing := planned - len(results):  # or an interrupted sweep would look like a success
        suite = ElementTree.SubElement(root, "testsuite", name="sweep")
        case = ElementTree.SubElement(suite, "testcase", classname="sweep", name="all runs")
        ElementTree.SubElement(case, "error", type="not run", message=f"{missing} not run")
    for group_element in (root, *root):
        _count_cases(group_element)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_IN_XML.sub("\ufffd", text)


def _count_cases(group: ElementTree.Element) -> None:
    for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        group.set(name, str(len(group.findall(f".//{tag}"))))
