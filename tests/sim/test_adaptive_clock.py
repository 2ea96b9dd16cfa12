import pytest

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from tests.layouts import write_layout
from tests.poses import assert_near, assert_shelf_near
from tests.process import assert_refused, run
from tests.rig import Rig


def leaps_in(rig, action):
    before = rig.simulation.adaptive_clock.leaps
    action()
    return rig.simulation.adaptive_clock.leaps - before


def test_a_delivery_ends_as_on_the_normal_clock_and_is_mostly_leaps():
    rigs = [Rig(world="warehouse", adaptive=adaptive) for adaptive in (False, True)]
    for rig in rigs:
        assert rig.do(model.MoveShelf("S01", "L03", undock_on_destination=True)) is None
        assert rig.collisions == 0
    normal, adaptive = rigs
    assert_shelf_near(adaptive.engine.pose_of("S01"), normal.engine.pose_of("S01"))
    assert adaptive.time == pytest.approx(normal.time, abs=1)
    assert adaptive.simulation.adaptive_clock.leaps > 0.6 * adaptive.simulation.clock.tick
    assert adaptive.simulation.adaptive_clock.rollbacks == 0


def test_docking_takes_only_fine_steps():
    rig = Rig(adaptive=True, at=(-0.65, 0, 0), shelves=[Pose()])
    assert leaps_in(rig, lambda: rig.do(model.DockShelf())) == 0
    assert rig.state()["docked_shelf"]
    assert leaps_in(rig, lambda: rig.run(0.9)) == 0
    assert leaps_in(rig, lambda: rig.drive(0.1, 0, 1)) > 0


@pytest.mark.parametrize("options", [{"at": (2.7, 0, 0.3)}, {"drops": [Rect(0.35, -1, 1, 1)]}])
def test_near_contact_both_clocks_agree_bit_for_bit(options):
    states = []
    for adaptive in (False, True):
        rig = Rig("front_stop.enabled=false", adaptive=adaptive, **options)
        rig.run(2)
        rig.drive(0.3, 0, 2)
        assert rig.collisions or rig.errors
        states.append((rig.engine.data.qpos.tobytes(), rig.collisions, rig.errors))
    assert states[0] == states[1]


@pytest.mark.parametrize("drops", [[], [Rect(2, -1, 2.5, 1)]])
def test_a_leap_that_meets_something_is_taken_back(drops):
    rigs = [Rig("front_stop.enabled=false", adaptive=True, drops=drops) for _ in range(2)]
    reckless, careful = rigs
    clock = reckless.simulation.adaptive_clock
    for rig in rigs:
        rig.simulation.adaptive_clock._clear_until = 10**9  # as if it had judged wrongly
        rig.simulation.adaptive_clock._fine_until = 0
    while not clock.rollbacks:
        reckless.drive(0.3, 0, 1 / 30)
        if clock.rollbacks:
            # So that it takes this period finely in the first place.
            careful.simulation.edited.emit(None)
        careful.drive(0.3, 0, 1 / 30)
    assert clock.leaps > 100
    assert reckless.engine.data.qpos.tobytes() == careful.engine.data.qpos.tobytes()
    reckless.drive(0.3, 0, 1)
    assert (reckless.collisions, reckless.errors) == ((0, [21051, 21052]) if drops else (1, []))


def test_it_never_leaps_with_a_mover_close_by(tmp_path):
    layout = write_layout(tmp_path, "people: [{id: Ann, path: [[3.5, 0], [-3, 0]], speed: 2}]")
    rig, distances = Rig(world=layout, adaptive=True, at=(-2, 0, 0)), {0: [], 1: []}
    for _ in range(300):
        leapt = leaps_in(rig, rig.simulation.advance)
        distances[leapt].append(rig.pose.distance_to(Pose(*rig.state()["movers"]["Ann"])))
    assert min(distances[0]) < 1.1 < min(distances[1])


def test_a_teleport_and_a_reset_end_a_run_of_leaps():
    rig = Rig(adaptive=True, world="warehouse", at=(15, 5.5, 0))
    rig.run(1.1)
    rig.control("teleport", 15, 8, 0)
    assert leaps_in(rig, lambda: rig.run(0.5)) == 0
    rig.run(2)
    rig.control("reset")
    assert leaps_in(rig, lambda: rig.run(0.5)) == 0
    rig.drive(0.3, 0, 3)
    assert_near(rig.pose, (15.7, 5.5, 0), 0.1)


@pytest.mark.physx
def test_an_engine_that_cannot_roll_back_refuses():
    assert_refused(run("serve", "--engine", "physx", "--adaptive-clock"), "can roll back")
