import pytest

from kachaka_isaac_sim.firmware.commands import model
from tests.rig import Rig

NOSE_AT_WALL = 3 - 0.237


def test_move_forward_fails_after_being_held_for_a_second():
    rig = Rig()
    rig.start(model.MoveForward(5, speed=0.8))
    rig.run_until(lambda: rig.base.drive.forward_limit == 0)
    held_since = rig.time
    assert rig.finish() == -9
    assert rig.time - held_since == pytest.approx(1.0, abs=0.1)
    assert NOSE_AT_WALL - rig.pose.x == pytest.approx(0.03, abs=0.008)
