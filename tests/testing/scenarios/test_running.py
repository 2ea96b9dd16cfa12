import io

import numpy as np
import pytest
from PIL import Image

from kachaka_isaac_sim.sim.registry import all_controls
from kachaka_isaac_sim.testing.scenarios.running import run_job
from tests.testing.scenarios.files import ENDLESS, job_of, program, result_of, write
from tests.testing.scenarios.sweeps import LINGERING, assert_all_end, noted_ids

SHED = """
    walls: [[[0, 0], [4, 0], [4, 3], [0, 3], [0, 0]]]
    robots: [{at: [1.5, 1.5, 0]}]
"""


def test_the_figures_are_what_the_floor_plan_gives(tmp_path):
    write(tmp_path, SHED, "shed")
    steps = "[{move_forward: 1}, {teleport: [3.2, 1.5]}, {move_forward: 0.3}]"
    job = job_of(
        tmp_path, f"world: shed.yaml\nsteps: {steps}\nexpect: {{robots: {{1: [3.5, 1.5]}}}}"
    )
    result = run_job(job)
    assert (result.status, result.problems) == ("passed", [])
    (robot,) = result.robots
    assert robot.distance == pytest.approx(1.3, abs=0.03)
    nose = robot.pose[0] + job.scenario.config.body.front
    assert robot.least_clearance == pytest.approx(3.95 - nose, abs=0.01)
    assert robot.collisions == 0
    assert 5 < robot.energy * 3600 / result.time < 100  # W

    picture = np.asarray(Image.open(io.BytesIO(result.picture)).convert("RGB"), int)
    area = job.scenario.world.ground.site.map.extent
    scale = picture.shape[1] / area.size[0]

    def is_blue(x, y):
        red, _, blue = picture[int((area.y_max - y) * scale), int((x - area.x_min) * scale)]
        return blue - red > 60

    assert is_blue(2.0, 1.5)
    assert not is_blue(2.8, 1.5)  # the teleport is no drive


def test_a_collision_fails_a_run(tmp_path):
    write(tmp_path, SHED, "shed")
    step = "{move_by_velocity_with_muted_sensors: [0.3, 3], expect: any}"
    result = result_of(tmp_path, f"world: shed.yaml\nspawn: [3.4, 1.5]\nsteps: [{step}]")
    assert (result.status, result.problems) == ("failed", ["collisions: 1; at most 0 expected"])
    assert result.robots[0].least_clearance < 0.005


def test_each_unmet_expectation_is_told(tmp_path):
    text = """
        spawn: [0, 0]
        steps: [{wait: 2}]
        faults: [{fault: low_battery, level: 40}, {fault: pause, at: 99}]
        expect:
          max_time: 1
          min_clearance: 50
          min_battery: 60
          errors: [21051]
          charging: true
          robots: {1: [3, 4]}
          shelves: {S01: L01}
    """
    result = result_of(tmp_path, text)
    beginnings = [
        "the run ended before the fault pause was due",
        "it took 2.0 s; at most 1 expected",
        "robot_1 came within ",
        "robot_1 ended at 40.0 %, under 60 %",
        "robot_1 ended with the errors []; [21051] expected",
        "robot_1 is not charging",
        "robot_1 ended 5.00 m from [3.0, 4.0]",
        "S01 ended ",
    ]
    assert result.status == "failed"
    for problem, beginning in zip(result.problems, beginnings, strict=True):
        assert problem.startswith(beginning)


def test_a_robot_stops_at_its_first_surprise_and_the_others_go_on(tmp_path):
    text = """
        robots: 2
        steps:
          - {move_to_location: nowhere, expect: 10253}
          - {undock_shelf: , expect: any}
          - undock_shelf
          - speak: never
          - {wait: 1, robot: 2}
          - {speak: later, robot: 2}
    """
    result = result_of(tmp_path, text)
    (problem,) = result.problems
    assert problem.startswith("step 3, undock_shelf: expected success, but it failed with 1")
    assert [line.partition("] ")[2] for line in result.story if "says" in line] == [
        "robot_2: says 'later'"
    ]


@pytest.mark.parametrize("trigger", ["", ", at: 0.5"])
def test_a_fault_that_cannot_happen_fails_the_run(tmp_path, trigger):
    result = result_of(
        tmp_path, f"steps: [{{wait: 1}}]\nfaults: [{{fault: shelf_dropped{trigger}}}]"
    )
    (problem,) = result.problems
    assert problem.startswith("the fault shelf_dropped could not happen: ")


def test_steps_may_use_all_their_time_and_no_more(tmp_path):
    assert result_of(tmp_path, "time_limit: 1\nsteps: [{wait: 1}]").status == "passed"
    result = result_of(tmp_path, "time_limit: 1\nsteps: [{wait: 1.1}]")
    assert (result.status, result.time) == ("timed out", 1)
    assert result.problems == ["step 1, wait 1.1 was not done after 1 simulated seconds"]


def test_a_run_that_is_out_of_wall_time_keeps_its_picture_and_its_log(tmp_path):
    result = result_of(tmp_path, ENDLESS, timeout=0.05)
    assert result.status == "timed out"
    assert result.problems == ["step 1, wait 1000000 was not done after 0.05 s of wall time"]
    assert result.picture
    assert b'"ending"' in result.files[".jsonl"]


def test_an_exception_in_the_simulator_is_a_crash_that_keeps_its_log(tmp_path, monkeypatch):
    monkeypatch.setattr(all_controls()["restart"], "function", lambda *_: 1 / 0)
    result = result_of(tmp_path, "steps: [restart]")
    assert result.status == "crashed"
    assert "ZeroDivisionError" in result.problems[0]
    assert b'"restart"' in result.files[".jsonl"]


def test_a_program_gets_its_addresses_and_is_judged_by_its_status(tmp_path):
    script = 'echo "$0" $KACHAKA_SIM_ADDRESS $KACHAKA_SIM_ADDRESSES; pwd >&2; exit 3'
    text = "robots: 2\n" + program("sh", "-c", script, "{address}")
    result = result_of(tmp_path, text)
    assert result.problems == ["the program ended with status 3; status 0 expected"]
    argument, variable, first, second, folder = result.output.split()
    assert argument == variable == first != second
    assert first.startswith("127.0.0.1:")
    assert folder == str(tmp_path)
    assert result_of(tmp_path, text + "expect: {exit_status: 3}").status == "passed"


def test_an_endless_program_is_ended_with_its_children(tmp_path):
    result = result_of(tmp_path, LINGERING + "time_limit: 1")
    assert result.status == "timed out"
    assert result.problems == ["the program was not done after 1 simulated seconds"]
    assert_all_end(noted_ids(tmp_path / "ids")[:2])


def test_a_program_that_cannot_start_is_told_without_a_traceback(tmp_path):
    (tmp_path / "job").write_text("#!/no/such/interpreter\n")
    (tmp_path / "job").chmod(0o755)
    result = result_of(tmp_path, "program: ./job")
    assert result.status == "crashed"
    assert result.problems[0].startswith("the program could not be started: ")


def test_a_reset_cancels_the_step_of_another_robot(tmp_path):
    steps = "[{move_to_location: L01, robot: 2, expect: 10001}, {wait: 1}, reset]"
    result = result_of(tmp_path, f"robots: 2\ntime_limit: 5\nsteps: {steps}")
    assert (result.status, result.problems) == ("passed", [])
    assert result.time == pytest.approx(1, abs=0.1)
