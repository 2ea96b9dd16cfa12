"""From a failed run's report to its replay, in real Chromium."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from kachaka_isaac_sim.testing.scenarios.reports import Reports
from tests.frontends.viewer.tab import HOSTILE, JAPANESE
from tests.frontends.viewer.test_replay import command, expect_paused_at
from tests.process import run
from tests.testing.scenarios.files import result_of, write

pytestmark = pytest.mark.browser

LAYOUT = f"""
    walls: [[[0, 0], [6, 0], [6, 2], [0, 2], [0, 0]]]
    robots: [{{at: [1, 1, 0]}}]
    locations: [{{id: L01, name: {JAPANESE}, at: [4, 1]}}, {{id: L02, name: '<i>x', at: [5, 1]}}]
    furniture: [{{id: crate, type: box, at: [4, 1], size: [0.4, 0.4, 0.4], on_map: false}}]
"""
PROGRAM = f"""
import sys, kachaka_api
print({HOSTILE!r})
kachaka_api.KachakaApiClient(sys.argv[1]).move_to_location("L01")  # {HOSTILE}
"""
SCENARIO = f"""
    name: {json.dumps(HOSTILE)}
    world: hall.yaml
    program: python app.py {{address}}
    clock: lockstep
    expect: {{happens: {{arrived: L01}}}}
"""


def test_the_report_shows_when_where_and_what_and_its_replay_opens_there(
    tmp_path, browser, open_tab, monkeypatch
):
    write(tmp_path, LAYOUT, "hall")
    (tmp_path / "app.py").write_text(PROGRAM)
    done = run("scenario", write(tmp_path, SCENARIO), "--output", tmp_path / "out")
    assert done.returncode == 1, done.stderr
    (result,) = json.loads((tmp_path / "out" / "results.json").read_text())["runs"]
    time, (x, y) = result["failure"]["time"], result["failure"]["place"]

    page = browser.new_page()
    page.goto((tmp_path / "out" / "report.html").as_uri())
    sentence = page.locator(".sentence")
    expect(sentence).to_be_in_viewport()
    for words in (f"At {time:.1f} s", "robot_1", JAPANESE, "19001", "(crate)"):
        expect(sentence).to_contain_text(words)
    for words in ("crate", f"{JAPANESE} (L01)", "<i>x (L02)"):
        expect(page.locator(".map").get_by_text(words, exact=True)).to_be_visible()
    picture, ring = (page.locator(f".map {part}").bounding_box() for part in ("img", ".ring"))
    across = (ring["x"] + ring["width"] / 2 - picture["x"]) / picture["width"]
    assert (x, y) == pytest.approx((4, 1), abs=0.3)
    assert across == pytest.approx(x / 6, abs=0.03)
    for part in ("h2", "pre:not(.command)", ".timeline .output"):
        expect(page.locator(part)).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 1

    _, _, log, *options = shlex.split(page.locator("pre.command").inner_text())
    monkeypatch.chdir(tmp_path / "out")
    with command(log, *options) as (_, address, _):
        expect_paused_at(open_tab(address), time - 2)


def test_a_report_follows_the_browsers_language(tmp_path, browser):
    text = "name: Stop\nsteps: [{move_to_pose: [9, 9, 0]}]"
    reports = Reports(tmp_path / "out", 1)
    reports.add(0, result_of(tmp_path, text))
    reports.write()
    page = browser.new_page(locale="ja")
    page.goto((tmp_path / "out" / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text("シナリオ: 失敗 1")
    expect(page.locator("h2")).to_contain_text("Stop: 失敗")
    expect(page.locator(".sentence")).to_contain_text("目的地へ行けません")
