"""When faults strike and end, and edits of a running world."""

import pytest

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.sim import controls, edits
from kachaka_isaac_sim.sim.faults.catalogue import FAULTS, ClearFaults, InjectFault
from kachaka_isaac_sim.sim.ground_truth import ground_truth
from tests.rig import ENGINES, Rig, assert_near, assert_shelf_near


def struck_in(rig):
    struck = []
    rig.simulation.faults.struck.listen(struck.append)
    return struck


@pytest.mark.parametrize(
    ("trigger", "time"),
    [({}, 1), ({"at": 3}, 3), ({"at": 0.5}, 1), ({"delay": 3}, 4), ({"at": 2, "delay": 0.5}, 2.5)],
)
def test_a_fault_strikes_at_its_time(trigger, time):
    rig = Rig()
    struck = struck_in(rig)
    rig.run(1)
    rig.apply(InjectFault("low_battery", trigger))
    rig.run(5)
    assert [each.time for each in struck] == [pytest.approx(time)]


def test_a_fault_on_an_event_strikes_once():
    rig = Rig()
    struck = struck_in(rig)
    rig.apply(InjectFault("low_battery", {"on": "command_finished", "delay": 1}))
    rig.do(model.Lock(2)), rig.do(model.Lock(2)), rig.run(2)
    assert [each.time for each in struck] == [pytest.approx(3, abs=0.1)]


def test_one_that_cannot_happen_is_refused_now_and_reported_later():
    rig = Rig()
    struck = struck_in(rig)
    with pytest.raises(RobotError, match="on=docked"):
        rig.apply(InjectFault("shelf_dropped", {}))
    rig.apply(InjectFault("shelf_dropped", {"at": 1}))
    rig.run(2)
    assert ["No shelf is docked" in each.problem for each in struck] == [True]


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("low_batery", {}, "did you mean 'low_battery'"),
        ("gremlins", {}, "the faults are shelf_moved"),
        ("low_battery", {"levl": 3}, "unknown key 'levl'; it takes level"),
        ("low_battery", {"level": 120}, "level: should be less than or equal to 100"),
        ("pause", {"on": "tuesday"}, "'command_started'"),
        ("pause", {"on": "docked", "at": 1}, "give at or on, not both"),
        ("app_command", {"command": "dance"}, "'dance' is none of"),
    ],
)
def test_a_bad_fault_is_refused_with_the_remedy(name, settings, words):
    with pytest.raises(InputError, match=words):
        Rig().apply(InjectFault(name, settings))


@pytest.mark.parametrize("name", FAULTS)
def test_after_a_reset_no_fault_leaves_a_trace(name):
    def delivery(rig):
        rig.apply(controls.Reset())
        assert rig.do(model.MoveShelf("S01", "L01")) is None
        return ground_truth(rig.simulation, rig.firmware) | {"time": 0}, rig.firmware.network.value

    rig = Rig.towing(at=(1.5, -1.3, 0)) if name == "shelf_dropped" else Rig()
    usual = delivery(rig)
    if name != "shelf_dropped":
        rig.apply(controls.Reset())
    rig.apply(InjectFault(name, {}))
    rig.apply(InjectFault("pause", {"delay": 3}))
    rig.run(1)
    assert delivery(rig) == usual


@pytest.mark.parametrize("delay", [1.0, 1.5, 2.0, 2.5, 3.0, 4.0])
@pytest.mark.parametrize("then", [model.MoveShelf("S01", "L01"), model.ReturnHome()])
def test_the_robot_recovers_from_a_shelf_dropped_in_a_turn(delay, then):
    rig = Rig()
    rig.apply(InjectFault("shelf_dropped", {"on": "docked", "delay": delay}))
    assert rig.do(model.MoveShelf("S01", "L01")) == 14606
    assert (rig.do(then), rig.collisions) == (None, 0)


def test_a_fault_strikes_one_robot_of_a_fleet_and_is_cleared_for_it_alone():
    rig = Rig(robots=2)
    for robot in (0, 1):
        rig.apply(InjectFault("lidar_fault", {}), robot)
    rig.apply(ClearFaults(), 1)
    assert [each.robot.safety.errors.value for each in rig.simulation.robots] == [(21004,), ()]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_robot_that_tows_drives_on_through_an_edit_and_around_the_new_box(engine):
    rig = Rig.towing(engine=engine, at=(-1.8, 0, 0))
    rig.start(model.MoveToPose(2, 0, 0))
    rig.run(1.5)
    pose, speed = rig.pose, rig.speed
    rig.apply(edits.PlaceBox("crate", (0.6, 0, 0), (0.3, 0.3, 0.3)))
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
        rig.apply(InjectFault("wheel_slip", {"grip": grip}))
        rig.drive(0.3, 0, 1)
        distances.append(rig.pose.x)
        rig.engine.close()
    assert distances[1] < distances[0] - 0.04
