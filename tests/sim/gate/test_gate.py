"""What `Simulator` cannot reach: Isaac Sim, the velocities of ROS, and the cost of a check."""

import math

import pytest

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.sim.gate.gate import Gate
from tests.engines import ENGINES
from tests.rig import Rig, block

REFUSED = -16


@pytest.mark.parametrize("engine", ENGINES)
def test_it_works_on_every_engine(engine):
    rig = Rig(engine=engine, gate=True)
    assert [
        rig.do(command) for command in (model.MoveForward(-3), model.MoveShelf("S01", "L01"))
    ] == [REFUSED, None]
    rig.engine.close()


@pytest.mark.parametrize(
    ("kind", "speed"), [("teleoperate", -0.3), ("set_autonomous_velocity", -0.8)]
)
def test_a_stream_of_velocities_ends_short_of_a_wall_and_may_leave_it(kind, speed):
    rig, codes = Rig(at=(1, 0, math.pi), gate=True), set()
    reports = []
    rig.simulation.system(Gate).refused.listen(reports.append)
    for _ in range(100):
        try:
            rig.control(kind, speed, 0.0)
        except RobotError as error:
            codes.add(error.code)
        rig.run(0.1)
    assert (codes, rig.collisions) == ({REFUSED}, 0)
    assert 0.01 < 3 - 0.15 - rig.pose.x < 0.08
    assert 1 <= len(reports) < 12
    rig.control(kind, 0.0, 0.0)
    rig.control(kind, 0.3, 0.0)
    assert rig.state()["refusal"] is None


def test_a_second_check_among_4000_pieces_rebuilds_nothing():
    specks = [
        Rect.centred(x / 40, side * y / 40, 0.01, 0.01)
        for x in range(-50, 50)
        for y in range(10, 30)
        for side in (1, -1)
    ]
    parts = tuple(block(speck).parts[0] for speck in specks)
    rig = Rig(unmapped=[Body("specks", Kind.WALL, Pose(), parts)], shelves=[])
    assert rig.control("check", "move_forward", 1.2) is None
    fixed = rig.simulation.system(Gate).judge.solids.fixed
    assert (len(fixed.pieces) > 4000, fixed.exact_tests) == (True, 0)
    rig.run(0.5)
    assert rig.control("check", "move_forward", 3)["obstacle"] == "wall_east"
    assert rig.simulation.system(Gate).judge.solids.fixed is fixed
    assert 0 < fixed.exact_tests <= 6
