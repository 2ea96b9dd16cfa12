"""Going back and forth in a replay, with no browser."""

import contextlib
import gc
import gzip
import json
import math
import threading
import weakref

import pytest

from kachaka_isaac_sim import Simulator
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.sim import look_ahead
from kachaka_isaac_sim.sim.controls.simulator import reset
from kachaka_isaac_sim.sim.log import as_text, read_log
from kachaka_isaac_sim.sim.playthrough import Playthrough
from kachaka_isaac_sim.sim.replay import END, Position, Replay
from kachaka_isaac_sim.sim.runner import Pace
from tests.process import assert_refused, run
from tests.released.frozen import SAMPLES

FLAT_OUT = Pace.steady(math.inf)
LAST = 180  # the last tick of the logged run


def fingerprint(simulation):
    """Every bit of the physics, and what each robot senses, believes and reports."""
    data = simulation.engine.data
    robots = [
        (
            as_text(simulation.ground_truth(robot)),
            robot.base.lidar.scan.value.points.tobytes(),
            robot.base.localization.belief.value.pose,
        )
        for robot in simulation.robots
    ]
    return data.qpos.tobytes(), data.qvel.tobytes(), robots


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    """A log's path, and the fingerprint of the run that wrote it at each tenth of a second."""
    path, states = tmp_path_factory.mktemp("seeking") / "run.jsonl", {}
    with Simulator("home", robots=2, seed=3, realtime=0) as simulator:
        first, second = (robot.client for robot in simulator.robots)
        inputs = {
            0: lambda: first.rotate_in_place(1.0, wait_for_completion=False),
            15: lambda: simulator.fault("degraded_sensors", delay=0.5, seconds=1),
            30: lambda: second.move_to_pose(50, 50, 0, wait_for_completion=False),
            45: lambda: simulator.place_box("crate", 4.5, 2.2),
            90: simulator.reset,
            99: lambda: first.move_to_location("L01", wait_for_completion=False),
            LAST: lambda: second.speak("done", wait_for_completion=False),
        }
        for tick in range(0, LAST + 1, 3):
            simulator.step(0.1 * bool(tick))
            inputs.get(tick, lambda: None)()
            states[tick] = fingerprint(simulator._runner.simulation)
        simulator.save_log(path)
    return path, states


@pytest.fixture
def opened():
    """Opens a log as a paused replay, which is not running yet."""
    with contextlib.ExitStack() as stack:

        def open_replay(path):
            replay = stack.enter_context(contextlib.closing(Replay(read_log(path), FLAT_OUT)))
            replay.play(False)
            return replay

        yield open_replay


def run_until(replay, event):
    def stop(_):
        replay.stop()

    replay.stopped = False
    event.listen(stop)
    replay.run()
    event.unlisten(stop)


def go(replay, tick):
    replay.seek(tick)
    run_until(replay, replay.arrived)
    return fingerprint(replay.simulation)


def released_log(folder, name):
    path = folder / f"{name}.jsonl"
    path.write_bytes(gzip.decompress((SAMPLES / "logs" / f"{name}.jsonl.gz").read_bytes()))
    return path


def test_each_seek_gives_the_state_of_the_logged_run_bit_for_bit(logged, opened):
    path, states = logged
    replay = opened(path)
    assert len({as_text(state) for state in states.values()}) == len(states)
    for tick in (60, 60, 120, 57, 0, 90, LAST, 87, 45, LAST):
        assert go(replay, tick) == states[tick], tick
        assert replay.position == Position(tick, None, False, tick == LAST)
    assert replay.timeline.differences == []


def test_a_newer_seek_replaces_one_that_is_under_way(logged, opened):
    path, states = logged
    replay, passed = opened(path), []
    first = replay.simulation
    first.advanced.listen(lambda _: first.clock.tick == 50 and replay.call(lambda: replay.seek(30)))
    replay.arrived.listen(lambda _: passed.append(replay.position.tick))
    assert go(replay, END) == states[30]
    assert (first.clock.tick, passed, replay.has_reached_end) == (50, [30], False)


def test_only_going_back_starts_again_and_the_old_simulation_is_freed(logged, opened):
    replay, restarts = opened(logged[0]), []
    replay.restarted.listen(lambda _: restarts.append(replay.position.tick))
    first = weakref.ref(replay.simulation)
    gc.disable()
    try:
        for tick in (10, 10, 20, 19, 18):
            go(replay, tick)
        assert (restarts, first()) == ([20, 19], None)
    finally:
        gc.enable()


def test_it_pauses_at_the_end_and_plays_again_but_tells_each_thing_once(logged, opened):
    replay, remarks, ends = opened(logged[0]), [], []
    replay.remarked.listen(remarks.append)
    replay.ended.listen(ends.append)
    replay.play()
    run_until(replay, replay.ended)
    assert replay.position == Position(LAST, None, False, True)
    assert replay.period_due(0.0) == math.inf

    replay.play()
    go(replay, 30)
    assert replay.position == Position(30, None, True, False)
    clock = replay.simulation.clock
    replay.simulation.advanced.listen(lambda _: clock.tick == LAST and replay.stop())
    run_until(replay, replay.ended)
    assert fingerprint(replay.simulation) == logged[1][LAST]
    assert remarks == [mark.remark for mark in replay.timeline.marks]
    assert len(ends) == 1


def test_a_mark_is_at_the_first_tick_that_shows_its_event(logged, opened):
    replay = opened(logged[0])
    go(replay, END)
    fault, failure = (
        next(mark.tick for mark in replay.timeline.marks if mark.remark.kind == kind)
        for kind in ("fault", "failed")
    )

    def seen_at(tick):
        go(replay, tick)
        first, second = replay.simulation.robots
        faults = replay.simulation.ground_truth(first)["faults"]
        return {"fault": bool(faults), "failure": bool(second.commands.history.value)}

    assert [seen_at(tick)["fault"] for tick in (fault - 1, fault)] == [False, True]
    assert [seen_at(tick)["failure"] for tick in (failure - 1, failure)] == [False, True]


def test_a_replay_takes_no_request(logged, opened):
    with pytest.raises(RobotError, match="a replay cannot be changed"):
        opened(logged[0]).post(reset()).result()


def test_a_cut_off_log_seeks_up_to_its_last_whole_control(logged, opened, tmp_path):
    path, states = logged
    lines = path.read_text().splitlines(keepends=True)
    (cut := tmp_path / "cut.jsonl").write_text("".join(lines[:-1])[:-20])
    replay = opened(cut)
    assert [go(replay, tick) for tick in (END, 30, 150)] == [states[99], states[30], states[99]]
    assert replay.timeline.verdict().startswith("the log has no end")


@pytest.mark.parametrize("name", ["cut_off", pytest.param("commands", marks=pytest.mark.slow)])
def test_a_log_of_version_1_seeks_as_it_plays(opened, tmp_path, name):
    path, states = released_log(tmp_path, name), []
    with contextlib.closing(Playthrough(read_log(path))) as straight:
        while not straight.has_ended:
            states.append(hash(as_text(fingerprint(straight.simulation))))
            straight.advance()
        states.append(hash(as_text(fingerprint(straight.simulation))))
    replay, last = opened(path), len(states) - 1
    for tick in (END, last // 2, last - 1):
        assert hash(as_text(go(replay, tick))) == states[min(tick, last)]
    assert replay.timeline.length == last


@contextlib.contextmanager
def looked_ahead(replay, path):
    """The replay runs on a thread, until the other process has said all that it has to say."""
    replay.stopped = False
    with look_ahead.looking_ahead(replay, read_log(path)):
        thread = threading.Thread(target=replay.run)
        thread.start()
        while replay.call(lambda: replay.timeline.is_filling).result():
            thread.join(0.05)
        replay.stop()
        thread.join()
        yield


def test_looking_ahead_finds_every_event_while_the_replay_stands(logged, opened):
    straight, replay = opened(logged[0]), opened(logged[0])
    go(straight, END)
    go(replay, 40)
    with looked_ahead(replay, logged[0]):
        assert (replay.position.tick, replay.timeline.is_complete) == (40, True)
        assert (replay.timeline.differences, replay.has_reached_end) == ([], False)
        assert replay.timeline.marks == straight.timeline.marks
    go(replay, END)
    assert replay.timeline.marks == straight.timeline.marks


def test_if_looking_ahead_fails_the_replay_finds_the_events(logged, opened, monkeypatch, caplog):
    monkeypatch.setattr(look_ahead, "_COMMAND", ["false"])
    replay = opened(logged[0])
    with looked_ahead(replay, logged[0]):
        assert "looking ahead failed" in caplog.text
        assert not replay.timeline.is_complete
    go(replay, END)
    assert replay.timeline.marks[-1].tick == LAST


def test_at_prints_the_events_so_far_and_each_robots_state(logged):
    path, states = logged
    done = run("replay", path, "--headless", "--at", "1.5")
    printed = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each.pop("robot") for each in printed] == ["robot_1", "robot_2"]
    assert printed == [json.loads(robot[0]) for robot in states[45][2]]
    assert "robot_2: command-" in done.stderr
    assert "failed with 19001" in done.stderr
    assert "MoveToLocation" not in done.stderr
    assert done.returncode == 0


def test_at_just_past_the_end_is_the_end(logged):
    done = run("replay", logged[0], "--headless", "--at", "6.9")
    *states, verdict = done.stdout.splitlines()
    assert [json.loads(state)["time"] for state in states] == [6.0, 6.0]
    assert (done.returncode, verdict) == (0, "the replay ended exactly as the run did")


@pytest.mark.parametrize("time", ["-0.5", "7.1", "nan", "inf", "soon"])
def test_a_time_outside_the_run_is_refused_with_its_length(logged, time):
    done = run("replay", logged[0], "--headless", "--at", time)
    assert_refused(done, f"--at {time}: the run is 6.00 s long; give a time from 0 to 6.00")
