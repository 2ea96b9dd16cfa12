import numpy as np
import pytest
from playwright.sync_api import expect

from kachaka_isaac_sim.config.yaml_file import read_yaml
from tests.frontends.viewer.tab import HOSTILE, PATIENCE
from tests.plans import STYLES, Plan
from tests.sites import SHARED, needs_shared

pytestmark = pytest.mark.browser


class Editor:
    """The page, worked with the mouse and the keys. Points are in metres."""

    def __init__(self, page, address):
        self.page = page
        page.goto(address)
        self.status, self.check = page.get_by_role("status"), page.get_by_label("Check")
        expect(self.status).not_to_be_empty()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(str(text))
        self.page.keyboard.press("Enter")

    def pixel(self, point):
        script = """async (point) => {
            await new Promise(requestAnimationFrame);
            return (await import("./view.js")).toScreen(point);
        }"""
        box = self.page.locator("#canvas").bounding_box()
        return np.add(self.page.evaluate(script, list(point)), (box["x"], box["y"])).tolist()

    def click(self, *points):
        for point in points:
            self.page.mouse.click(*self.pixel(point))

    def click_on_plan(self, x, y, width):
        """At a pixel of a picture that is `width` pixels wide."""
        box = self.page.locator("#backdrop image").bounding_box()
        self.page.mouse.click(
            box["x"] + x * box["width"] / width, box["y"] + y * box["width"] / width
        )

    def drag(self, start, end):
        self.page.mouse.move(*self.pixel(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(end), steps=2)
        self.page.mouse.up()

    def add(self, tool, *points):
        self.press(tool)
        self.click(*points)

    def save(self):
        self.press("Save")
        expect(self.status).to_contain_text("Saved")

    def drawing(self):
        self.press("Select")
        self.press("Fit")
        self.click((-0.7, -0.7))
        expect(self.check).to_contain_text("Every place can be reached")
        self.pixel((0, 0))  # which waits for the next frame
        return self.page.locator("#drawing").inner_html()


@pytest.fixture
def open_editor(browser):
    """After the test, no page may have failed, or have asked for anything beyond loopback."""
    context, urls, errors = browser.new_context(viewport={"width": 1280, "height": 760}), [], []
    context.set_default_timeout(1000 * PATIENCE)
    context.on("request", lambda request: urls.append(request.url))
    context.on("weberror", lambda failure: errors.append(failure.error))
    yield lambda address: Editor(context.new_page(), address)
    context.close()
    assert errors == []
    assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in urls)


def drawn_flat(folder):
    Plan(STYLES["outlined"]).picture.save(folder / "plan.png")
    return folder / "plan.png", 680, [(100, 420), (580, 420)], 12, (10, 1.2), (2, 6.5)


def clinic(_):
    return SHARED / "clinic_plan.png", 1080, [(40, 40), (1040, 40)], 25, (2, 10), (12.5, 3)


@pytest.mark.parametrize("case", [drawn_flat, pytest.param(clinic, marks=needs_shared)])
def test_from_a_plan_to_a_delivery_with_no_yaml_typed(case, edit, open_editor, simulate, tmp_path):
    picture, width, ends, metres, shelf, goal = case(tmp_path)
    editor = open_editor(edit(site := tmp_path / "site.yaml", picture))
    for end in ends:
        editor.click_on_plan(*end, width)
    editor.fill("Its length (m)", metres)
    expect(editor.check).to_contain_text("Every place can be reached")
    editor.add("Charger", (shelf[0], 0.3))
    editor.add("Shelf", (shelf[0], shelf[1] + 0.8))
    editor.add("Location", goal)
    editor.fill("Name", "診察室")
    expect(editor.page.get_by_role("row", name="診察室 yes yes")).to_be_visible()
    editor.save()
    saved, drawing = site.read_bytes(), editor.drawing()

    again = open_editor(edit(site))
    assert again.drawing() == drawing
    again.save()
    assert site.read_bytes() == saved

    sim = simulate(world=site)
    assert sim.do("move_shelf", "S01", "L01") is None
    assert sim.shelf_pose("S01")[:2] == pytest.approx(goal, abs=0.1)
    assert sim.collisions == 0


def test_drawing_moving_deleting_and_undoing(edit, open_editor, ward):
    typed, editor = ward.read_text(), open_editor(edit(ward))
    keys = editor.page.keyboard
    editor.drag((4, 1), (4.5, 1))
    editor.drag((6, 2.5), (4.5, 4))
    expect(editor.check).to_contain_text("locations[0]: L01 is in a wall")
    expect(editor.page.locator(".wrong")).to_have_attribute("data-key", "locations")
    keys.press("Control+z")
    editor.click((6, 2.5))
    editor.fill("Name", HOSTILE)
    editor.add("Wall", (4.5, 3.5), (8, 3.52), (8, 3.52))
    editor.add("Door", (6.45, 3.5))
    editor.add("Walker", (1, 2.5), (3, 2.5))
    keys.press("Enter")
    editor.press("Furniture")
    editor.drag((2.5, 4.2), (2.5, 3))
    editor.add("Zone", (5, 2), (7, 2), (7, 3), (5, 2))
    editor.press("Select")
    editor.drag((6, 2.5), (5, 3))  # the handle in the middle of the zone's last side
    expect(editor.check).to_contain_text("the goal at (6.00, 2.50) is in a no-entry zone")
    expect(editor.check).to_contain_text(HOSTILE)
    editor.click((2, 1))
    keys.press("Delete")
    editor.press("Undo")
    editor.press("Redo")
    editor.save()

    saved = read_yaml(ward)
    assert saved["walls"][1:] == [[[4.5, 0], [4.5, 5]], [[4.5, 3.5], [8, 3.5]]]
    assert [door["between"] for door in saved["doors"]] == [
        [[4.5, 2], [4.5, 3]],
        [[6, 3.5], [6.9, 3.5]],
    ]
    assert saved["locations"] == [{"id": "L01", "name": HOSTILE, "at": [6, 2.5, 0]}]
    assert saved["people"] == [{"path": [[1, 2.5], [3, 2.5]]}]
    assert saved["furniture"] == [{"type": "table", "at": [2.5, 4.2, -1.5708]}]
    assert saved["zones"] == [{"type": "no_entry", "outline": [[5, 2], [7, 2], [7, 3], [5, 3]]}]
    assert saved["shelves"] is None
    assert all(line in ward.read_text() for line in typed.splitlines() if "#" in line)
    assert editor.page.evaluate("window.ran") is None

    ward.write_text(typed)
    editor.press("Undo")
    editor.press("Save")
    expect(editor.page.get_by_role("alert")).to_contain_text("has changed on disk")
    with editor.page.expect_download() as download:
        editor.press("Download my version")
    assert read_yaml(download.value.path())["shelves"] == [{"id": "S01", "at": [2, 1, 0]}]
    assert ward.read_text() == typed
