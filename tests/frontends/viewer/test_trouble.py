"""In real Chromium, the page tells what has gone wrong and what to do about it."""

import pytest
from playwright.sync_api import expect

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.sim.runner import AUTO_PACE, Pace
from tests.frontends.viewer.tab import eventually
from tests.rig import block

pytestmark = pytest.mark.browser


@pytest.fixture
def opened(serve, view, open_tab):
    def start(pace=AUTO_PACE, **options):
        served = serve("cameras.enabled=false", pace=pace, **options)
        return served, open_tab(view(served.runner))

    return start


def test_a_collision_is_told_with_what_and_where(opened):
    served, tab = opened(Pace.steady(2), unmapped=[block(Rect(0.5, -1, 1, 1), name="counter 2")])
    tab.field("Front stop").click()
    eventually(lambda: not served.state()["front_stop"]["enabled"])
    tab.hold("Forward")
    expect(tab.row("Collision")).to_contain_text("with counter 2 at (0.2")


def test_a_fault_that_is_done_once_is_listed_until_a_reset(opened):
    _, tab = opened()
    tab.press("Cause")
    expect(tab.row("Done once")).to_have_text("shelf_moved")
    tab.press("Clear all")
    remark = tab.page.get_by_text("Clear all cannot undo shelf_moved; Reset does.")
    expect(remark).to_be_visible()
    tab.press("Reset")
    expect(tab.row("Done once").or_(remark)).to_have_count(0)


def test_every_robots_trouble_shows_whichever_is_chosen(opened):
    _, tab = opened(robots=2)
    tab.choose("Fault", "wheel_slip")
    tab.press("Cause")
    expect(tab.row("Faults")).to_have_text("wheel_slip")
    tab.choose("Robot", "robot_2")
    expect(tab.row("Faults")).to_have_count(0)
    expect(tab.row("robot_1")).to_contain_text("wheel_slip")
    tab.press("Clear all")
    expect(tab.row("robot_1")).to_have_text("Idle")


def test_a_reset_from_elsewhere_leaves_a_clean_panel(opened):
    served, tab = opened()
    tab.press("Stop")
    tab.press("Go")
    expect(tab.row("Refused")).to_contain_text("paused")
    served.control("Reset")
    expect(tab.row("Refused")).to_have_count(0)
    expect(tab.headline).to_have_text("Idle")


def test_a_robot_in_a_drop_says_so_at_once(opened):
    served, tab = opened(Pace.steady(2), drops=[Rect(-1.3, -0.6, -0.5, 0.6)])
    tab.hold("Backward")
    expect(tab.headline).to_have_text("Stuck in a drop; it needs a reset")
    tab.page.mouse.up()
    tab.press("Power button")
    tab.press("Go")
    expect(tab.row("Last result")).to_contain_text("stuck in a drop, and needs a reset")
    tab.press("Reset")
    expect(tab.headline).to_have_text("Idle")
    assert not served.robot.base.is_in_a_drop


def test_a_robot_at_an_edge_says_why_it_will_not_go_on(opened):
    _, tab = opened(Pace.steady(2), drops=[Rect(0.5, -0.6, 1.3, 0.6)])
    tab.hold("Forward")
    expect(tab.row("Errors")).to_contain_text("Step detected")
    tab.page.mouse.up()
    tab.press("Power button")
    tab.hold("Forward")
    expect(tab.headline).to_have_text("Manual mode")
    expect(tab.row("Held")).to_contain_text("A step is ahead")


def test_the_advice_of_a_fault_can_be_followed_on_the_page(opened):
    served, tab = opened()
    tab.choose("Fault", "lidar_fault")
    expect(tab.page.get_by_text("refuses every move until it is restarted")).to_be_visible()
    tab.press("Cause")
    expect(tab.row("Errors")).to_contain_text("restart")
    tab.press("Restart")
    expect(tab.row("Errors")).to_have_text("none")

    tab.choose("Fault", "low_battery")
    expect(tab.text_box("level")).to_have_value("5.0")
    tab.text_box("level").fill("many")
    tab.press("Cause")
    expect(tab.row("Refused")).to_contain_text("level")
    tab.text_box("level").fill("12")
    tab.press("Cause")
    expect(tab.row("Battery")).to_have_text("12 %")

    tab.choose("Fault", "shelf_dropped")
    tab.choose("on", "docked")
    tab.text_box("delay").fill("3")
    tab.press("Cause")
    expect(tab.row("To come")).to_have_text("shelf_dropped")
    assert served.client.move_shelf("S01", "L01").error_code == 14606


def test_a_failure_stands_out_and_its_blocker_is_named_in_the_scene(opened):
    served, tab = opened(unmapped=[block(Rect(0.6, -0.5, 1.1, 0.5), name="crate")])
    served.post("start_command", model.Order(model.MoveForward(1.0)))
    expect(tab.headline).to_have_text("Failed: Move 1 m forward")
    expect(tab.headline).to_have_css("border-left-color", f"rgb{theme.BAD}")
    expect(tab.page.locator("#labels .bad")).to_have_text("crate")
