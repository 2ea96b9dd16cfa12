from kachaka_isaac_sim.frontends.grpc.stamps import EpochStamps


def test_stamps_follow_simulated_time_and_never_fall_behind_the_wall():
    now = {"simulated": 0.0, "wall": 1000}
    stamps = EpochStamps(lambda: now["simulated"], lambda: now["wall"] * 10**9)

    def stamp(simulated, wall):
        now.update(simulated=simulated, wall=wall)
        return stamps.nanoseconds(simulated) / 1e9

    assert stamp(50, wall=1001) == 1050
    assert stamp(51, wall=1100) == 1100
    assert stamp(61, wall=1101) == 1110
    assert [stamps.nanoseconds(past) / 1e9 for past in (50, 51)] == [1050, 1100]
