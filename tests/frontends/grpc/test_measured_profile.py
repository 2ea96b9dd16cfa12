"""Each line of the table of profiles. The cameras' sizes are in test_cameras."""

import numpy as np
import pytest
from kachaka_api import pb2

from tests.driver import ON_CHARGER, failure


def scans_in(sim, seconds):
    replies = [sim.stub.GetRosLaserScan(pb2.GetRequest())]
    for _ in range(10 * seconds):
        sim.step(0.1)
        if (reply := sim.stub.GetRosLaserScan(pb2.GetRequest())).metadata != replies[-1].metadata:
            replies.append(reply)
    return [reply.scan for reply in replies[1:]]


def test_a_pause_accepts_commands_and_only_the_power_button_ends_it(simulate):
    sim = simulate(profile="measured", realtime="max")
    client = sim.client
    client.set_emergency_stop()
    assert client.speak("", wait_for_completion=False).success
    assert failure(client.speak("")) == 10107
    assert client.restart_robot().success
    assert client.get_error() == [21051]
    sim.press_power_button()
    assert client.speak("").success


def test_scans_vary_in_length_and_have_dropouts(simulate):
    scans = scans_in(simulate("lidar.sleep_after=99", profile="measured"), 15)
    assert {len(scan.ranges) for scan in scans} == set(range(617, 626))
    lost = [1 - np.count_nonzero(scan.ranges) / (len(scan.ranges) * 222 / 360) for scan in scans]
    assert np.quantile(lost, [0.1, 0.9]) == pytest.approx([0.025, 0.095], abs=0.012)


@pytest.mark.parametrize(("at", "scans"), [((0, 0, 0), 70), (ON_CHARGER, 0)])
@pytest.mark.slow
def test_the_lidar_sleeps_after_standing_or_on_the_charger_until_it_is_needed(simulate, at, scans):
    sim = simulate("auto_homing.enabled=false", profile="measured", spawn=at)
    assert len(scans_in(sim, 20)) == scans
    assert len(scans_in(simulate(spawn=at), 20)) == 200
    assert sim.client.set_manual_control_enabled(True).success
    assert len(scans_in(sim, 20)) == 200
    assert sim.client.set_manual_control_enabled(False).success
    sim.step(8)
    assert scans_in(sim, 2) == []
    assert sim.do("move_to_location", "L01") is None


def test_activate_laser_scan_wakes_it_for_that_long(simulate):
    sim = simulate(profile="measured", spawn=ON_CHARGER)

    def scans_after(seconds):
        before = sim.client.get_ros_laser_scan()
        sim.step(seconds)
        return sim.client.get_ros_laser_scan() != before

    assert not scans_after(1)
    assert (
        failure(sim.stub.ActivateLaserScan(pb2.ActivateLaserScanRequest(duration_sec=-1)).result)
        == -1
    )
    assert sim.stub.ActivateLaserScan(pb2.ActivateLaserScanRequest(duration_sec=5)).result.success
    assert [scans_after(4.5), scans_after(0.5), scans_after(5)] == [True, True, False]


@pytest.mark.parametrize(("profile", "available"), [("spec", True), ("measured", False)])
def test_tof_on_the_charger(simulate, profile, available):
    stub = simulate(profile=profile, spawn=ON_CHARGER).stub
    for rpc in (stub.GetTofCameraRosImage, stub.GetTofCameraRosCompressedImage):
        assert rpc(pb2.GetRequest()).is_available == available


def test_the_robot_leaves_a_shelf_backwards_and_then_goes_home_by_itself(simulate):
    sim = simulate(towing=True, profile="measured", spawn=(2.6, 0, 0))
    assert sim.do("undock_shelf") is None
    assert sim.pose.x < 2.2
    sim.until(lambda: sim.state()["charging"], limit=60, every=0.5)
    assert sim.collisions == 0


def test_the_main_job_runs(simulate):
    client = simulate("auto_homing.enabled=false", profile="measured", realtime="max").client
    steps = (
        client.move_shelf("S01", "L01"),
        client.undock_shelf(),
        client.return_shelf("S01"),
        client.return_home(),
    )
    assert all(step.success for step in steps)
