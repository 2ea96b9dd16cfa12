"""The sorting cell in the viewer, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from kachaka_isaac_sim.scene.models.materials import MATERIALS
from tests.cells import CAN, FITS, write_cell
from tests.frontends.viewer.tab import eventually
from tests.served import HELD

pytestmark = pytest.mark.browser
MARKUP = "<b>can"


def test_it_shows_the_counts_each_parcel_and_the_pictures(serve, view, open_tab, tmp_path):
    served = serve("cameras.enabled=false", pace=HELD, world=str(write_cell(tmp_path)))
    tab = open_tab(view(served.runner), sharpness=0.5)
    tab.field("Close-up").click()
    eventually(lambda: tab.find(MATERIALS["safety_yellow"].colour))
    for name, (shape, size) in {"box": FITS, MARKUP: CAN}.items():
        served.control("FeedParcel", name=name, shape=shape, size=size)
        served.run(0.7)
    served.run(6)
    expect(tab.row("box")).to_have_text(
        re.compile(r"B, (29|30)\d × (19|20)\d × 1[45]\d mm → lane_b")
    )
    expect(tab.row(MARKUP)).to_contain_text("→ bin")
    expect(tab.row("Sorted")).to_have_text("2 right, of 2 fed")
    expect(tab.picture.and_(tab.page.locator(":visible"))).to_have_count(1)
    tab.press("Empty all")
    expect(tab.row("lane_b")).to_have_text("1 came, 0 waiting")
    tab.press("Start")
    eventually(lambda: served.state()["cell"]["feeding"])
