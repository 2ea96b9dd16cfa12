import contextlib
import json
import math
import signal
import types
import zlib

import numpy as np
import pytest
from kachaka_api import KachakaApiClient, pb2

from kachaka_isaac_sim import InputError, Simulator
from kachaka_isaac_sim.frontends.grpc.control_client import call_control
from kachaka_isaac_sim.sim.log import read_log
from kachaka_isaac_sim.sim.registry import all_controls
from kachaka_isaac_sim.sim.replay import Replay
from kachaka_isaac_sim.sim.runner import Pace
from tests.frontends.grpc.maps import import_image, saved, two_rooms
from tests.frontends.grpc.test_sounds_and_shortcuts import wav
from tests.process import assert_refused, run, started
from tests.testing.scenarios.files import SHORT_DRIVE, program, result_of

CLIENT = """
import sys, kachaka_api
client = kachaka_api.KachakaApiClient(sys.argv[1])
assert client.move_forward(0.3).success
client.set_robot_velocity(0.1, 0.2)
client.get_ros_laser_scan()
"""


def replayed(path):
    log = read_log(path)
    replay = Replay(log, Pace.steady(math.inf))
    replay.ended.listen(lambda _: replay.stop())
    with contextlib.closing(replay):
        replay.run()
    return replay


def resealed(line, **changes):
    """As another release, or another machine, would have written it."""
    entry = json.loads(line) | changes
    del entry["crc"]
    crc = zlib.crc32(json.dumps(entry, separators=(",", ":")).encode())
    return json.dumps(entry | {"crc": crc}) + "\n"


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    """The setup, a fault, two commands and the end."""
    text = "steps: [{move_forward: 0.1}, {speak: 棚}]\nfaults: [{fault: low_battery, level: 70}]"
    result = result_of(tmp_path_factory.mktemp("logged"), text)
    return result.files[".jsonl"].decode().splitlines(keepends=True)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (SHORT_DRIVE, {"seed": 5, "adaptive_clock": True}),
        ("world: home\nrobots: 2\nsteps: [{rotate_in_place: 1, robot: 2}, {wait: 2}]", {}),
        ("steps: [{move_to_location: nowhere, expect: 10253}]", {}),
        (
            program("python", "-c", CLIENT, "{address}")
            + "faults: [{fault: slow_pending, window: 0.1}]",
            {},
        ),
    ],
    ids=["adaptive clock", "fleet and walker", "no time passes", "program"],
)
def test_a_scenario_run_replays_exactly(tmp_path, log, text, options):
    result = result_of(tmp_path, text, **options)
    assert result.status == "passed", (result.problems, result.output)
    log.write_bytes(result.files[".jsonl"])
    replay = replayed(log)
    assert replay.differences == []
    poses = [tuple(each.pose) for each in replay.simulation.robots]
    assert (replay.simulation.clock.time, poses) == (result.time, [r.pose for r in result.robots])


def test_a_served_run_replays_without_its_data_folder(tmp_path, log, monkeypatch):
    with started("--log", log, "--realtime", "auto", "--no-ros") as (process, address):
        client = KachakaApiClient(address)
        assert client.export_map("room", tmp_path / "room.kmap").success
        assert client.switch_map(client.import_map(tmp_path / "room.kmap")[1]).success
        call_control(address, "Fault", name="wheel_slip", settings={"delay": 0.5, "seconds": 0.2})
        assert client.move_forward(0.3).success
        call_control(address, "Reset")
        picture = import_image(types.SimpleNamespace(stub=client.stub), saved(two_rooms()))
        assert client.switch_map(picture.map_id).success
        sound = client.stub.AddSound(pb2.AddSoundRequest(name="鈴", data=wav(1))).sound_id
        assert client.stub.PlaySound(pb2.PlaySoundRequest(sound_id=sound, loop=True)).result.success
        assert not client.move_to_pose(math.nan, 0, 0).success
        assert client.move_to_pose(1.2, 1.2, 0).success
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    monkeypatch.setenv("KACHAKA_SIM_DATA", str(tmp_path / "elsewhere"))
    done = run("replay", log, "--headless")
    assert (done.returncode, done.stdout) == (0, "the replay ended exactly as the run did\n")
    assert "fault wheel_slip" in done.stderr
    assert read_log(log).ending[0]["sound"] == sound


def test_faults_of_commands_and_of_the_map_replay_exactly(log):
    with Simulator(realtime="lockstep") as simulator:
        for name in ("lost_preemption", "stuck_pending", "replaced_result", "no_map"):
            simulator.fault(name, seconds=2)
        client = simulator.client
        client.speak("held", wait_for_completion=False)
        simulator.step(0.5)
        assert client.move_to_location("L01").success  # which is someone else's result
        simulator.step(2)
        assert client.move_to_location("L01").success
        assert [each.error_code for each in client.get_history_list()] == [10001, -17, 0, 0]
        simulator.save_log(log)
    assert replayed(log).differences == []


def test_a_saved_log_replays_exactly(log):
    with Simulator(realtime=0, spawn=(0, 0)) as simulator:
        simulator.place_box("crate", 1.0, 0.0)
        simulator.move("crate", 1.0, 1.0)
        simulator.fault("shelf_moved", shelf="S01", to=np.array([-1.25, -1.25, 0.5]))
        with pytest.raises(InputError):
            simulator.fault("low_battery", level={"a set"})
        simulator.client.move_forward(0.3, wait_for_completion=False)
        simulator.step(1)
        simulator.remove("crate")
        simulator.save_log(log)
    assert replayed(log).differences == []


def test_the_log_can_hold_every_control():
    for control in all_controls().values():
        for key in control.signature.parameters:
            assert control._adapter(key).core_schema, (control.name, key)


def test_a_log_says_its_version_and_its_commands_results(lines):
    head, *_, end = map(json.loads, lines)
    assert (head["format"], head["version"]) == ("kachaka-sim-run", 2)
    assert end["results"] == [[["command-000001", 0], ["command-000002", 0]]]


def test_a_log_of_another_release_replays_and_says_what_differs(log, lines):
    head = json.loads(lines[0])
    del head["setup"]["config"]["door"]  # as if that section had come later
    head["setup"]["config"]["body"]["mass"] = 12
    first = resealed(lines[0], release="0.1.5", setup=head["setup"])
    log.write_text("".join([first, *lines[1:-1], resealed(lines[-1], results=[[]])]))
    done = run("replay", log, "--headless")
    assert done.returncode == 1
    assert "robot_1 differs in the commands' results, pose" in done.stdout
    assert "release 0.1.5 wrote the log" in done.stdout


@pytest.mark.parametrize(
    "change", [lambda text: text.replace("\n", "\r\n"), str.rstrip, lambda text: text + "\n\n"]
)
def test_line_ends_do_not_matter(log, lines, change):
    log.write_text(change("".join(lines)), newline="")
    assert replayed(log).differences == []


def test_a_cut_off_log_replays_to_its_last_whole_request(log, lines):
    log.write_text("".join(lines)[:-40])
    assert len(read_log(log).requests) == 3
    done = run("replay", log, "--headless")
    assert done.returncode == 0
    assert done.stdout.startswith("the log has no end, as its run was cut off")


def test_another_ending_is_told(log, lines):
    log.write_text(
        "".join(lines[:-1]) + resealed(lines[-1], tick=json.loads(lines[-1])["tick"] + 1)
    )
    done = run("replay", log, "--headless")
    assert done.returncode == 1
    assert done.stdout.startswith("the replay ended otherwise")


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda _: [], "it is not the log of a run"),
        (lambda each: [each[0][:500]], "it was cut off in its first line"),
        (lambda each: [each[0][:500], "\n", *each[1:]], "line 1: it is damaged"),
        (lambda each: [each[0], each[1].replace("70", "71"), *each[2:]], "line 2: it is damaged"),
        (lambda each: [*each[:2], "[]\n", *each[2:]], "line 3: it is damaged"),
        (lambda each: [*each[:2], *each[3:]], "line 3: .* lines before it are missing"),
        (lambda each: each * 2, "line 6: it follows the end of the run"),
        (
            lambda each: [resealed(each[0], version=3)],
            "version is 3, and .* reads up to 2",
        ),
        (
            lambda each: [each[0], resealed(each[1], control="fly")],
            "line 2: .* has no control",
        ),
    ],
)
def test_a_damaged_log_is_refused_with_its_line(log, lines, damage, complaint):
    log.write_text("".join(damage(lines)))
    with pytest.raises(InputError, match=complaint):
        read_log(log)


def test_the_command_refuses_another_kind_of_file_in_one_line(log):
    log.write_bytes(b"\x89MCAP0\r\n")
    assert_refused(run("replay", log, "--headless"), "run.jsonl: it is not the log of a run")
