"""The page in real Chromium: its keys, clicks, names, size, language and guard."""

import itertools

import pytest
import shapely
from playwright.sync_api import expect

from kachaka_isaac_sim.sim.runner import Pace
from tests.frontends.viewer.tab import eventually
from tests.served import HELD

pytestmark = pytest.mark.browser

BLIND = "cameras.enabled=false"
# Where on the screen a point of the world is.
PIXEL = """(point) => {
  const { camera, canvas, nodeRefFromName } = window.__viserMutable;
  const view = canvas.getBoundingClientRect();
  const at = camera.position.clone().set(...point);
  at.applyMatrix4(nodeRefFromName["/world"].matrixWorld).project(camera);
  return [view.x + (1 + at.x) / 2 * view.width, view.y + (1 - at.y) / 2 * view.height];
}"""
BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"


def label(tab, text):
    return tab.page.locator("#labels").get_by_text(text, exact=True)


@pytest.mark.parametrize("keys", [("ArrowUp", "ArrowLeft"), ("w", "a")])
def test_the_keys_drive_for_as_long_as_they_are_held(serve, view, open_tab, keys):
    served = serve(BLIND, pace=Pace.steady(1))
    tab = open_tab(view(served.runner))
    for key, has_moved in zip(keys, (lambda at: at.x > 0.1, lambda at: at.yaw > 0.2), strict=True):
        tab.page.keyboard.down(key)
        eventually(lambda has_moved=has_moved: has_moved(served.robot.pose))
        tab.page.keyboard.up(key)
        eventually(lambda: served.robot.base.at_rest)


def test_space_holds_the_drive_button_that_has_the_focus(serve, view, open_tab):
    served = serve(BLIND, pace=Pace.steady(1))
    tab = open_tab(view(served.runner))
    tab.button("Backward").focus()
    tab.page.keyboard.down("Space")
    assert eventually(lambda: served.robot.pose.x < -0.1)


def test_a_click_on_a_shelf_or_a_person_chooses_it_and_moves_nothing(serve, view, open_tab):
    served = serve(BLIND, pace=HELD, world="office")
    tab = open_tab(view(served.runner))
    expect(label(tab, "Drinks")).to_be_visible()
    x, y, _ = served.state()["movers"]["person_2"]
    for point, words in (((14.6, 0.7, 0.4), "Drinks: a shelf"), ((x, y, 1), "person_2: a person")):

        def is_chosen(point=point, words=words):
            pixel = tab.page.evaluate(PIXEL, point)
            tab.page.wait_for_timeout(300)  # until the view has been aimed
            if pixel == pytest.approx(tab.page.evaluate(PIXEL, point), abs=0.5):
                tab.page.mouse.click(*pixel)
            return tab.row("Chosen").all_inner_texts() == [words]

        eventually(is_chosen)
        expect(tab.page.locator("#labels .chosen")).to_have_text(words.partition(":")[0])
    expect(tab.field("Shelf")).to_have_value("Drinks (S02)")
    assert served.state()["command"] == ""


def test_names_do_not_overlap_and_doors_have_theirs(serve, view, open_tab):
    served = serve(BLIND, pace=HELD, world="office", robots=3)
    tab = open_tab(view(served.runner), width=1400)
    for name in ("robot_1", "robot_2", "robot_3", "Reception", *served.state()["doors"]):
        expect(label(tab, name)).to_be_visible()
    boxes = tab.page.evaluate(f"({BOXES})([...document.querySelectorAll('#labels span')])")
    shapes = [shapely.box(b["left"], b["top"], b["right"], b["bottom"]) for b in boxes]
    assert not any(a.intersection(b).area for a, b in itertools.combinations(shapes, 2))
    assert tab.page.title() == "kachaka-sim"


@pytest.mark.parametrize("width", [400, 800])
def test_a_narrow_window_shows_the_scene_the_status_and_the_controls(serve, view, open_tab, width):
    tab = open_tab(view(serve(BLIND, pace=HELD).runner), width=width)
    tab.press("Stop")
    strip = tab.page.locator("#headline")
    expect(strip).to_have_text("Stopped until the power button is pressed")
    expect(strip).to_be_in_viewport(ratio=1)
    scene = tab.page.locator("canvas[data-engine]").bounding_box()
    assert scene["width"] == width
    assert 400 < scene["y"] + scene["height"] < tab.button("Stop").bounding_box()["y"]


def test_the_page_follows_the_browsers_language_and_leaves_names_alone(serve, view, open_tab):
    tab = open_tab(view(serve(BLIND, pace=HELD).runner), locale="ja")
    tab.press("運ぶ")
    expect(tab.headline).to_have_text("Shelf を Kitchen へ運ぶ")
    tab.press("停止")
    expect(tab.row("エラー")).to_have_text("一時停止しています (21051)")


def test_another_sites_page_cannot_connect(serve, view, browser, tmp_path):
    port = view(serve(BLIND, pace=HELD).runner).rpartition(":")[2]
    (other := tmp_path / "other.html").write_text("<title>Another site</title>")
    page = browser.new_page()
    page.goto(other.as_uri())
    with page.expect_console_message(lambda message: "403" in message.text):
        ending = page.evaluate(
            """port => new Promise(done => {
              const socket = new WebSocket(`ws://127.0.0.1:${port}`, "viser-v1.1.1");
              [socket.onopen, socket.onerror] = [() => done("open"), () => done("refused")];
            })""",
            port,
        )
    assert ending == "refused"
