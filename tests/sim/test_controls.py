import pytest

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim import controls, requests
from kachaka_isaac_sim.sim.ground_truth import ground_truth
from tests.rig import Rig, assert_near, assert_shelf_near


def test_reset_puts_everything_back_but_the_time():
    rig = Rig("battery.initial_level=70", at=(1, 0.3, 0))
    fresh = ground_truth(rig.simulation, rig.firmware)
    rig.do(model.MoveForward(2, mute_sensors=True))
    rig.do(model.MoveShelf("S01", "L01", True), tts_on_success="done")
    rig.start(model.ReturnShelf("S01"))
    rig.run_until(lambda: rig.robot.coupling.towing and rig.speed > 0.3)
    for request in (
        requests.SetTorch("back", 9),
        requests.SetVolume(1),
        requests.SetAutoHoming(True),
        controls.SetFrontStop(False),
        requests.EmergencyStop(),
    ):
        rig.apply(request)
    assert rig.collisions == 1
    time = rig.time

    rig.apply(controls.Reset())
    assert ground_truth(rig.simulation, rig.firmware) == fresh | {"time": time}
    assert rig.robot.memory.shelf("S01").pose == (1.5, -1.3, 0)
    assert (rig.results, rig.robot.speaker.volume.value) == ([], 5)
    assert not rig.firmware.auto_homing.enabled.value
    rig.run(2)
    assert_near(rig.pose, (1, 0.3, 0), 1e-4, 1e-4)


def test_reset_drops_commands_without_a_result():
    rig, ended = Rig(), []
    rig.commands.finished.listen(ended.append)
    rig.start(model.MoveForward(2))
    rig.start(model.Speak("queued"))
    rig.run(1)
    rig.apply(controls.Reset())
    rig.run(2)
    assert (ended, rig.commands.running.value) == ([], None)


@pytest.mark.parametrize("clear_map", [False, True])
def test_odometry_sees_a_reset_as_an_exact_move_or_starts_again(clear_map):
    rig = Rig()
    rig.drive(0.3, 0.6, 20)
    origin = rig.pose.compose(rig.robot.odometry.wheel.value.pose.inverse())
    assert origin.distance_to(Pose()) > 1e-3
    rig.apply(controls.Reset(clear_map))
    rig.run(0.5)
    assert_near(
        rig.robot.odometry.wheel.value.pose, Pose() if clear_map else origin.inverse(), 1e-4, 1e-4
    )


def test_velocities_are_ignored_for_a_second_after_a_reset():
    rig = Rig()
    rig.apply(controls.Reset())
    rig.drive(0.3, 0, 1)
    assert abs(rig.pose.x) < 1e-4
    rig.drive(0.3, 0, 1)
    assert rig.pose.x > 0.2


def test_teleport_carries_the_shelf_and_the_robot_knows_where_it_is():
    rig = Rig.towing()
    rig.apply(controls.Teleport(Pose(-1, -0.5, -2)))
    assert rig.robot.localization.pose == pytest.approx((-1, -0.5, -2))
    rig.run(1)
    assert_near(rig.pose, (-1, -0.5, -2), 1e-3, 1e-3)
    assert_shelf_near(rig.engine.pose_of("S01"), (-1, -0.5, -2))


@pytest.mark.parametrize("pose", [(3, 0, 0), (0, 9, 0), (2.8, 0, 1.57), (float("nan"), 0, 0)])
def test_teleport_refuses_a_place_with_no_room(pose):
    rig = Rig.towing()
    with pytest.raises(RobotError):
        rig.apply(controls.Teleport(Pose(*pose)))
    assert rig.engine.pose_of("robot_1") == rig.engine.pose_of("S01") == (0, 0, 0)
