from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.sim import controls
from tests.rig import Rig


def delivery(rig):
    def everything():
        robot = rig.robot
        return robot.truth.pose, rig.engine.pose_of("S01"), robot.lidar.scan.value.ranges.tobytes()

    return rig.trace(model.MoveShelf("S01", "L01", True), everything)


def test_one_seed_gives_one_trajectory_bit_for_bit():
    assert delivery(Rig(seed=7)) == delivery(Rig(seed=7))


def test_another_seed_gives_another():
    assert delivery(Rig(seed=7))[-1][0] != delivery(Rig(seed=8))[-1][0]


def test_runs_after_a_reset_repeat():
    rig, runs = Rig(seed=7), []
    for _ in range(2):
        rig.run(0.7)
        rig.apply(controls.Reset())
        runs.append(delivery(rig))
    assert runs[0] == runs[1]
