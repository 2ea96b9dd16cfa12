"""The viewer in real Chromium."""

import dataclasses
import io
import signal
import threading

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.body import Body, Kind, Sliding, box
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from kachaka_isaac_sim.scene.site import Location, LocationType
from kachaka_isaac_sim.sim.runner import AUTO_PACE, Pace, Runner
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.systems.doors import Doors
from tests.frontends.viewer.tab import HOSTILE, JAPANESE, eventually
from tests.poses import assert_near, assert_shelf_near
from tests.process import started
from tests.rig import block
from tests.served import HELD

pytestmark = pytest.mark.browser

BLIND = "cameras.enabled=false"
REAL_TIME = Pace.steady(1.0)


def switch_site(served, **changes):
    world = served.simulation.engine.world
    site = dataclasses.replace(world.ground.site, id="other", **changes)
    served.post("switch_map", world.with_ground(site=site), site.id, Pose(), False).result()


def count_calls(runner):
    """A list that grows with each call that reaches the simulation thread from now on."""
    calls, call = [], runner.call
    runner.call = lambda function: calls.append(function) or call(function)
    return calls


def await_silence(served, calls):
    """Until a simulated second passes with no call."""

    def silent():
        count, until = len(calls), served.simulation.clock.time + 1
        eventually(lambda: served.simulation.clock.time > until)
        return len(calls) == count

    eventually(silent)


@pytest.mark.parametrize("follow", [False, True])
def test_a_click_on_a_mark_sends_the_robot_there(serve, view, open_tab, follow):
    served = serve(BLIND, pace=AUTO_PACE, at=(0.5, -0.3, 0), shelves=[], people=[])
    mark = Location("mark", "", Pose(-0.3, 0.4, 0), LocationType.SHELF_HOME)
    world = served.simulation.engine.world
    bare = tuple(body for body in world.bodies if body.kind is not Kind.FURNITURE)
    site = dataclasses.replace(
        world.ground.site, id="bare", locations=(mark, world.ground.site.charger)
    )
    tab = open_tab(view(served.runner), sharpness=1)
    other = dataclasses.replace(world, bodies=bare).with_ground(site=site)
    served.post("switch_map", other, site.id, served.robot.pose, False).result()
    pixel = eventually(lambda: tab.find(theme.SHELF_HOME))
    if follow:
        before = pixel
        tab.field("Follow robot").check()
        eventually(lambda: (now := tab.find(theme.SHELF_HOME)) and abs(now[0] - before[0]) > 30)
    pixel = eventually(
        lambda: (now := tab.find(theme.SHELF_HOME)) == tab.find(theme.SHELF_HOME) and now
    )
    tab.page.mouse.click(*pixel)
    expect(tab.row("Last result")).to_contain_text("done")
    assert served.robot.pose.distance_to(mark.pose) < 0.1
    assert tab.find(theme.SCAN)


def test_the_command_buttons(serve, view, open_tab):
    served = serve(BLIND, pace=AUTO_PACE)
    tab = open_tab(view(served.runner))
    expect(tab.page.get_by_text("No picture: the cameras are off")).to_be_visible()

    def do(button, result):
        tab.press(button)
        expect(tab.row("Last result")).to_have_text(result)

    do("Go", "Go to Kitchen: done")
    assert_near(served.state()["pose"], (0.5, 1.2, 1.5708))
    do("Deliver", "Deliver Shelf to Kitchen: done")
    expect(tab.row("Carrying")).to_have_text("Shelf")
    do("Return", "Return Shelf: done")
    assert_shelf_near(served.state()["shelves"]["S01"], (1.5, -1.3, 0))
    served.control("Teleport", pose=[0.9, -1.3, 0.0])
    do("Dock", "Dock the shelf ahead: done")
    do("Undock", "Undock Shelf: done")
    do("Home", "Return to the charger: done")
    expect(tab.row("Battery")).to_contain_text("charging")

    tab.field("Pause").check()
    eventually(lambda: served.runner.paused_at is not None)
    tab.press("Go")
    tab.field("Add to queue").check()
    tab.press("Home")
    expect(tab.headline).to_have_text("Go to Kitchen")
    expect(tab.row("Queue")).to_have_text("Return to the charger")
    do("Cancel", "Go to Kitchen: The command was cancelled (10001)")
    expect(tab.headline).to_have_text("Return to the charger")
    do("Reset", "none")
    assert_near(served.state()["pose"], (0, 0, 0))
    tab.choose("Speed", "2×")
    tab.field("Pause").uncheck()
    eventually(lambda: (served.runner.pace, served.runner.paused_at) == (Pace.steady(2.0), None))


def test_the_switches_and_the_cameras(serve, view, open_tab):
    leaf = box(Rect.centred(0, 0, 0.6, 0.04), 0.0, 2.0, "teal")
    door = Body(JAPANESE, Kind.DOOR, Pose(-1.0, 1.0, 0), (leaf,), Sliding(0.6, False, False))
    served = serve(pace=HELD, unmapped=[door])
    tab = open_tab(view(served.runner))

    tab.press("Stop")
    expect(tab.row("Errors")).to_have_text("Kachaka is paused (21051)")
    tab.press("Home")
    expect(tab.row("Refused")).to_have_text("Kachaka is paused (21051)")
    tab.press("Power button")
    expect(tab.row("Errors")).to_have_text("none")
    expect(tab.row("Refused")).to_have_count(0)

    tab.field("Front stop").click()
    eventually(lambda: not served.state()["front_stop"]["enabled"])
    tab.field("Back torch").click()
    eventually(lambda: served.state()["torch"] == {"front": 0, "back": 255})
    served.post("set_torch", "front", 9)
    expect(tab.field("Front torch")).to_be_checked()
    tab.field("Hold open").click()
    eventually(lambda: served.simulation.system(Doors).doors[JAPANESE].held_open)
    assert served.state()["torch"] == {"front": 9, "back": 255}

    seen = [tab.picture.screenshot()]
    for camera in ("Back", "ToF"):
        tab.choose("Camera", camera)
        seen.append(eventually(lambda: (now := tab.picture.screenshot()) not in seen and now))
    tab.choose("Camera", "Off")
    expect(tab.picture).to_have_count(0)


def test_names_show_as_text(serve, view, open_tab):
    served = serve(BLIND, pace=HELD)
    tab = open_tab(view(served.runner))
    site = served.simulation.engine.world.ground.site
    kitchen, *others = site.locations
    switch_site(
        served,
        locations=(dataclasses.replace(kitchen, name=HOSTILE), *others),
        shelves=(dataclasses.replace(site.shelves[0], name=JAPANESE),),
    )
    expect(tab.field("Location")).to_have_value(f"{HOSTILE} (L01)")
    expect(tab.field("Shelf")).to_have_value(f"{JAPANESE} (S01)")
    tab.press("Deliver")
    expect(tab.headline).to_have_text(f"Deliver {JAPANESE} to {HOSTILE}")
    tab.press("Cancel")
    expect(tab.row("Last result")).to_contain_text(HOSTILE)
    assert tab.page.evaluate("window.ran") is None


def test_closing_the_tab_stops_teleop_and_all_work(serve, view, open_tab):
    served = serve(BLIND, pace=REAL_TIME)
    calls = count_calls(served.runner)
    address = view(served.runner)
    await_silence(served, calls)
    assert calls == []

    tab = open_tab(address)
    tab.hold("Forward")
    eventually(lambda: served.robot.pose.x > 0.05)
    tab.page.mouse.up()
    tab.hold("Turn left")
    eventually(lambda: served.robot.pose.yaw > 0.2)
    tab.page.close()
    await_silence(served, calls)
    assert served.robot.base.at_rest
    expect(open_tab(address).headline).to_have_text("Manual mode")


def test_a_frozen_tab_costs_nothing_and_catches_up(serve, view, open_tab):
    served = serve(BLIND, pace=REAL_TIME)
    calls = count_calls(served.runner)
    tab = open_tab(view(served.runner))
    debugger = tab.context.new_cdp_session(tab.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    await_silence(served, calls)
    served.post("emergency_stop")
    debugger.send("Debugger.disable")
    expect(tab.row("Errors")).to_contain_text("21051")


def test_the_panel_chooses_among_robots_and_leaves_nav2_its_pace(view, open_tab):
    config = load_config(settings=[BLIND])
    world = build_room(config, WorldOptions(spawns=[Pose(), Pose(-1.0, 0.0, 0.0)]))
    simulation = Simulation(config, create_engine("mujoco", world, config), 0, remote=True)
    runner = Runner(simulation, HELD)
    thread = threading.Thread(target=runner.run)
    thread.start()
    try:
        tab = open_tab(view(runner))
        expect(tab.field("Pause")).to_be_disabled()
        expect(tab.field("Speed")).to_be_disabled()
        tab.choose("Robot", "robot_2")
        expect(tab.row("Pose")).to_contain_text("-1.00 m")
        tab.press("Home")
        expect(tab.headline).to_have_text("Return to the charger")
        first, second = (each.commands.running.value for each in simulation.robots)
        assert (first, second.command) == (None, model.ReturnHome())
    finally:
        runner.stop()
        thread.join()


def test_a_signal_ends_the_command_while_a_tab_is_open(open_tab):
    with started("--no-ros", "--no-cameras", viewer=True) as (process, _):
        open_tab(next(line for line in process.stderr if "viewer at" in line).split()[-1])
        process.send_signal(signal.SIGINT)
        assert process.communicate() == ("", "")
        assert process.returncode == 0


def test_a_fault_is_caused_shown_and_cleared(serve, view, open_tab):
    served = serve(BLIND, pace=AUTO_PACE)
    tab = open_tab(view(served.runner))
    tab.choose("Fault", "lidar_fault")
    tab.press("Cause")
    expect(tab.row("Faults")).to_have_text("lidar_fault")
    assert served.client.get_error() == [21004]
    tab.press("Clear all")
    expect(tab.row("Errors")).to_have_text("none")


def test_a_failure_is_told_and_marked_until_the_next_command(serve, view, open_tab):
    served = serve(BLIND, pace=HELD, unmapped=[block(Rect(1, -0.3, 1.5, 0.3), 0.5, "<b>crate")])
    error = RobotError(ErrorCode(19001), "something blocks the way at (1.00, 0.00)", (1.0, 0.0))
    served.post("start_command", model.Order(model.RotateInPlace(1.0))).result()
    served.runner.call(lambda: served.robot.commands.fail_move(error)).result()
    served.run(1.0)
    tab = open_tab(view(served.runner), sharpness=1)
    expect(tab.row("Last result")).to_contain_text("at (1.00, 0.00) (<b>crate)")
    eventually(lambda: tab.find(theme.FAILURE))
    tab.press("Home")
    eventually(lambda: not tab.find(theme.FAILURE))


def test_a_refusal_is_marked_until_the_robot_may_move(serve, view, open_tab):
    served = serve(BLIND, pace=AUTO_PACE, gate=True, unmapped=[block(Rect(1, -0.5, 2, 0.5), 0.06)])
    tab = open_tab(view(served.runner), sharpness=1)

    def redness():
        box = tab.page.locator("canvas[data-engine]").bounding_box()
        shot = np.asarray(Image.open(io.BytesIO(tab.page.screenshot(clip=box))).convert("RGB"), int)
        return np.count_nonzero(
            (shot[..., 0] - shot[..., 1] > 70) & (shot[..., 0] - shot[..., 2] > 70)
        )

    eventually(lambda: tab.find(theme.SCAN))
    usual = redness()
    assert served.client.move_forward(2).error_code == -16
    expect(tab.row("Last result")).to_contain_text("the hull would hit block")
    eventually(lambda: redness() > usual + 1000)
    assert served.client.rotate_in_place(0.01).success
    eventually(lambda: redness() < usual + 500)
