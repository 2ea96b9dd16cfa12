import math

import pytest

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.sim import controls, requests
from tests.rig import Rig

DROP = Rect.centred(1.0, 0.0, 0.4, 0.8)


def tilt(rig):
    x, y, _, _ = rig.robot.truth.orientation
    return 2 * math.hypot(x, y)


@pytest.mark.parametrize("phase", [0.0, 0.003, 0.006])
@pytest.mark.parametrize(("make", "speed"), [(Rig, 0.8), (Rig.towing, 0.5)])
def test_a_stop_at_a_drop_from_full_speed_stays_on_the_floor(make, speed, phase):
    rig = make(at=(-1 + phase, 0, 0), drops=[DROP])
    rig.start(model.MoveForward(3, speed=9))
    rig.run_until(lambda: rig.pose.x > 0.5)
    assert rig.speed == pytest.approx(speed, rel=0.02)
    assert rig.finish() == 10105
    rig.run(2)
    assert rig.errors == [21051, 21052]
    assert rig.pose.x + 0.15 < DROP.x_min  # the foremost caster, of the robot or of the shelf
    assert tilt(rig) < 0.005

    rig.apply(controls.PressPowerButton())
    stopped_at = rig.pose.x
    assert rig.do(model.MoveForward(-0.5)) is None
    assert rig.pose.x == pytest.approx(stopped_at - 0.5, abs=0.02)
    assert (rig.errors, rig.collisions) == ([], 0)


def test_a_step_pauses_everything_until_the_power_button():
    rig = Rig(drops=[DROP])
    rig.start(model.MoveToPose(2, 0, 0))
    rig.start(model.Speak("never"))
    rig.finish()
    assert rig.results == [10105, 10001]
    assert rig.robot.safety.cliff.value == (True, True, (True, True))
    rig.run(1)
    edge = rig.pose
    with pytest.raises(RobotError) as refused:
        rig.start(model.ReturnHome())
    assert refused.value.code == 21051

    rig.apply(controls.PressPowerButton())
    assert rig.errors == []
    rig.drive(0.3, 0, 2)
    assert rig.do(model.MoveForward(0.2)) == -9
    assert rig.pose.x == pytest.approx(edge.x, abs=1e-3)
    rig.drive(0, 0.2, 0.5)
    assert rig.pose.yaw > 0.05
    rig.drive(-0.3, 0, 1)
    assert rig.robot.safety.cliff.value == (True, False, (False, False))
    rig.drive(0.3, 0, 3)
    assert rig.errors == [21051, 21052]


def test_the_emergency_stop_halts_at_once_and_a_restart_resumes():
    rig = Rig()
    rig.drive(0.3, 0, 1)
    rig.apply(requests.EmergencyStop())
    x = rig.pose.x
    rig.run(1)
    assert rig.pose.x - x < 0.015
    assert rig.errors == [21051]
    rig.apply(requests.Restart())
    assert rig.errors == []


def bump(rig, back_off):
    rig.drive(-0.1, 0, back_off)
    rig.drive(0.1, 0, back_off + 0.7)


def test_one_object_counts_again_only_after_half_a_second_apart():
    rig = Rig("front_stop.enabled=false", at=(2.7, 0, 0))
    seen = []
    rig.robot.safety.collided.listen(seen.append)
    rig.drive(0.1, 0, 4)
    assert [(each.number, each.other) for each in seen] == [(1, "wall_east")]
    assert seen[0].pose.x == pytest.approx(2.763, abs=0.003)
    assert rig.errors == []
    bump(rig, back_off=0.15)
    assert rig.collisions == 1
    bump(rig, back_off=0.6)
    assert rig.collisions == 2


def test_a_towed_shelf_that_hits_something_counts():
    rig = Rig.towing(at=(-2.5, 1.0, 0))
    rig.drive(-0.1, 0, 4)
    assert rig.pose.x > -2.85  # the shelf touched; the hull did not
    assert rig.collisions == 1


def test_collision_stop_pauses_like_a_step():
    rig = Rig("collision.stop=true", at=(2.6, 0, 0))
    assert rig.do(model.MoveForward(1, mute_sensors=True)) == 10105
    assert rig.errors == [21051, -18]
    rig.apply(controls.PressPowerButton())
    assert rig.do(model.MoveForward(-0.3)) is None
