"""`kachaka-sim replay` in real Chromium."""

import contextlib
import re
import signal
import subprocess
import threading
import types

import pytest
from playwright.sync_api import expect

from kachaka_isaac_sim import Simulator
from kachaka_isaac_sim.frontends.viewer.server import viewing, viewing_replay
from kachaka_isaac_sim.sim.log import read_log
from kachaka_isaac_sim.sim.replay import END, Replay
from kachaka_isaac_sim.sim.runner import Pace
from tests.frontends.viewer.tab import HOSTILE, JAPANESE, eventually
from tests.process import KACHAKA_SIM
from tests.served import HELD
from tests.sim.test_replay import resealed

pytestmark = pytest.mark.browser

EXACT = "Ended. The replay ended exactly as the run did."


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    """Ten seconds of two robots, with the first one's pose as the page shows it at each second."""
    path, poses = tmp_path_factory.mktemp("replay") / f"<img src=x onerror=ran=1>{JAPANESE}", []
    with Simulator(robots=2, spawn=(0, 0), realtime=0) as simulator:
        first, second = (robot.client for robot in simulator.robots)
        inputs = {
            0: lambda: first.move_forward(-1.5, wait_for_completion=False),
            1: lambda: second.speak(HOSTILE, wait_for_completion=False),
            3: lambda: simulator.fault("low_battery", level=42.4),
            8: lambda: second.move_to_pose(50, 50, 0, wait_for_completion=False),
        }
        for seconds in range(11):
            simulator.step(bool(seconds))
            inputs.get(seconds, lambda: None)()
            poses.append("{:z.2f} m, {:z.2f} m, {:z.2f} rad".format(*simulator.state()["pose"]))
        simulator.save_log(path)
    return types.SimpleNamespace(path=path, poses=poses)


@contextlib.contextmanager
def command(path, *options):
    """Yields the process, its address, and the rest of the line that gives the address."""
    words = [*KACHAKA_SIM, "replay", path, "--viewer-port", "0", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, **pipes) as process:
        try:
            address, _, rest = process.stderr.readline().removeprefix("viewer at ").partition("; ")
            yield process, address, rest.rstrip()
        finally:
            process.kill()


@contextlib.contextmanager
def at_its_end(path):
    """A replay in this process, which has found its events by itself. Yields it and its address."""
    replay = Replay(read_log(path), Pace.steady(1.0))
    replay.seek(END)

    def run():
        with contextlib.closing(replay):  # on the thread that has rendered
            replay.run()

    with viewing_replay(replay, path.name, 0, play_when_opened=False) as address:
        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield replay, address
        finally:
            replay.stop()
            thread.join()


def part(tab, name):
    return tab.page.locator(f"#replay-{name}")


def point_on_slider(tab, share):
    box, thumb = part(tab, "slider").bounding_box(), 14
    return box["x"] + thumb / 2 + share * (box["width"] - thumb), box["y"] + box["height"] / 2


def type_time(tab, seconds):
    tab.field("Time in seconds").fill(str(seconds))
    tab.page.keyboard.press("Enter")


def expect_paused_at(tab, seconds, poses=None):
    expect(tab.row("Time")).to_have_text(f"{seconds:.1f} s")
    expect(part(tab, "activity")).to_have_text("Paused")
    if poses:
        expect(tab.row("Pose")).to_have_text(poses[seconds])


def camera_position(tab):
    return tab.page.evaluate("__viserMutable.camera.position.toArray().map(x => x.toFixed(2))")


def test_it_plays_when_opened_says_what_it_is_and_offers_no_commands(logged, open_tab):
    with command(logged.path, "--realtime", "max") as (process, address, rest):
        assert rest == "the replay starts when you open it"
        tab = open_tab(address)
        expect(tab.page.get_by_role("heading", level=1)).to_have_text(f"Replay {logged.path}")
        expect(tab.page).to_have_title(f"Replay of {logged.path}")
        expect(part(tab, "activity")).to_have_text(EXACT)
        assert process.stdout.readline() == "the replay ended exactly as the run did\n"
        expect(tab.row("Pose")).to_have_text(logged.poses[-1])
        expect(tab.row("Battery")).to_contain_text("42")

        panel = tab.page.locator("#root")
        assert panel.locator("label:visible").all_inner_texts() == [
            *("Robot", "Camera", "Follow robot", "Names")
        ]
        assert not any(panel.locator("button:visible").all_inner_texts())
        assert not tab.page.evaluate("__viserPointer.hasSceneClickFilter()")

        tab.page.get_by_role("combobox", name="Speed").select_option("0.25×")
        tab.press("Play again")
        expect(part(tab, "activity")).to_have_text("Playing")
        tab.press("Pause")
        expect(part(tab, "activity")).to_have_text("Paused")
        tab.page.get_by_role("combobox", name="Speed").select_option("Max")
        tab.press("Play")
        expect(part(tab, "activity")).to_have_text(EXACT)
        assert tab.page.evaluate("window.ran") is None

        process.send_signal(signal.SIGINT)
        output, told = process.communicate()
        assert (process.returncode, output, told.count("fault low_battery")) == (0, "", 1)
        assert all(line.startswith("[") for line in told.splitlines())


def test_at_opens_paused_with_marks_for_what_is_still_to_come(logged, open_tab):
    with command(logged.path, "--at", "2") as (_, address, rest):
        assert rest == "the replay opens paused at 2.00 s"
        tab = open_tab(address)
        failure = part(tab, "marks").locator(".bad")
        expect(failure).to_have_count(1)
        expect_paused_at(tab, 2, logged.poses)
        expect(tab.field("Time in seconds")).to_have_value("2.00")

        box = failure.bounding_box()
        assert box["x"] + box["width"] / 2 == pytest.approx(point_on_slider(tab, 0.8)[0], abs=8)
        failure.hover()
        expect(part(tab, "tip")).to_contain_text(
            "robot_2: move_to_pose 50, 50, 0 failed with 19001"
        )
        failure.click()
        tab.choose("Robot", "robot_2")
        expect(tab.row("Last result")).to_contain_text("(19001)")
        expect(part(tab, "list").locator("[aria-current]").last).to_contain_text("19001")

        part(tab, "list").get_by_text("fault low_battery").click()
        expect_paused_at(tab, 3)
        expect(tab.row("Pose")).not_to_have_text(logged.poses[3])  # it is still the other robot
        part(tab, "list").get_by_text(f"speak {HOSTILE} started").click()
        expect_paused_at(tab, 1)
        tab.press("Previous event")
        expect_paused_at(tab, 0)
        expect(tab.button("Previous event")).to_be_disabled()

        tab.field("Failures only").check()
        expect(part(tab, "list").get_by_role("button")).to_have_count(1)
        expect(part(tab, "marks").get_by_role("button")).to_have_count(1)
        tab.press("Next event")
        expect(tab.row("Last result")).to_contain_text("(19001)")
        assert tab.page.evaluate("window.ran") is None


def test_the_slider_seeks_both_ways_and_tabs_keep_their_views(logged, open_tab):
    with at_its_end(logged.path) as (replay, address):
        tab, other = open_tab(address), open_tab(address)
        expect(part(tab, "activity")).to_have_text(EXACT)
        mouse, first_view = tab.page.mouse, camera_position(tab)
        mouse.move(550, 500)
        mouse.wheel(0, -600)
        eventually(lambda: camera_position(tab) != first_view)
        view = eventually(lambda: (now := camera_position(tab)) == camera_position(tab) and now)
        last_picture = tab.picture.screenshot()

        mouse.move(*point_on_slider(tab, 1.0))
        mouse.down()
        mouse.move(*point_on_slider(tab, 0.2), steps=3)
        expect(tab.field("Time in seconds")).to_have_value("2.00")
        assert replay.position.has_ended  # until it is let go
        mouse.up()
        for each in (tab, other):
            expect_paused_at(each, 2, logged.poses)
        eventually(lambda: tab.picture.screenshot() != last_picture)

        other.page.mouse.click(*point_on_slider(other, 0.5))
        expect_paused_at(tab, 5, logged.poses)
        part(tab, "slider").press("ArrowLeft")
        expect(other.field("Time in seconds")).to_have_value("4.97")
        type_time(tab, 4)
        expect_paused_at(tab, 4, logged.poses)
        assert camera_position(tab) == view
        assert sum(url.startswith("ws:") for url in tab.urls) == 1


def test_a_slow_seek_is_shown_and_a_newer_one_replaces_it(logged, open_tab):
    with at_its_end(logged.path) as (replay, address):
        tab, may_go_on, arrivals = open_tab(address, width=400), threading.Event(), []
        expect(part(tab, "activity")).to_have_text(EXACT)
        expect(tab.row("Time")).to_have_text("10.0 s")
        replay.arrived.listen(lambda _: arrivals.append(replay.position.tick))
        replay.restarted.listen(
            lambda simulation: simulation.advanced.listen(
                lambda _: simulation.clock.tick == 91 and may_go_on.wait()
            )
        )
        try:
            type_time(tab, 6)
            expect(part(tab, "activity")).to_have_text("Seeking to 6.00 s: 50 %")
            expect(tab.row("Time")).to_have_text("10.0 s")
            type_time(tab, 1)
            eventually(lambda: replay._calls.qsize())
        finally:
            may_go_on.set()
        expect_paused_at(tab, 1, logged.poses)
        assert arrivals == [30]

        expect(part(tab, "events")).to_be_hidden()  # in so narrow a window
        expect(part(tab, "latest")).to_contain_text(HOSTILE)
        tab.press("Events")
        expect(part(tab, "list")).to_be_in_viewport()
        for name in ("slider", "speed", "toggle"):
            expect(part(tab, name)).to_be_in_viewport(ratio=1)


def test_among_many_events_the_list_shows_the_present_and_a_failure_keeps_its_mark(
    open_tab, tmp_path
):
    with Simulator(realtime=0, settings={"cameras.enabled": False}) as simulator:
        for tenth in range(60):
            if tenth == 41:
                simulator.client.move_to_pose(50, 50, 0, wait_for_completion=False)
            for _ in range(10 * (tenth != 41)):
                simulator.fault("low_battery", level=90 - tenth)
            simulator.step(0.1)
        simulator.step(60)
        simulator.save_log(path := tmp_path / "run.jsonl")
    with at_its_end(path) as (_, address):
        tab = open_tab(address)
        expect(part(tab, "count")).to_have_text("592 events")
        assert part(tab, "marks").get_by_role("button").count() < 15
        part(tab, "marks").locator(".bad").click()
        expect(tab.row("Last result")).to_contain_text("(19001)")
        expect(part(tab, "list").locator(".bad[aria-current]")).to_be_in_viewport()


def test_another_ending_is_told_early_and_in_the_status(logged, open_tab, tmp_path):
    *lines, end = logged.path.read_text().splitlines(keepends=True)
    (path := tmp_path / "run.jsonl").write_text("".join([*lines, resealed(end, results=[[], []])]))
    with command(path, "--at", "0") as (process, address, _):
        tab = open_tab(address)
        expect(part(tab, "activity")).to_contain_text("This replay will end otherwise")
        part(tab, "slider").press("End")
        expect(part(tab, "activity")).to_have_text(re.compile("^Ended.* robot_1 differs in"))
        part(tab, "slider").press("Home")
        expect(tab.row("Time")).to_have_text("0.0 s")
        process.terminate()
        assert process.wait() == 1


def test_a_tab_drops_the_bar_when_a_live_run_takes_the_port(logged, open_tab, serve):
    with command(logged.path, "--at", "0") as (process, address, _):
        tab = open_tab(address)
        expect(part(tab, "bar")).to_be_visible()
        process.terminate()
        assert process.wait() == 0
    served = serve("cameras.enabled=false", pace=HELD)
    with viewing(served.runner, int(address.rpartition(":")[2])):
        expect(tab.button("Home")).to_be_visible()
        expect(part(tab, "bar")).to_have_count(0)
