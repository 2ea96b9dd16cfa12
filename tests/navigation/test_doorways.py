import math

import numpy as np
import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from tests.rig import Rig, assert_near
from tests.sites import write_layout


def doorway(folder, width, slant):
    """In a wall through the origin that faces `slant`."""
    ends, sides = (
        [list(Pose(yaw=slant + math.pi / 2).ahead(way * reach)[:2]) for way in (1, -1)]
        for reach in (3 / math.cos(slant), width / 2)
    )
    more = f"  - {ends}\ndoors: [{{between: {sides}, type: doorway}}]\n"
    return write_layout(folder, more + "chargers: [{at: [-3.7, -2.6]}]")


@pytest.mark.parametrize("slant", [0.0, 0.45])
@pytest.mark.parametrize("degrees", [-75, -50, -25, 0, 35, 60, 75])
@pytest.mark.parametrize(("towing", "width"), [(True, 0.8), (False, 0.5)])
def test_it_gets_through_from_any_side(tmp_path, towing, width, degrees, slant):
    angle, frame = math.radians(degrees), Pose(yaw=slant)
    start = frame.compose(Pose(yaw=angle).ahead(-1.8))
    goal = frame.compose(Pose(yaw=-angle * (degrees % 2 or -1)).ahead(1.8))
    rig = (Rig.towing if towing else Rig)(world=doorway(tmp_path, width, slant), at=start)
    assert rig.do(model.MoveToPose(*goal)) is None
    assert_near(rig.pose, goal)
    assert rig.collisions == 0


def test_a_shelf_is_not_taken_through_a_gap_that_is_too_narrow(tmp_path):
    rig = Rig.towing(world=doorway(tmp_path, 0.5, 0.0), at=(-1.5, 0, 0))
    assert rig.do(model.MoveToPose(1.5, 0, 0)) == 19001
    assert rig.collisions == 0


def test_what_has_left_a_doorway_is_forgotten_though_no_echo_comes_from_beyond(tmp_path):
    more = """doors: [{between: [[4, -0.4], [4, 0.4]], type: doorway}]
boxes: [{size: [0.3, 0.3, 0.3], path: [[4.3, 0], [4.3, 2]], speed: 0.1, pause: 100}]
"""
    rig = Rig(world=write_layout(tmp_path, f"  - [[4, 3], [20, 3]]\n{more}"), at=(2, 0, 0))
    rig.start(model.MoveToPose(6, 0, 0))
    rig.run_until(lambda: rig.simulation.placements()["moving_box_1"].y > 0.5)
    assert not (np.abs(rig.firmware.navigator._obstacles.points[:, 1]) < 0.1).any()
    assert rig.finish() is None
