"""Keeps the results of a sweep in a folder: each run's files, JSON, JUnit XML and a page."""

import contextlib
import dataclasses
import itertools
import json
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from kachaka_isaac_sim.errors import InputError, KachakaSimError
from kachaka_isaac_sim.testing.scenarios.model import Result
from kachaka_isaac_sim.testing.scenarios.page import Kept, html_page

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_JUNIT_TAGS = {"failed": "failure", "timed out": "error", "crashed": "error"}
_FOR_THE_PAGE = ("picture", "plan", "timeline", "shift", "fleet")
_WRITING_SHARE = 0.05  # of a sweep's wall time, at most, for bringing its reports up to date


class OutputFolder:
    def __init__(self, path: Path, *inner: str) -> None:
        self.path = path
        with self.refusing():
            for name in inner:
                (path / name).mkdir(parents=True, exist_ok=True)

    @contextlib.contextmanager
    def refusing(self) -> Iterator[None]:
        """Before anything has run, a folder that cannot be written is the user's mistake."""
        try:
            yield
        except (OSError, KachakaSimError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"--output {self.path}: cannot write there ({reason})") from None

    def store(self, name: str, data: bytes | str) -> None:
        """Whole or not at all."""
        partial = self.path / f"{name}.partial"
        try:
            partial.write_bytes(data.encode(errors="replace") if isinstance(data, str) else data)
            partial.replace(self.path / name)
        except OSError as error:
            with contextlib.suppress(OSError):
                partial.unlink()
            raise KachakaSimError(f"{self.path / name}: {error.strerror}") from None

    def keep(self, result: Result, stem: str) -> Kept:
        """Stores a run's files."""
        files = {suffix: f"runs/{stem}{suffix}" for suffix in result.files}
        for suffix, data in result.files.items():
            self.store(files[suffix], data)
        return Kept(dataclasses.replace(result, files={}), files)


class Reports:
    def __init__(self, folder: Path, planned: int) -> None:
        self.folder, self._planned = folder, planned
        self._output = OutputFolder(folder, "runs")
        self._kept: dict[int, Kept] = {}
        self._next_write = 0.0
        with self._output.refusing():
            self.write()  # now, so that no earlier sweep's report can pass for this one's

    @property
    def results(self) -> list[Result]:
        return [kept.result for kept in self._in_order()]

    def add(self, index: int, result: Result) -> Kept:
        stem = f"{index + 1:04}-{file_name(result.scenario)}-seed{result.seed}"
        self._kept[index] = self._output.keep(result, stem)
        if time.monotonic() >= self._next_write:  # so that even a killed sweep leaves its reports
            self.write()
        return self._kept[index]

    def write(self) -> None:
        start, kept = time.monotonic(), self._in_order()
        summary = {"version": 1, "planned": self._planned, "runs": [*map(as_json, kept)]}
        texts = {
            "results.json": json.dumps(summary, ensure_ascii=False, indent=1),
            "junit.xml": _junit(self.results, self._planned),
            "report.html": html_page(kept, self._planned),
        }
        for name, text in texts.items():
            self._output.store(name, f"{text}\n")
        self._next_write = start + (time.monotonic() - start) / _WRITING_SHARE

    def _in_order(self) -> list[Kept]:
        return [self._kept[index] for index in sorted(self._kept)]


def file_name(text: str) -> str:
    """One that any locale and any shell take."""
    return re.sub(r"\W+", "_", text, flags=re.ASCII)[:40]


def as_json(kept: Kept) -> dict[str, Any]:
    entry = {key: value for key, value in vars(kept.result).items() if key not in _FOR_THE_PAGE}
    failure = kept.result.failure
    return entry | {
        "failure": failure and failure._asdict() | {"code": [x._asdict() for x in failure.code]},
        "robots": [each._asdict() for each in kept.result.robots],
        "workload": kept.result.shift.as_json() if kept.result.shift else None,
        "files": [*kept.files.values()],
    }


def _junit(results: Sequence[Result], planned: int) -> str:
    root = ElementTree.Element("testsuites")
    for name, runs in itertools.groupby(results, lambda result: result.scenario):
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for run in runs:
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=run.variant, time=f"{run.time:.3f}"
            )
            if tag := _JUNIT_TAGS.get(run.status):
                problem = ElementTree.SubElement(
                    case, tag, type=run.status, message=run.problems[0]
                )
                opening = [run.failure.sentence] if run.failure else []
                problem.text = "\n".join((*opening, *run.problems))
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
