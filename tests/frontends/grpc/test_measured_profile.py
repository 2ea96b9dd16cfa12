"""Each line of the table of profiles. The cameras' sizes are in test_cameras."""

import numpy as np
import pytest
from kachaka_api import pb2

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.sim import requests
from tests.rig import Rig
from tests.served import HELD, failure

DOCKED = (-2.78, 0, 0)


def scans_in(rig, seconds):
    scans = []
    rig.robot.lidar.scan.listen(scans.append)
    rig.run(seconds)
    rig.robot.lidar.scan.unlisten(scans.append)
    return scans


def test_a_pause_accepts_commands_and_only_the_power_button_ends_it(serve):
    served = serve(profile="measured")
    client = served.client
    client.set_emergency_stop()
    assert client.speak("", wait_for_completion=False).success
    assert failure(client.speak("")) == 10107
    assert client.restart_robot().success
    assert client.get_error() == [21051]
    served.control("PowerButton")
    assert client.speak("").success


def test_scans_vary_in_length_and_have_dropouts():
    scans = scans_in(Rig("lidar.sleep_after=99", profile="measured"), 15)
    assert {len(scan.ranges) for scan in scans} == set(range(617, 626))
    lost = [1 - len(scan.points) / (len(scan.ranges) * 222 / 360) for scan in scans]
    assert np.quantile(lost, [0.1, 0.9]) == pytest.approx([0.025, 0.095], abs=0.012)


@pytest.mark.parametrize(("at", "scans"), [((0, 0, 0), 70), (DOCKED, 0)])
def test_the_lidar_sleeps_after_standing_or_on_the_charger_until_it_is_needed(at, scans):
    rig = Rig("auto_homing.enabled=false", profile="measured", at=at)
    assert len(scans_in(rig, 20)) == scans
    assert len(scans_in(Rig(at=at), 20)) == 200
    rig.apply(requests.SetManualMode(True))
    assert len(scans_in(rig, 20)) == 200
    rig.apply(requests.SetManualMode(False))
    rig.run(8)
    assert scans_in(rig, 2) == []
    assert rig.do(model.MoveToLocation("L01")) is None


def test_activate_laser_scan_wakes_it_for_that_long(serve):
    served = serve(profile="measured", at=DOCKED, pace=HELD)

    def scans_after(seconds):
        before = served.client.get_ros_laser_scan()
        served.run(seconds)
        return served.client.get_ros_laser_scan() != before

    assert not scans_after(1)
    assert (
        failure(served.stub.ActivateLaserScan(pb2.ActivateLaserScanRequest(duration_sec=-1)).result)
        == -1
    )
    assert served.stub.ActivateLaserScan(
        pb2.ActivateLaserScanRequest(duration_sec=5)
    ).result.success
    assert [scans_after(4.5), scans_after(0.5), scans_after(5)] == [True, True, False]


@pytest.mark.parametrize(("profile", "available"), [("spec", True), ("measured", False)])
def test_tof_on_the_charger(serve, profile, available):
    stub = serve(profile=profile, at=DOCKED, pace=HELD).stub
    for rpc in (stub.GetTofCameraRosImage, stub.GetTofCameraRosCompressedImage):
        assert rpc(pb2.GetRequest()).is_available == available


def test_the_robot_leaves_a_shelf_backwards_and_then_goes_home_by_itself():
    rig = Rig.towing(profile="measured", at=(2.6, 0, 0))
    assert rig.do(model.UndockShelf()) is None
    assert rig.pose.x < 2.2
    rig.run_until(lambda: rig.robot.battery.charging, limit=60)
    assert (rig.robot.battery.state.value.details, rig.collisions) == (None, 0)


def test_the_main_job_runs(serve):
    client = serve("auto_homing.enabled=false", profile="measured").client
    steps = (
        client.move_shelf("S01", "L01"),
        client.undock_shelf(),
        client.return_shelf("S01"),
        client.return_home(),
    )
    assert all(step.success for step in steps)
