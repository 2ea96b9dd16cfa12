import json
import signal
import socket

import pytest
from kachaka_api import KachakaApiClient, pb2

from tests.process import assert_delivers, assert_refused, run, started


def ctl(address, *arguments):
    done = run("ctl", "--target", address, *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if done.stdout else None


@pytest.mark.parametrize("realtime", ["auto", "max", "100"])
def test_the_example_runs(realtime):
    flags = ("--engine", "mujoco", "--headless", "--no-ros", "--no-cameras", "--world", "room")
    with started("--realtime", realtime, *flags) as (_, address):
        assert_delivers(address)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_with_a_command_and_a_poll_open(stop):
    with started() as (process, address):
        client = KachakaApiClient(address)
        quiet = pb2.GetRequest(metadata=client.stub.GetError(pb2.GetRequest()).metadata)
        poll = client.stub.GetError.future(quiet)
        client.move_to_location("L01", wait_for_completion=False)
        process.send_signal(stop)
        output, log = process.communicate()
    assert (process.returncode, output) == (0, "")
    assert log.startswith("engine mujoco")
    assert "Traceback" not in log
    assert poll.exception() is not None


def test_a_log_that_nobody_reads_does_not_stop_it():
    with started("--realtime", "max", "--set", "speaker.speech_rate=1e5") as (process, address):
        client = KachakaApiClient(address)
        assert all(client.speak("a" * 2000).success for _ in range(60))
        process.terminate()
        assert process.wait() == 0


@pytest.mark.slow
def test_the_options_shape_the_world_and_ctl_controls_it(tmp_path):
    (config := tmp_path / "mine.yaml").write_text("battery: {initial_level: 40}")
    options = "--x 9 --x -1 --y -0.5 --yaw -1e-1 --shelf 1 1 0 --shelf -1 1 -1 --no-people"
    options += " --drop 2 0 0.4 0.8 --realtime auto --set front_stop.enabled=false"
    with started(*options.split(), "--config", config) as (_, address):
        state = ctl(address, "state")
        assert state["pose"] == pytest.approx([-1, -0.5, -0.1], abs=1e-3)
        assert state["shelves"]["S02"] == pytest.approx([-1, 1, -1], abs=1e-3)
        assert state["battery"] == pytest.approx(40, abs=0.5)
        assert state["front_stop"] == {"enabled": False, "muted": False, "blocked": False}

        ctl(address, "teleport", "1", "-0.1", "-0")
        ctl(address, "front-stop", "on")
        assert KachakaApiClient(address).move_forward(2).error_code == 10105
        state = ctl(address, "state")
        assert state["cliff"] == {"enabled": True, "paused": True, "over": [True, True]}
        assert (state["errors"], state["front_stop"]["enabled"]) == ([21051, 21052], True)
        ctl(address, "power-button")
        assert ctl(address, "state")["errors"] == []
        assert_refused(
            run("ctl", "--target", address, "teleport", "3", "0", "0"), "inside wall_east"
        )
        ctl(address, "reset", "--clear-map")
        assert ctl(address, "state")["pose"] == pytest.approx([-1, -0.5, -0.1], abs=1e-3)


@pytest.mark.slow
def test_a_fleet_has_a_line_and_a_port_for_each_robot_and_ctl_faults_one():
    with started("--robots", "2", "--no-cameras") as (process, first):
        second = process.stdout.readline().split()[-1]
        ctl(second, "fault", "lidar_fault", "seconds=1e3")
        ctl(second, "fault", "app_command", "command=speak", "arguments={text: こんにちは}")
        assert [KachakaApiClient(each).get_error() for each in (first, second)] == [[], [21004]]
        ctl(second, "clear-faults")
        state = ctl(second, "state")
        assert (state["errors"], state["faults"], state["last_speech"]) == ([], [], "こんにちは")
        assert_refused(run("ctl", "--target", first, "fault", "pause", "at=soon"), "pause: at: ")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("serve --set front_stop.margn=1", "did you mean 'front_stop.margin'"),
        ("serve --set shelf.depth=-1", "shelf.depth: should be greater than 0"),
        ("serve --config missing.yaml", "missing.yaml: cannot read"),
        ("serve --x 3", "inside wall_east; move it with --x"),
        ("serve --x nan", "'--x'"),
        ("serve --drop 1 0 -0.4 0.8", "'--drop': the size -0.4 must be above 0"),
        ("serve --realtime 0", "'--realtime'"),
        ("serve --port 70000", "'--port'"),
        ("serve --engine isaac", "use --engine mujoco"),
        ("serve --ros", "rclpy cannot be imported"),
        ("serve --navigator nav2 --no-ros", "drop --no-ros"),
        ("serve --navigator nav2 --realtime auto", "--realtime auto would break Nav2"),
        ("serve --dome-light 1000", "--dome-light must be from 0"),
        ("serve --robots 40", "ask for fewer robots"),
        ("ctl fault pause now", "KEY=VALUE"),
        ("serve --sed 1", "--seed"),
        ("ctl --target nonsense state", "HOST:PORT"),
        ("ctl teleport 1", "teleport takes x, y, yaw"),
    ],
)
@pytest.mark.slow
def test_bad_input_gives_status_2_and_one_line(arguments, words):
    assert_refused(run(*arguments.split()), words)


def test_a_port_in_use_is_refused():
    with started() as (_, address):
        assert_refused(run("serve", "--port", address.split(":")[1]), "is in use")


def test_ctl_says_when_no_simulator_answers():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        target = f"127.0.0.1:{closed.getsockname()[1]}"
        assert_refused(run("ctl", "--target", target, "state"), f"no simulator answers at {target}")


def test_a_yaw_alone_keeps_the_world_s_own_place():
    with started("--world", "warehouse", "--yaw", "1.5", "--no-cameras") as (_, address):
        assert ctl(address, "state")["pose"] == pytest.approx([2, 3, 1.5], abs=1e-3)
