import numpy as np

from kachaka_isaac_sim.firmware.commands import model
from tests.layouts import write_layout
from tests.rig import Rig


def test_what_has_left_a_doorway_is_forgotten_though_no_echo_comes_from_beyond(tmp_path):
    more = """doors: [{between: [[4, -0.4], [4, 0.4]], type: doorway}]
boxes: [{size: [0.3, 0.3, 0.3], path: [[4.3, 0], [4.3, 2]], speed: 0.1, pause: 100}]
"""
    rig = Rig(world=write_layout(tmp_path, f"  - [[4, 3], [20, 3]]\n{more}"), at=(2, 0, 0))
    rig.start(model.MoveToPose(6, 0, 0))
    rig.run_until(lambda: rig.simulation.placements()["moving_box_1"].y > 0.5)
    assert not (np.abs(rig.robot.firmware.navigator._obstacles.points[:, 1]) < 0.1).any()
    assert rig.finish() is None
