"""Edits of a running world on every engine; `Simulator` cannot start Isaac Sim."""

import pytest

from kachaka_isaac_sim.firmware.commands import model
from tests.engines import ENGINES
from tests.poses import assert_near, assert_shelf_near
from tests.rig import Rig


@pytest.mark.parametrize("engine", ENGINES)
def test_a_robot_that_tows_drives_on_through_an_edit_and_around_the_new_box(engine):
    rig = Rig.towing(engine=engine, at=(-1.8, 0, 0))
    rig.start(model.MoveToPose(2, 0, 0))
    rig.run(1.5)
    pose, speed = rig.pose, rig.speed
    rig.control("place_box", "crate", 0.6, 0, size=(0.3, 0.3, 0.3))
    rig.run(1 / 30)
    assert_near(rig.pose, pose)
    assert rig.speed == pytest.approx(speed, abs=0.05)
    rig.run_until(lambda: rig.pose.x > 0.6)
    assert abs(rig.pose.y) > 0.4
    assert (rig.finish(), rig.collisions) == (None, 0)
    assert_shelf_near(rig.engine.pose_of("S01"), (2, 0, 0))
    rig.engine.close()


@pytest.mark.parametrize("engine", ENGINES)
def test_wheels_slip_on_every_engine(engine):
    distances = []
    for grip in (1, 0.05):
        rig = Rig(engine=engine)
        rig.control("fault", "wheel_slip", grip=grip)
        rig.drive(0.3, 0, 1)
        distances.append(rig.pose.x)
        rig.engine.close()
    assert distances[1] < distances[0] - 0.04
