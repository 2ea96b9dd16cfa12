"""When faults happen and end."""

import grpc
import pytest
from kachaka_api import pb2

from kachaka_isaac_sim import InputError, Simulator
from tests.driver import Driver, after
from tests.released.frozen import RELEASED


@pytest.mark.parametrize(
    ("trigger", "time"),
    [({}, 1), ({"at": 3}, 3), ({"at": 0.5}, 1), ({"delay": 3}, 4), ({"at": 2, "delay": 0.5}, 2.5)],
)
def test_a_fault_strikes_at_its_time(simulate, trigger, time):
    sim = simulate()
    sim.step(1)
    sim.fault("low_battery", **trigger)
    sim.step(5)
    assert sim.times_of("fault low_battery") == [pytest.approx(time)]


def test_a_fault_on_an_event_strikes_once(simulate):
    sim = simulate()
    sim.fault("low_battery", on="command_finished", delay=1)
    sim.do("lock", 2), sim.do("lock", 2), sim.step(2)
    assert sim.times_of("fault low_battery") == [pytest.approx(3, abs=0.1)]


def test_one_that_cannot_happen_is_refused_now_and_reported_later(simulate):
    sim = simulate()
    with pytest.raises(InputError, match="on=docked"):
        sim.fault("shelf_dropped")
    sim.fault("shelf_dropped", at=1)
    sim.step(2)
    assert ["No shelf is docked" in line for line in sim.story() if "shelf_dropped" in line] == [
        True
    ]


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("low_batery", {}, "did you mean 'low_battery'"),
        ("gremlins", {}, "the faults are shelf_moved"),
        ("low_battery", {"levl": 3}, "unknown key 'levl'; it takes seconds, level"),
        ("low_battery", {"level": 120}, "level: should be less than or equal to 100"),
        ("pause", {"on": "tuesday"}, "'command_started'"),
        ("pause", {"on": "docked", "at": 1}, "give at or on, not both"),
        ("app_command", {"command": "dance"}, "'dance' is none of"),
    ],
)
def test_a_bad_fault_is_refused_with_the_remedy(simulate, name, settings, words):
    with pytest.raises(InputError, match=words):
        simulate().fault(name, **settings)


def delivery_after_a_reset(sim):
    sim.reset()
    assert sim.do("move_shelf", "S01", "L01") is None
    return sim.state() | {"time": 0}


@pytest.fixture(scope="module")
def usual_ending():
    with Simulator(realtime=0) as simulator:
        return delivery_after_a_reset(Driver(simulator))


@pytest.mark.parametrize("name", RELEASED["faults"])
@pytest.mark.slow
def test_after_a_reset_no_fault_leaves_a_trace(simulate, usual_ending, name):
    sim = simulate()
    if name == "shelf_dropped":
        assert sim.do("move_shelf", "S01", "S01_home") is None
    sim.fault(name)
    sim.fault("pause", delay=3)
    sim.step(1)
    assert delivery_after_a_reset(sim) == usual_ending


@pytest.mark.parametrize("delay", [1.0, 1.5, 2.0, 2.5, 3.0, 4.0])
@pytest.mark.parametrize("then", [("move_shelf", "S01", "L01"), ("return_home",)])
@pytest.mark.slow
def test_the_robot_recovers_from_a_shelf_dropped_in_a_turn(simulate, delay, then):
    sim = simulate()
    sim.fault("shelf_dropped", on="docked", delay=delay)
    assert sim.do("move_shelf", "S01", "L01") == 14606
    assert (sim.do(*then), sim.collisions) == (None, 0)


def test_a_fault_strikes_one_robot_of_a_fleet_and_is_cleared_for_it_alone(simulate):
    sim = simulate(robots=2)
    for robot in sim.robots:
        robot.fault("lidar_fault")
    sim.robots[1].clear_faults()
    assert [robot.errors for robot in sim.robots] == [[21004], []]


@pytest.mark.parametrize(
    ("name", "settings"), [("quiet_polls", {"timeout": 0.01}), ("latency", {"round_trip": 60})]
)
def test_a_reset_ends_the_faults_that_only_slow_or_cut_a_call(simulate, name, settings):
    sim = simulate()
    sim.fault(name, **settings)
    sim.reset()
    reply = sim.stub.GetError(pb2.GetRequest(), timeout=30)
    with pytest.raises(grpc.RpcError) as quiet:
        sim.stub.GetError(after(reply), timeout=0.2)
    assert quiet.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
