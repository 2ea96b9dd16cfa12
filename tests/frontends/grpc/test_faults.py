"""Each fault, as the official client sees it."""

import io
import math

import grpc
import numpy as np
import pytest
from kachaka_api import pb2
from PIL import Image

from kachaka_isaac_sim import Simulator
from tests.driver import after, failure
from tests.poses import assert_near

held = pytest.mark.kachaka_sim(realtime=0)
KITCHEN = (0.5, 1.2, 1.5708)


@pytest.fixture
def sim(kachaka_sim):
    return kachaka_sim


def finish(sim):
    sim.wait_until(lambda: not sim.state()["command"])


def picture(client):
    data = client.get_front_camera_ros_compressed_image().data
    return np.asarray(Image.open(io.BytesIO(data)), float)


def status_of(call, *arguments, **options):
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **options)
    return caught.value.code()


def test_a_moved_shelf_is_listed_where_it_was_and_not_found_there(sim):
    sim.fault("shelf_moved")
    assert math.dist(sim.state()["shelves"]["S01"][:2], (1.5, -1.3)) > 0.9
    assert sim.client.get_shelves()[0].pose.x == pytest.approx(1.5)
    assert failure(sim.client.move_shelf("S01", "L01")) == 11005
    assert sim.client.move_to_location("L01").success
    assert sim.client.reset_shelf_pose("S01").success
    assert sim.client.move_shelf("S01", "S01_home").success


def test_a_dropped_shelf_stays_behind_and_can_be_fetched_again(sim):
    sim.fault("shelf_dropped", on="docked", delay=4)
    assert failure(sim.client.move_shelf("S01", "L01")) == 14606
    assert sim.client.get_moving_shelf_id() == ""
    where = sim.state()["shelves"]["S01"][:2]
    assert min(math.dist(where, end) for end in ((1.5, -1.3), KITCHEN[:2])) > 0.3
    assert sim.client.move_shelf("S01", "L01").success


def test_a_blocked_path_makes_the_goal_unreachable_until_it_is_cleared(sim):
    sim.fault("blocked_path")
    assert failure(sim.client.move_to_pose(2.3, 0, 0)) == 19001
    sim.clear_faults()
    assert sim.client.move_to_pose(2.3, 0, 0).success
    assert sim.state()["collisions"] == 0


@pytest.mark.parametrize("settings", [{"width": 0.4}, {"seconds": 5}])
def test_a_narrow_or_passing_barrier_only_delays_the_robot(sim, settings):
    sim.fault("blocked_path", on="command_started", delay=0.5, **settings)
    assert sim.client.move_to_pose(2.3, 0, 0).success
    assert sim.state()["collisions"] == 0
    assert sim.time > 6  # it takes 4.5 s with nothing in the way


def test_a_low_battery_is_reported_and_charges(sim):
    sim.fault("low_battery", level=4)
    level, status = sim.client.get_battery_info()
    assert (round(level), status) == (4, pb2.POWER_SUPPLY_STATUS_DISCHARGING)
    assert sim.client.return_home().success
    sim.step(60)
    assert sim.client.get_battery_info()[0] > 5


@held
def test_a_pose_jump_moves_the_belief_but_not_the_robot_or_its_odometry(sim):
    sim.fault("pose_jump", seconds=1)
    assert sim.client.get_robot_pose().y == pytest.approx(0.25, abs=0.01)
    assert sim.client.get_ros_odometry().pose.pose.position.y == pytest.approx(0, abs=0.01)
    assert_near(sim.state()["pose"], (0, 0, 0))
    sim.step(1.1)
    assert sim.client.get_robot_pose().y == pytest.approx(0, abs=0.01)


def test_a_lidar_fault_blocks_moves_until_a_restart(sim):
    client = sim.client
    sim.fault("lidar_fault", on="command_started", delay=1)
    assert failure(client.move_to_location("L01")) == 10264
    sim.press_power_button()
    assert client.get_error() == [21004]
    assert client.get_robot_error_code()[21004].error_type == "Fatal"
    assert failure(client.move_forward(0.1)) == 10264
    last = client.stub.GetRosLaserScan(pb2.GetRequest())
    sim.step(1)
    assert client.stub.GetRosLaserScan(pb2.GetRequest()).metadata == last.metadata
    assert client.restart_robot().success
    assert client.get_error() == []
    assert client.move_to_location("L01").success


@held
def test_degraded_sensors_lose_rays_and_grain_the_picture(sim):
    def returns():
        sim.step(0.2)
        return np.count_nonzero(sim.client.get_ros_laser_scan().ranges)

    usual, clean = returns(), picture(sim.client)
    sim.fault("degraded_sensors", lidar_dropouts=0.5)
    assert returns() == pytest.approx(usual / 2, rel=0.2)
    assert np.abs(picture(sim.client) - clean).mean() > 3
    sim.clear_faults("degraded_sensors")
    assert returns() == pytest.approx(usual, rel=0.05)
    assert np.abs(picture(sim.client) - clean).mean() < 1


def test_slipping_wheels_count_more_than_the_robot_drives(sim):
    def overcount():
        before = sim.client.get_ros_wheel_odometry().pose.pose.position.x - sim.state()["pose"][0]
        sim.client.set_manual_control_enabled(True)
        for _ in range(5):
            sim.client.set_robot_velocity(0.3, 0)
            sim.step(0.2)
        after = sim.client.get_ros_wheel_odometry().pose.pose.position.x - sim.state()["pose"][0]
        sim.step(3)
        return after - before

    sim.set_realtime(0)
    assert abs(overcount()) < 0.01
    sim.fault("wheel_slip")
    assert overcount() > 0.04


@pytest.mark.kachaka_sim(profile="measured", settings={"cameras.enabled": False})
def test_a_pause_outlasts_a_restart_and_fails_each_task(sim):
    client = sim.client
    sim.fault("pause", on="command_started", delay=1)
    assert failure(client.move_to_location("L01")) == 10105
    assert client.restart_robot().success
    assert client.get_error() == [21051]
    assert client.stub.IsReady(pb2.EmptyRequest()).ready
    assert failure(client.move_to_location("L01")) == 10107
    sim.press_power_button()
    assert client.move_to_location("L01").success


def test_a_command_from_the_app_cancels_the_program_s_own(sim):
    sim.fault("app_command", on="command_started", delay=1)
    assert failure(sim.client.move_to_location("L01")) == 10001
    finish(sim)
    assert sim.client.get_history_list()[-1].command.HasField("return_home_command")
    assert sim.state()["charging"]


def test_a_stuck_command_runs_past_the_time_limit_until_it_is_cancelled(sim):
    sim.fault("stuck_command")
    sim.client.move_to_location("L01", wait_for_completion=False)
    sim.step(310)
    assert sim.client.get_command_state()[0] == pb2.COMMAND_STATE_RUNNING
    assert_near(sim.state()["pose"], (0, 0, 0))
    sim.client.cancel_command()
    assert sim.client.move_to_location("L01").success
    assert [each.error_code for each in sim.client.get_history_list()] == [10001, 0]
    assert sim.state()["faults"] == []


def test_a_lost_completion_leaves_the_client_waiting_though_the_robot_arrived(sim):
    stub = sim.client.stub
    before = stub.GetLastCommandResult(pb2.GetRequest())
    sim.fault("lost_completion")
    sim.client.move_to_location("L01", wait_for_completion=False)
    finish(sim)
    assert_near(sim.state()["pose"], KITCHEN)
    waiting = status_of(stub.GetLastCommandResult, after(before), timeout=0.2)
    assert waiting == grpc.StatusCode.DEADLINE_EXCEEDED
    assert sim.client.get_command_state()[0] == pb2.COMMAND_STATE_PENDING
    assert sim.client.speak("here").success
    assert sim.state()["faults"] == []


def history(sim):
    return [each.error_code for each in sim.client.get_history_list()]


@held
def test_a_preempted_command_s_result_is_only_in_the_history(sim):
    stub = sim.client.stub
    sim.fault("lost_preemption", seconds=2)
    before = stub.GetLastCommandResult(pb2.GetRequest())
    for _ in range(2):
        sim.client.move_to_location("L01", wait_for_completion=False)
    sim.step(2.1)
    assert stub.GetLastCommandResult(pb2.GetRequest()) == before
    assert history(sim) == [10001]
    sim.client.move_to_location("L01", wait_for_completion=False)
    result = stub.GetLastCommandResult(after(before))
    assert (result.command_id, result.result.error_code) == ("command-000002", 10001)


@pytest.mark.parametrize("realtime", ["max", "lockstep"])
def test_the_official_client_returns_the_result_that_replaced_its_own(realtime):
    with Simulator(realtime=realtime) as sim:
        sim.fault("replaced_result", count=2)
        assert failure(sim.client.move_to_location("L01")) == 10001
        assert_near(sim.state()["pose"], KITCHEN)
        assert sim.client.undock_shelf().success
        assert sim.client.speak("mine").success
        assert history(sim) == [0, 10001, 14606, 0, 0]
        assert sim.state()["faults"] == []


@held
def test_an_open_poll_gets_the_result_before_it_is_replaced(sim):
    stub = sim.client.stub
    sim.fault("replaced_result")
    poll = stub.GetLastCommandResult.future(after(stub.GetLastCommandResult(pb2.GetRequest())))
    sim.client.move_to_location("L01", wait_for_completion=False)
    finish(sim)
    assert (poll.result().command_id, poll.result().result.success) == ("command-000001", True)
    assert stub.GetLastCommandResult(pb2.GetRequest()).command_id == "command-000002"


@held
def test_a_command_stays_pending_until_the_fault_ends(sim):
    sim.fault("stuck_pending", seconds=20)
    sim.client.move_to_location("L01", wait_for_completion=False)
    sim.step(19)
    state = sim.client.stub.GetCommandState(pb2.GetRequest())
    assert (state.state, state.command_id) == (pb2.COMMAND_STATE_PENDING, "command-000001")
    assert_near(sim.state()["pose"], (0, 0, 0))
    sim.step(1.1)
    assert sim.client.is_command_running()
    finish(sim)
    assert history(sim) == [0]


@held
def test_cancelling_a_pending_command_ends_the_fault(sim):
    sim.fault("stuck_pending")
    sim.client.move_to_location("L01", wait_for_completion=False)
    sim.client.cancel_command()
    sim.step(0.1)
    assert sim.client.stub.GetCommandState(pb2.GetRequest()).command_id == ""
    assert sim.state()["faults"] == []
    sim.set_realtime("max")
    assert sim.client.move_to_location("L01").success


def test_with_no_map_there_is_no_place_to_list_or_go_to(sim):
    client = sim.client
    map_id = client.get_current_map_id()
    sim.fault("no_map", on="command_started", delay=1)
    assert failure(client.move_to_location("L01")) == -17
    assert client.get_current_map_id() == ""
    assert not client.get_locations()
    assert not client.get_shelves()
    hung = status_of(client.stub.GetPngMap, pb2.GetRequest(), timeout=0.2)
    assert hung == grpc.StatusCode.DEADLINE_EXCEEDED
    assert failure(client.return_home()) == -17
    assert client.move_forward(0.1).success
    picture = client.stub.GetPngMap.future(pb2.GetRequest())
    assert client.switch_map(
        map_id, pose=dict(zip(("x", "y", "theta"), sim.state()["pose"], strict=True))
    ).success
    assert picture.result().map.width > 0
    assert client.move_shelf("S01", "L01").success
    assert sim.state()["faults"] == []


@held
def test_a_shelf_put_down_with_no_map_is_remembered_when_the_map_is_back(simulate):
    sim = simulate(towing=True)
    assert sim.do("move_forward", 0.5) is None
    sim.fault("no_map", seconds=20)
    assert sim.do("undock_shelf") is None
    sim.step(20)
    assert sim.client.get_shelves()[0].pose.x == pytest.approx(0.5, abs=0.05)


@held
def test_in_a_slow_pending_window_an_accepted_command_looks_like_none(sim):
    stub = sim.client.stub
    sim.fault("slow_pending", window=3)
    assert sim.client.move_to_location("L01", wait_for_completion=False).success
    sim.step(2.9)
    state = stub.GetCommandState(pb2.GetRequest())
    assert (state.state, state.command_id) == (pb2.COMMAND_STATE_PENDING, "")
    sim.step(0.2)
    assert stub.GetCommandState(after(state)).state == pb2.COMMAND_STATE_RUNNING


@held
def test_a_quiet_poll_ends_cancelled_and_the_command_goes_on(sim):
    sim.fault("quiet_polls", timeout=0.2)
    assert status_of(sim.client.move_to_location, "L01") == grpc.StatusCode.CANCELLED
    assert sim.client.is_command_running()
    finish(sim)
    assert_near(sim.state()["pose"], KITCHEN)


@held
def test_the_first_frame_is_stale_and_the_second_is_not(sim):
    then = picture(sim.client)
    sim.fault("stale_frame")
    sim.teleport(0, 0, 2)
    sim.step(1)
    assert (picture(sim.client) == then).all()
    assert np.abs(picture(sim.client) - then).mean() > 5


def test_latency_outlasts_a_short_deadline_but_loses_no_result(sim):
    sim.fault("latency", round_trip=0.2)
    late = status_of(sim.client.stub.GetRobotPose, pb2.GetRequest(), timeout=0.1)
    assert late == grpc.StatusCode.DEADLINE_EXCEEDED
    assert sim.client.move_to_location("L01").success


@held
def test_a_stalled_connection_answers_nothing_until_it_is_over(sim):
    sim.fault("stalled_connection", seconds=5)
    hung = status_of(sim.client.stub.GetRobotPose, pb2.GetRequest(), timeout=0.2)
    assert hung == grpc.StatusCode.DEADLINE_EXCEEDED
    call = sim.client.stub.GetRobotPose.future(pb2.GetRequest())
    sim.step(4.9)
    assert not call.done()
    sim.step(0.2)
    assert call.result().pose.x == pytest.approx(0, abs=0.01)


def test_a_dropped_connection_breaks_the_wait_while_the_robot_drives_on(sim):
    sim.fault("dropped_connection", on="command_started", delay=1)
    assert status_of(sim.client.move_to_location, "L01") == grpc.StatusCode.UNAVAILABLE
    assert status_of(sim.client.get_robot_pose) == grpc.StatusCode.UNAVAILABLE
    sim.step(30.1)
    result, command = sim.client.get_last_command_result()
    assert result.success
    assert command.move_to_location_command.target_location_id == "L01"
