"""A building in the viewer, in real Chromium."""

import pytest
from PIL import ImageColor
from playwright.sync_api import expect

from kachaka_isaac_sim.scene.zones import ZONE_COLOURS
from kachaka_isaac_sim.sim.runner import Pace
from tests.frontends.viewer.tab import eventually

pytestmark = pytest.mark.browser


def test_it_follows_a_robot_in_the_lift_and_shows_the_level_that_is_picked(serve, view, open_tab):
    served = serve("cameras.enabled=false", pace=Pace.steady(3), world="two_floors", at=(9.2, 3, 3))
    tab = open_tab(view(served.runner), sharpness=1)
    expect(tab.row("Lift A")).to_have_text("at 1F, door shut")
    tab.choose("Lift", "A to 2F")
    tab.press("Call lift")
    expect(tab.row("Lift A")).to_have_text("at 2F, door open")
    expect(tab.row("Level")).to_have_text("2F, with the map of 1F")
    zone = ImageColor.getrgb(ZONE_COLOURS["no_entry"])
    eventually(lambda: tab.find(zone))
    tab.choose("Level", "1F")
    eventually(lambda: not tab.find(zone))
