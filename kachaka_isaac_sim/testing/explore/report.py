"""Keeps a search in a folder: a scenario for each finding, a page, and what was tried."""

import collections
import dataclasses
import json
import textwrap
from collections.abc import Iterator
from html import escape
from pathlib import Path

from kachaka_isaac_sim.testing.explore.findings import Finding
from kachaka_isaac_sim.testing.explore.search import Search
from kachaka_isaac_sim.testing.scenarios.page import Kept, document, run_section, table
from kachaka_isaac_sim.testing.scenarios.reports import OutputFolder, as_json, file_name

_MOST_MOMENTS = 12  # that the page names for each fault
_MOST_ALIKE = 8


class SearchReport:
    def __init__(self, folder: Path, search: Search) -> None:
        self._output, self._search = OutputFolder(folder, "found", "runs"), search
        self.kept: dict[Finding, Kept] = {}
        self._written: set[str] = set()
        with self._output.refusing():
            self.write()  # now, so that no earlier search's report can pass for this one's

    def write(self) -> None:
        search, before, self._written, self.kept = self._search, self._written, set(), {}
        for finding in search.findings:
            self._keep(finding)
        for name in before - self._written:  # it has been shrunk or merged since
            (self._output.path / name).unlink(missing_ok=True)
        sections = [run_section(self.kept[each], self._facts(each)) for each in search.findings]
        if search.first and search.first.status != "passed":
            sections = [run_section(self._output.keep(search.first, "no_fault"))]
        page = document(f"Explored: {self.summary()}", [*sections, self._tried_section()])
        self._output.store("report.html", f"{page}\n")
        text = json.dumps(self._as_json(), ensure_ascii=False, indent=1)
        self._output.store("explored.json", f"{text}\n")

    def summary(self) -> str:
        search, count = self._search, len(self._search.findings)
        if search.first and search.first.status != "passed":
            return "the run with no fault did not pass"
        runs = f"{len(search.tried)}" + f" of {search.runs}" * (len(search.tried) < search.runs)
        return f"{count or 'no'} finding{'s' * (count != 1)} in {runs} runs"

    def file_of(self, finding: Finding) -> str:
        return f"found/{self.kept[finding].result.scenario}.yaml"

    def coverage(self) -> Iterator[tuple[str, int, collections.Counter[str]]]:
        """Each allowed fault, with the runs in which it happened and the moments of those."""
        for name in dict.fromkeys(self._search.subject.scenario.explore.faults):
            trials = [each.trial for each in self._search.tried if name in each.happened]
            faults = (fault for trial in trials for fault in trial.faults if fault.name == name)
            yield name, len(trials), collections.Counter(fault.moment for fault in faults)

    def doubts(self) -> Iterator[str]:
        """Runs that showed neither that the application is right nor that it is wrong."""
        for number, each in enumerate(self._search.tried, 1):
            if each.outcome not in ("passed", "failed"):
                yield f"run {number}, with {each.trial.words}, {each.outcome}: {each.problem}"

    def _keep(self, finding: Finding) -> None:
        faults = "-".join(dict.fromkeys(each.name for each in finding.trial.faults))
        name = f"{file_name(finding.title)}-{faults or 'no_fault'}"
        name += "-unshrunk" * (not finding.is_shrunk)
        taken = [kept.result.scenario for kept in self.kept.values()]
        name += f"-{len(taken) + 1}" * (name in taken)
        result, search = dataclasses.replace(finding.result, scenario=name), self._search
        assert result.failure
        self.kept[finding] = kept = self._output.keep(result, name)
        text = search.subject.as_file(
            finding.trial, search.scale, name, self._output.path / "found"
        )
        printable = "".join(c if c.isprintable() else " " for c in result.failure.sentence)
        comment = textwrap.fill(printable, 100, initial_indent="# ", subsequent_indent="# ")
        self._output.store(self.file_of(finding), f"{comment}\n{text}")
        self._written |= {self.file_of(finding), *kept.files.values()}

    def _facts(self, finding: Finding) -> dict[str, str]:
        faults = {fault.name for trial, _ in finding.alike for fault in trial.faults}
        codes = (failure.code for _, failure in finding.alike if failure)
        lines = dict.fromkeys(f"{code[0].file}:{code[0].number}" for code in codes if code)
        alike = f"{len(finding.alike)} more runs, with {', '.join(sorted(faults)) or 'no fault'}"
        alike += f"; at {', '.join(list(lines)[:_MOST_ALIKE])}" * bool(lines)
        return {
            "Aimed": finding.trial.words,
            "Same cause": alike * bool(finding.alike),
            "Run it again": f"kachaka-sim scenario {self.file_of(finding)}",
        }

    def _tried_section(self) -> str:
        rows = [
            (name, str(runs), moments_in_words(moments, _MOST_MOMENTS))
            for name, runs, moments in self.coverage()
        ]
        doubts = "".join(f"<li>{escape(doubt)}</li>" for doubt in self.doubts())
        tried = table(("Fault", "Runs", "Moments"), rows)
        return f'<section class="plain"><h2>What was tried</h2>{tried}<ul>{doubts}</ul></section>'

    def _as_json(self) -> dict[str, object]:
        search = self._search
        findings = [
            {"file": self.file_of(each), "kind": each.title, "first_run": each.run}
            | {"runs": 1 + len(each.alike), "result": as_json(kept)}
            for each, kept in self.kept.items()
        ]
        runs = [
            {"seed": each.trial.seed, "faults": [fault.keys for fault in each.trial.faults]}
            | {"moments": [fault.moment for fault in each.trial.faults]}
            | {"happened": each.happened, "outcome": each.outcome, "problem": each.problem}
            for each in search.tried
        ]
        plan = {"version": 1, "seed": search.seed, "planned": search.runs}
        return plan | {"behaviours": search.behaviours, "findings": findings, "runs": runs}


def moments_in_words(moments: collections.Counter[str], most: int) -> str:
    named = [words + f" ×{count}" * (count > 1) for words, count in moments.most_common(most)]
    named += [f"and {len(moments) - most} more"] * (len(moments) > most)
    return "; ".join(named) or "never: no run had a moment for it"
