"""What a failed run says of itself, and what `allow_for_faults` excuses."""

import textwrap

import pytest

from kachaka_isaac_sim.errors import InputError
from tests.testing.scenarios.files import job_of, result_of

_OPENING = """\
import sys, time, kachaka_api
robot = kachaka_api.KachakaApiClient(sys.argv[1])
"""
DELIVERS = 'sys.exit(0 if robot.move_shelf("S01", "L01").success else 3)'
MUST_DELIVER = "expect: {happens: [{delivered: S01, to: L01, by: 30}], shelves: {S01: L01}}\n"


def run(folder, code, text="", clock="lockstep"):
    """The code begins on line 3."""
    (folder / "app.py").write_text(_OPENING + textwrap.dedent(code).strip())
    return result_of(folder, f"program: python app.py {{address}}\nclock: {clock}\n{text}")


def texts(result, *sources):
    return [entry.text for entry in result.timeline if entry.source in sources]


def test_a_failed_step_is_told_with_what_stood_in_the_way(tmp_path):
    steps = "[{place_box: [crate, 0.5, 1.2]}, {wait: 1}, {move_to_location: L01}]"
    result = result_of(tmp_path, f"steps: {steps}")
    failure = result.failure
    assert (failure.robot, failure.against) == ("robot_1", "crate")
    assert failure.time == pytest.approx(result.time, abs=0.1)
    assert failure.place == pytest.approx((0.5, 1.2), abs=0.35)
    assert "move_to_location L01 failed with 19001" in failure.sentence
    assert {"crate", "Kitchen (L01)", "robot_1"} <= {label.text for label in result.plan.labels}


def test_an_application_that_ends_where_it_began_but_never_delivered_fails(tmp_path):
    code = """
        robot.move_shelf("S01", "L01", wait_for_completion=False)
        while robot.is_command_running(): time.sleep(0.05)
        print("delivered")
        robot.return_shelf("S01")
    """
    text = "faults: [{fault: slow_pending}]\nexpect: {shelves: {S01: S01_home}, %s}"
    assert run(tmp_path, code, text % "").status == "passed"
    result = run(tmp_path, code, text % "happens: {delivered: S01, to: L01}")
    assert result.problems == ["S01 was never delivered to L01"]
    assert "move_shelf S01 to L01 failed with 10001" in result.failure.sentence
    assert result.failure.code[0][:2] == ("app.py", 3)


def test_the_timeline_has_calls_output_and_events_in_their_order(tmp_path):
    code = """
        print("first")
        time.sleep(2)
        robot.speak("Hi")
        print("second")
        for _ in range(50): robot.get_robot_pose(); time.sleep(0.1)
    """
    result = run(tmp_path, code)
    lines = texts(result, "call", "output", "robot")
    wanted = ["first", "StartCommand speak Hi", "speak Hi started", "speak Hi succeeded", "second"]
    places = [next(n for n, line in enumerate(lines) if line.startswith(each)) for each in wanted]
    assert places == sorted(places)
    assert lines[-1].startswith("GetRobotPose (50 times")
    first, second = (entry.time for entry in result.timeline if entry.source == "output")
    assert (first, second) == (0, pytest.approx(2.5, abs=0.5))


@pytest.mark.parametrize("clock", ["lockstep", "auto"])
def test_a_crash_is_told_by_the_line_of_the_application(tmp_path, clock):
    code = "def ask():\n    return robot.get_locations()[99]\nask()"
    result = run(tmp_path, code, clock=clock)
    assert "crashed at line 4 of app.py with IndexError" in result.failure.sentence
    assert [line.code for line in result.failure.code] == [
        "return robot.get_locations()[99]",
        "ask()",
    ]
    assert texts(result, "call") == ["GetLocations"]


def test_a_hang_is_told_by_its_line_and_the_time_at_which_it_began(tmp_path):
    code = "robot.move_forward(0.3)"
    result = run(tmp_path, code, "time_limit: 20\nfaults: [{fault: lost_completion}]")
    assert result.status == "timed out"
    assert "hung at line 3 of app.py, waiting for GetLastCommandResult" in result.failure.sentence
    (ended,) = (entry for entry in result.timeline if entry.kind == "succeeded")
    assert result.failure.time == ended.time


@pytest.mark.parametrize(("trigger", "said"), [("before_call", ["1"]), ("after_call", ["1", "2"])])
def test_a_fault_strikes_before_a_call_or_between_it_and_its_reply(tmp_path, trigger, said):
    fault = f"{{fault: dropped_connection, {trigger}: StartCommand, nth: 2}}"
    result = run(tmp_path, "robot.speak('1')\nrobot.speak('2')", f"faults: [{fault}]")
    assert "line 4 of app.py with gRPC's UNAVAILABLE" in result.failure.sentence
    assert [each.text[6] for each in result.timeline if each.kind == "started"] == said


def test_a_fault_whose_call_never_comes_fails_the_run(tmp_path):
    result = run(tmp_path, "robot.speak('1')", "faults: [{fault: pause, before_call: Proceed}]")
    assert result.problems == ["the run ended before the fault pause was due"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("faults: [{fault: pause, before_call: start_command}]", "did you mean 'StartCommand'"),
        ("faults: [{fault: pause, after_call: Proceed, at: 3}]", "give after_call or at, not both"),
        ("faults: [{fault: pause, after_call: Proceed, nth: 0}]", "nth: should be greater than 0"),
        ("directory: nowhere", "line 4: directory: there is no folder"),
        ("explore: {faults: [paus]}", r"explore.faults\[0\]: .* did you mean 'pause'"),
        ("explore: {faults: []}", "explore.faults"),
        ("explore: {give_up: [0]}", "explore.give_up"),
    ],
)
def test_a_mistake_is_refused(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        job_of(tmp_path, f"program: [python, -c, pass]\nclock: lockstep\n{text}")


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        (DELIVERS, "{fault: pose_jump, at: 15}"),  # the robot says that it has arrived
        (DELIVERS, "{fault: stalled_connection, seconds: 20}"),  # late
        (DELIVERS, "{fault: shelf_dropped, at: 15}"),  # it gives up
        (DELIVERS, "{fault: shelf_dropped, at: 1}"),  # which cannot happen
        (DELIVERS, "{fault: pause, at: 500}"),
        (f"{DELIVERS[9:-1]}; time.sleep(9)", "{fault: app_command, at: 23}"),  # after its work
    ],
)
def test_what_is_not_the_applications_doing_is_allowed_for(tmp_path, code, fault):
    text = f"{MUST_DELIVER}explore: {{give_up: 3}}\nfaults: [{fault}]\n"
    assert run(tmp_path, code, text).status == "failed"
    assert run(tmp_path, code, f"{text}allow_for_faults: 30").problems == []


@pytest.mark.parametrize(
    ("code", "fault", "kind"),
    [
        ('robot.move_shelf("S01", "L01")', "{fault: pause, at: 15, seconds: 1}", "happens[0]"),
        ('robot.move_shelf("S01", "L01")', "{fault: app_command, at: 15}", "happens[0]"),
        (f"time.sleep(45); {DELIVERS}", "{fault: low_battery}", "happens[0].by"),
        ("raise KeyError", "{fault: low_battery}", "crash"),
    ],
)
def test_what_is_its_doing_is_not(tmp_path, code, fault, kind):
    text = f"{MUST_DELIVER}explore: {{give_up: [1]}}\nfaults: [{fault}]\nallow_for_faults: 30"
    assert run(tmp_path, code, text).failure.kind == kind


def test_a_collision_is_the_applications_if_it_drives_by_hand(tmp_path):
    text = "allow_for_faults: 9\nfaults: [{fault: blocked_path, ahead: 0.6, seconds: 60}]"
    code = "for _ in range(30): robot.set_robot_velocity(0.3, 0); time.sleep(0.1)"
    unguarded = f"settings: {{front_stop.enabled: false}}\n{text}"
    assert run(tmp_path, code, unguarded).failure.against == "barrier_1"
