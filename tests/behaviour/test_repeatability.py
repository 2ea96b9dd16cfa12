"""A seed decides the whole run."""


def delivery(sim):
    def everything():
        return sim.pose, sim.shelf_pose("S01"), list(sim.client.get_ros_laser_scan().ranges)

    return sim.trace(("move_shelf", "S01", "L01", True), everything, every=0.1)  # each scan


def test_one_seed_gives_one_trajectory_bit_for_bit(simulate):
    assert delivery(simulate(seed=7)) == delivery(simulate(seed=7))


def test_another_seed_gives_another(simulate):
    one, other = simulate(seed=7), simulate(seed=8)
    assert [sim.do("move_shelf", "S01", "L01", True) for sim in (one, other)] == [None, None]
    assert one.pose != other.pose


def test_runs_after_a_reset_repeat(simulate):
    sim, runs = simulate(seed=7), []
    for _ in range(2):
        sim.step(0.7)
        sim.reset()
        runs.append(delivery(sim))
    assert runs[0] == runs[1]
