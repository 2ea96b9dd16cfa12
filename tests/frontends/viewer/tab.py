"""One browser tab, worked as a user works it."""

import io
import time

import numpy as np
from PIL import Image
from playwright.sync_api import expect

PATIENCE = 90  # s: a watchdog against hangs
HOSTILE = '<img src=x onerror="window.ran=1">{window.ran=1} **a/b**'
JAPANESE = "会議室の棚"

expect.set_options(timeout=1000 * PATIENCE)


def eventually(probe):
    """What `probe` gives, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Tab:
    def __init__(self, browser, address, sharpness=0.2, width=1100, locale="en"):
        """`sharpness` scales the 3D view's pixels, which are slow to draw without a GPU."""
        self.context = browser.new_context(viewport={"width": width, "height": 860}, locale=locale)
        self.context.set_default_timeout(1000 * PATIENCE)
        self.page = page = self.context.new_page()
        self.urls, self.errors = [], []
        self.context.on("request", lambda request: self.urls.append(request.url))
        page.on("websocket", lambda socket: self.urls.append(socket.url))
        page.on("pageerror", lambda error: self.errors.append(error))
        page.goto(f"{address}/?fixedDpr={sharpness}")
        # viser's notice of software rendering would cover the panel.
        page.add_style_tag(content=".mantine-Notification-root { display: none }")
        self.headline = page.get_by_role("status")
        self.picture = page.locator("img[src^='blob:']")
        expect(self.row("Battery" if locale == "en" else "バッテリー")).to_contain_text("%")

    def row(self, label):
        return self.page.locator(f"dt:text-is('{label}') + dd")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input"))

    def text_box(self, label):
        """viser does not tie one to its label."""
        return self.page.locator(f"label:text-is('{label}')").locator("xpath=following::input[1]")

    def choose(self, label, option):
        self.field(label).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def hold(self, name):
        self.button(name).hover()
        self.page.mouse.down()

    def find(self, colour):
        """The middle of the pixels of about that colour in the 3D view, if there are some."""
        box = self.page.locator("canvas[data-engine]").bounding_box()
        shot = Image.open(io.BytesIO(self.page.screenshot(clip=box))).convert("RGB")
        rows, columns = np.nonzero(np.abs(np.asarray(shot, int) - colour).max(axis=2) < 40)
        return len(rows) > 10 and (box["x"] + columns.mean(), box["y"] + rows.mean())
