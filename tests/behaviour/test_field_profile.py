"""The field profile, against what owners have recorded."""

import itertools
import math

import grpc
import pytest
from kachaka_api import pb2

from benchmarks.errands import run_errand
from benchmarks.field import measure
from kachaka_isaac_sim import Simulator
from tests.driver import PERIOD, after
from tests.layouts import block
from tests.poses import Pose
from tests.testing.scenarios.files import result_of

SHELF, KITCHEN = Pose(1.5, -1.3), Pose(0.5, 1.2, 1.5708)
RECORDED = {
    "Cruise alone (m/s)": (0.59, 0.66),
    "Stopping error alone (m)": (0.05, 0.15),
    "Halt after a preemption (s)": (0.9, 3.5),
    "Coasting after a cancel (m)": (0.10, 0.12),
    "A line of 0.3 m forward (m)": (0.23, 0.245),
    "A line of 0.3 m forward (s)": (6.3, 6.7),
    "A line of 0.3 m backward (m)": (0.285, 0.3),
    "A quarter turn (°)": (88, 95.2),
    "Pose shift in a quarter turn (m)": (0.07, 0.25),
    "Cruise towing (m/s)": (0.69, 0.71),
    "Stopping error towing (m)": (0.05, 0.15),
}


def seeds(quick, more):
    slow = (pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, quick + more))
    return pytest.mark.parametrize("seed", [*range(quick), *slow])


@pytest.fixture
def field(simulate):
    return lambda *settings, **options: simulate(
        "auto_homing.enabled=false", *settings, profile="field", **options
    )


@seeds(2, 20)
def test_each_figure_is_within_what_was_recorded(seed):
    figures = dict(measure(seed))
    for title, (least, most) in RECORDED.items():
        assert least <= figures[title] <= most, title


@seeds(1, 10)
def test_an_errand_succeeds_with_no_collision(seed):
    report = run_errand(seed, "field")
    assert (report.failure, report.collisions) == ("", 0)
    assert 0.05 <= report.placement[0] <= 0.15


def test_it_lies_over_the_measured_profile(field):
    assert field().client.get_front_camera_ros_camera_info().width == 1280


def test_the_robot_believes_that_it_has_arrived_and_does_not_go_again(field):
    sim = field()
    assert sim.believed_pose.distance_to(Pose()) < 0.01
    assert sim.do("move_to_location", "L01") is None
    stopped = sim.pose
    assert sim.believed_pose.distance_to(KITCHEN) < 0.02 < 0.05 < stopped.distance_to(KITCHEN)
    assert sim.do("move_to_location", "L01") is None
    assert sim.pose.distance_to(stopped) < 0.02
    assert sim.do("return_home") is None
    assert sim.believed_pose.distance_to(sim.pose) < 0.02


def test_a_reset_repeats_the_same_miss_and_another_seed_does_not(field):
    def stop(sim):
        assert sim.do("move_to_location", "L01") is None
        return sim.pose

    first = stop(sim := field())
    sim.reset()
    assert stop(sim).distance_to(first) < 0.005
    assert stop(field(seed=1)).distance_to(first) > 0.02


@pytest.mark.parametrize("told", ["believed_pose", "pose"])
def test_telling_it_its_own_pose_or_the_true_one_does_no_harm(field, told):
    sim = field()
    assert sim.do("move_to_location", "L01") is None
    sim.believe(*(pose := getattr(sim, told)))
    assert sim.believed_pose.distance_to(pose) < 0.001
    assert sim.do("move_to_pose", -2, 0, 0) is None
    assert 0.04 < sim.pose.distance_to(Pose(-2, 0)) < 0.16


@seeds(1, 8)
def test_a_goal_in_a_narrow_bay_is_still_reached(field, seed):
    sides = [block(-2.2, y, -1.0, y + 0.1) for y in (0.8, 1.3)]
    sim = field(mapped=sides, seed=seed)
    assert sim.do("move_to_pose", -1.6, 1.1, math.pi) is None
    assert sim.collisions == 0


def test_the_reported_pose_leaps_while_the_robot_drives_straight_on(field):
    sim = field("localization.correction_distance=1", spawn=(-2, 0, 0))
    track = sim.trace(("move_to_pose", 2, 0, 0), lambda: (sim.believed_pose, sim.pose))
    steps = [list(map(Pose.distance_to, *pair)) for pair in itertools.pairwise(track)]
    reported, true = map(max, zip(*steps, strict=True))
    assert 0.17 < reported < 0.33
    assert true < 0.7 * PERIOD
    assert sim.believed_pose.distance_to(Pose(2, 0)) < 0.03


def test_detections_come_two_and_a_half_times_a_second_and_pictures_ten(field):
    sim = field("cameras.front.size=[64, 48]")
    detections, pictures = set(), set()
    for _ in range(20):
        sim.step(0.1)
        detections.add(sim.stub.GetObjectDetection(pb2.GetRequest()).metadata.cursor)
        pictures.add(sim.stub.GetFrontCameraRosImage(pb2.GetRequest()).metadata.cursor)
    assert (len(detections), len(pictures)) == (6, 20)


def test_a_pause_stops_the_robot_at_once_and_is_reported_later(field):
    sim = field()
    sim.start("move_to_location", "L01")
    sim.step(2)
    sim.client.set_emergency_stop()
    assert sim.until(sim.client.get_error) == pytest.approx(1.9, abs=0.1)
    assert (sim.errors, sim.results, sim.at_rest) == ([21051], [10105], True)
    sim.press_power_button()
    sim.client.set_emergency_stop()
    sim.press_power_button()
    sim.step(3)
    assert sim.errors == []


@pytest.mark.parametrize("realtime", [0, "lockstep"])
def test_a_restart_answers_and_then_drops_the_connection_for_half_a_minute(realtime):
    with Simulator(profile="field", realtime=realtime) as sim:
        assert sim.client.restart_robot().success
        for seconds in (0, 29.5):
            sim.step(seconds)
            with pytest.raises(grpc.RpcError) as caught:
                sim.client.get_robot_pose()
            assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
        sim.step(1)
        assert sim.client.stub.IsReady(pb2.EmptyRequest(), wait_for_ready=True).ready


def test_the_last_result_is_a_success_before_any_command_and_after_a_reset(field):
    sim = field()
    first = sim.stub.GetLastCommandResult(pb2.GetRequest())
    assert first.result.success
    command_id = sim.start("undock_shelf")
    sim.finish()
    assert sim.stub.GetLastCommandResult(after(first)).command_id == command_id != first.command_id
    sim.reset()
    sim.step(0.1)
    assert sim.client.get_last_command_result()[0].success


@seeds(1, 8)
def test_a_goal_on_a_parked_shelf_pushes_it_and_it_can_still_be_fetched(field, seed):
    sim = field(seed=seed)
    assert sim.do("move_to_pose", 1.5, -1.3, 1.57) is None
    pushed = sim.shelf_pose("S01")  # a robot that gets between its legs only turns it
    assert pushed.distance_to(SHELF) > 0.05 or abs(pushed.yaw) > 0.1
    assert sim.errors == []
    assert sim.do("move_shelf", "S01", "L01") is None


def test_it_does_not_push_through_something_that_stands_by_the_shelf(field):
    sim = field(spawn=(0, -1.3, 0), unmapped=[block(1.2, -1.6, 1.25, -1.0)])
    assert sim.do("move_to_pose", 1.5, -1.3, 0) in (None, 19001)
    assert not [line for line in sim.story() if "collided" in line and "S01" not in line]


@pytest.mark.parametrize("towing", [False, True])
def test_at_its_cruise_it_stops_before_a_drop_and_can_back_away(field, towing):
    sim = field(towing=towing, spawn=(-2, 0, 0), drops=[{"at": [1, 0], "size": [1, 1.6]}])
    assert sim.do("move_forward", 4, 1.0) == 10105
    sim.step(1)
    sim.press_power_button()
    assert sim.do("move_forward", -0.5) is None
    assert sim.state()["cliff"]["over"] == [False, False]


def test_a_scenario_allows_for_the_stopping_error_unless_it_gives_a_tolerance(tmp_path):
    text = "profile: field\nsteps: [{move_to_location: L01}]\nexpect: {robots: {1: L01}"
    assert result_of(tmp_path, text + "}").status == "passed"
    assert result_of(tmp_path, text + ", tolerance: 0.04}").status == "failed"
