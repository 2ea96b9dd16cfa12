import dataclasses
import json
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from kachaka_isaac_sim.errors import InputError, KachakaSimError
from kachaka_isaac_sim.testing.calls import CodeLine
from kachaka_isaac_sim.testing.picture import Label, Plan
from kachaka_isaac_sim.testing.scenarios.model import (
    Entry,
    Failure,
    Result,
    RobotFigures,
    SourceLine,
)
from kachaka_isaac_sim.testing.scenarios.reports import Reports

MARKUP = "../<b onclick='x'>棚</b> & \"]]><!--"
FIGURES = RobotFigures("robot_1", (0, 0, 0), 12.34, 0.056, 2, 0.789)
PLAN = Plan(1.0, (720, 720), 6.0, [Label(0.5, 0.5, "<b>棚</b>", "spot")], {MARKUP: "#ffffff"})


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, text):
        self.texts.append(text)


def reported(folder, results, planned=None):
    reports = Reports(folder, planned or len(results))
    for index, result in reversed([*enumerate(results)]):
        reports.add(index, result)
    reports.write()
    runs = json.loads((folder / "results.json").read_text(encoding="utf-8"))["runs"]
    return runs, ElementTree.parse(folder / "junit.xml").getroot(), Page(folder / "report.html")


def test_each_report_has_every_run(tmp_path):
    results = [
        Result("a", 0, "passed", [], 61.0, [FIGURES], picture=b"png", plan=PLAN),
        Result("a", 1, "failed", ["too slow", "too near"]),
        Result("b", 0, "timed out", ["endless"]),
        Result("b", 1, "crashed", ["dead"]),
    ]
    runs, junit, page = reported(tmp_path, results)
    assert [run["status"] for run in runs] == [each.status for each in results]
    assert runs[0]["robots"] == [FIGURES._asdict() | {"pose": [0, 0, 0]}]
    assert junit.attrib == {"tests": "4", "failures": "1", "errors": "2"}
    assert [(suite.get("name"), suite.get("errors")) for suite in junit] == [("a", "0"), ("b", "2")]
    assert junit.find(".//failure").text == "too slow\ntoo near"
    text = "".join(page.texts)
    assert "1 passed, 1 failed, 1 timed out, 1 crashed" in text
    assert text.index("b: crashed") < text.index("a: passed")
    assert {"12.3 m", "5.6 cm", "2", "0.79 Wh", "seed 0, 61.0 simulated s"} <= {*page.texts}
    assert page.links == ["data:image/png;base64,cG5n"]


def test_users_text_stays_text(tmp_path):
    robots, output = [FIGURES._replace(name=MARKUP)], f"{MARKUP}\x00\x1b[31m\udcff"
    result = Result(
        MARKUP, 0, "failed", [MARKUP], 1, robots, [MARKUP], output, b"", {".jsonl": b"."}
    )
    code = (SourceLine(MARKUP, 1, MARKUP, MARKUP),)
    failure = Failure(MARKUP, "crash", 1.0, MARKUP, (0, 0), MARKUP, MARKUP, MARKUP, code)
    entry = Entry(0.5, "fault", MARKUP, 0, "fault", MARKUP, lines=(CodeLine(MARKUP, 1, "f"),))
    result = dataclasses.replace(result, failure=failure, timeline=[entry], plan=PLAN)
    (run,), junit, page = reported(tmp_path, [result])
    assert run["scenario"] == junit[0].get("name") == MARKUP
    assert junit.find(".//failure").get("message") == MARKUP
    assert junit.find(".//system-out").text.count(MARKUP) == 2
    assert "b" not in page.tags
    assert run["files"][0].isascii()
    assert "".join(page.texts).count(MARKUP) == 15
    assert "<b>棚</b>" in page.texts
    assert [tmp_path / unquote(link) for link in page.links[:1]] == [*(tmp_path / "runs").iterdir()]


def test_an_unfinished_sweep_is_no_success_in_junit(tmp_path):
    _, junit, page = reported(tmp_path, [Result("a", 0, "passed", [])], planned=3)
    assert (junit.get("errors"), junit.find(".//error").get("message")) == ("1", "2 not run")
    assert "Scenarios: 1 passed, 2 not run" in page.texts


def test_a_folder_that_cannot_be_used_is_refused_and_left_alone(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match=r"--output .*notes: cannot write there"):
        Reports(tmp_path / "notes", 1)
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_failed_write_leaves_the_last_report_whole(tmp_path):
    reports = Reports(tmp_path, 1)
    (tmp_path / "results.json.partial").symlink_to("/dev/full")
    with pytest.raises(KachakaSimError, match="No space left"):
        reports.write()
    assert json.loads((tmp_path / "results.json").read_text())["planned"] == 1
