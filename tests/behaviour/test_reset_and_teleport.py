"""Putting everything back, and putting the robot elsewhere."""

import pytest
from kachaka_api import pb2

from kachaka_isaac_sim import InputError
from tests.driver import PERIOD, call_control
from tests.poses import Pose, assert_near, assert_shelf_near


def test_reset_puts_everything_back_but_the_time(simulate):
    sim = simulate("battery.initial_level=70", spawn=(1, 0.3, 0))
    fresh = sim.state()
    sim.do("move_forward", 2, mute_sensors=True)
    sim.do("move_shelf", "S01", "L01", True, tts_on_success="done")
    sim.start("return_shelf", "S01")
    sim.until(lambda: sim.state()["docked_shelf"] and sim.speed > 0.3)
    sim.stub.SetBackTorchIntensity(pb2.SetBackTorchIntensityRequest(intensity=9))
    sim.client.set_speaker_volume(1)
    sim.client.set_auto_homing_enabled(True)
    sim.set_front_stop(False)
    sim.client.set_emergency_stop()
    assert sim.collisions == 1
    time = sim.time

    sim.reset()
    assert sim.state() == fresh | {"time": time}
    assert sim.client.get_shelves()[0].pose == pb2.Pose(x=1.5, y=-1.3)
    assert (sim.results, sim.client.get_speaker_volume()) == ([], 5)
    assert not sim.client.get_auto_homing_enabled()
    sim.step(2)
    assert_near(sim.pose, (1, 0.3, 0), 1e-4, 1e-4)


def test_reset_drops_commands_without_a_result(simulate):
    sim = simulate()
    sim.start("move_forward", 2)
    sim.start("speak", "queued")
    sim.step(1)
    sim.reset()
    sim.step(2)
    assert (sim.times_of("succeeded"), sim.times_of("failed"), sim.is_busy) == ([], [], False)


@pytest.mark.parametrize("clear_map", [False, True])
def test_odometry_sees_a_reset_as_an_exact_move_or_starts_again(simulate, clear_map):
    sim = simulate()
    sim.drive(0.3, 0.6, 20)
    origin = sim.pose.compose(sim.odometry(wheels_only=True).inverse())
    assert origin.distance_to(Pose()) > 1e-3
    call_control(sim.address, "Reset", clear_map=clear_map)
    sim.step(0.5)
    assert_near(
        sim.odometry(wheels_only=True), Pose() if clear_map else origin.inverse(), 1e-4, 1e-4
    )


def test_velocities_are_ignored_for_a_second_after_a_reset(simulate):
    sim = simulate()
    sim.reset()
    sim.drive(0.3, 0, 1, every=PERIOD)
    assert abs(sim.pose.x) < 1e-4
    sim.drive(0.3, 0, 1)
    assert sim.pose.x > 0.2


def test_teleport_carries_the_shelf_and_the_robot_knows_where_it_is(simulate):
    sim = simulate(towing=True)
    sim.teleport(-1, -0.5, -2)
    assert sim.believed_pose == pytest.approx((-1, -0.5, -2))
    sim.step(1)
    assert_near(sim.pose, (-1, -0.5, -2), 1e-3, 1e-3)
    assert_shelf_near(sim.shelf_pose("S01"), (-1, -0.5, -2))


@pytest.mark.parametrize("pose", [(3, 0, 0), (0, 9, 0), (2.8, 0, 1.57), (float("nan"), 0, 0)])
def test_teleport_refuses_a_place_with_no_room(simulate, pose):
    sim = simulate(towing=True)
    before = sim.state()
    with pytest.raises(InputError):
        sim.teleport(*pose)
    assert sim.state() == before
