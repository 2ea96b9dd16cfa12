import math

import numpy as np
import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim import requests
from tests.rig import Rig, assert_near, assert_shelf_near

DOCKED = (-2.78, 0, 0)


@pytest.mark.parametrize("distance", [1.0, -0.5, 0.02, 0.0])
def test_move_forward(distance):
    rig = Rig(at=(0, 0, 0.4))
    assert rig.do(model.MoveForward(distance)) is None
    assert_near(rig.pose, Pose(0, 0, 0.4).ahead(distance), 0.015, 0.03)


def test_reversing_into_a_wall_fails():
    assert Rig(at=(2.7, 0, math.pi)).do(model.MoveForward(-1)) == -9


@pytest.mark.parametrize("make", [Rig, Rig.towing])
@pytest.mark.parametrize("angle", [1.0, -4.0, 2 * math.tau])
def test_rotate_in_place_turns_the_whole_angle(make, angle):
    rig = make()
    yaws = np.unwrap(rig.trace(model.RotateInPlace(angle), lambda: rig.pose.yaw))
    assert yaws[-1] == pytest.approx(angle, abs=0.02)
    assert rig.pose.distance_to(Pose()) < 0.005


def test_move_by_velocity_runs_for_its_duration():
    rig = Rig()
    assert rig.do(model.MoveByVelocityWithMutedSensors(-0.1, 3)) is None
    assert rig.pose.x == pytest.approx(-0.3, abs=0.01)


@pytest.mark.parametrize(
    "command", [model.ReturnHome(), model.MoveToLocation("home"), model.MoveToPose(*DOCKED)]
)
def test_the_robot_backs_onto_the_charger(command):
    rig = Rig()
    speeds = rig.trace(command, lambda: (rig.pose.x, rig.speed))
    assert max(speed for x, speed in speeds if x < -2.45) <= 1e-3
    assert_near(rig.pose, DOCKED, 0.01, 0.03)
    assert (rig.robot.battery.charging, rig.collisions) == (True, 0)


def test_return_home_puts_the_shelf_away_first():
    rig = Rig()
    rig.do(model.MoveShelf("S01", "L01"))
    assert rig.do(model.ReturnHome()) is None
    assert_shelf_near(rig.engine.pose_of("S01"), (1.5, -1.3, 0))
    assert rig.robot.battery.charging


@pytest.mark.parametrize(
    ("at", "command"), [(DOCKED, model.ReturnHome()), ((0, 0, 0), model.DepartFromCharger())]
)
def test_what_is_so_already_moves_nothing(at, command):
    rig = Rig(at=at)
    assert rig.do(command) is None
    assert_near(rig.pose, at, 1e-4, 1e-4)


@pytest.mark.parametrize(
    "command", [model.DepartFromCharger(), model.MoveToLocation("L01"), model.RotateInPlace(3)]
)
def test_the_robot_leaves_the_charger_without_touching_it(command):
    rig = Rig(at=DOCKED)
    assert rig.do(command) is None
    assert (rig.robot.battery.charging, rig.collisions) == (False, 0)


def test_localize_turns_once_and_mends_the_belief():
    rig = Rig()
    rig.robot.localization.believe(Pose(1, 1, 1))
    yaws = np.unwrap(rig.trace(model.Localize(), lambda: rig.pose.yaw))
    assert yaws[-1] == pytest.approx(math.tau, abs=0.02)
    assert_near(rig.robot.localization.pose, rig.pose)


def test_auto_homing_waits_for_thirty_idle_seconds():
    rig = Rig()
    rig.run(40)
    assert rig.commands.running.value is None
    rig.apply(requests.SetAutoHoming(True))
    rig.run(20)
    rig.do(model.Speak("busy"))
    assert rig.run_until(lambda: rig.commands.running.value) == pytest.approx(30, abs=0.1)
    assert rig.finish() is None
    rig.run(40)
    assert rig.robot.battery.charging
    assert len(rig.results) == 2


def test_auto_homing_gives_way_to_any_command():
    rig = Rig("auto_homing.enabled=true", "auto_homing.idle_time=1")
    rig.run(3)
    assert rig.do(model.MoveToLocation("L01")) is None
    assert rig.results == [10001, None]


def test_localize_does_not_turn_with_a_wall_close_behind():
    rig = Rig(at=(2.8, 0, math.pi))
    assert (rig.do(model.Localize()), rig.collisions) == (None, 0)
