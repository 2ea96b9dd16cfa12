"""Levels and lifts, through the official client and `call_lift`."""

import json
import math

import pytest
from kachaka_api import pb2

from kachaka_isaac_sim import KachakaSimError
from tests.buildings import CAR, LOBBY, bring, lift_of, ride, switch, write_building
from tests.poses import Pose, assert_near, assert_shelf_near
from tests.process import ROOT, run
from tests.sim.test_replay import replayed

NO_HOMING = "auto_homing.enabled=false"
SHELF = {"shelves": [{"id": "S01", "at": LOBBY, "payload": 20}]}
WARD = {"locations": [{"id": "ward", "at": [3, 1.5, 0]}]}


@pytest.mark.parametrize("engine", ["mujoco", pytest.param("physx", marks=pytest.mark.physx)])
def test_a_loaded_shelf_goes_to_another_level_and_the_other_robot_stays(simulate, tmp_path, engine):
    robots = {"robots": [{"at": LOBBY}, {"at": [1.5, 4, 0]}], "parcels": [{"id": "P", "on": "S01"}]}
    world = write_building(tmp_path, SHELF | robots, WARD)
    sim = simulate(NO_HOMING, world=world, engine=engine, towing=True)
    other, height = sim.robots[1], sim.state()["parcels"]["P"][2]
    before = other.client.get_png_map(), other.client.get_locations()
    assert [(each.id, each.name) for each in sim.client.get_map_list()] == [
        ("1F",) * 2,
        ("2F",) * 2,
    ]

    ride(sim, "1F", "2F")
    assert (sim.state()["level"], sim.client.get_current_map_id()) == ("2F", "1F")
    switch(sim, "2F", CAR)
    assert sim.client.get_moving_shelf_id() == "S01"
    assert sim.do("move_shelf", "S01", "ward", undock_on_destination=True) is None

    assert_shelf_near(sim.shelf_pose("S01"), (3, 1.5, 0))
    assert sim.state()["parcels"]["P"] == pytest.approx((3, 1.5, height + 3), abs=0.04)
    assert (sim.collisions, sim.errors) == (0, [])
    assert (other.state()["level"], other.client.get_current_map_id()) == ("1F", "1F")
    assert (other.client.get_png_map(), other.client.get_locations()) == before
    assert_near(other.pose, (1.5, 4, 0), 0.002)
    sim.expect(happens=[{"delivered": "S01", "to": "ward"}], shelves={"S01": "ward"})
    sim.save_log(tmp_path / "run.jsonl")
    assert replayed(tmp_path / "run.jsonl").differences == []


def test_a_turned_lift_passes_a_level_that_it_does_not_serve(simulate, tmp_path):
    car = Pose(5.5, 2.5, 2.5)
    lift = {"at": car, "levels": ["1F", "3F"]}
    world = write_building(tmp_path, lift=lift, more=[{"id": "3F", "elevation": 5.5}])
    sim = simulate(NO_HOMING, world=world)
    ride(sim, "1F", "3F", car)
    switch(sim, "3F")
    assert sim.do("move_to_pose", *car.ahead(1.6)) is None
    assert (sim.state()["level"], sim.collisions, sim.errors) == ("3F", 0, [])
    with pytest.raises(KachakaSimError, match="the levels of lift A are: 1F, 3F"):
        sim.call_lift("A", "2F")


@pytest.mark.parametrize("thing", ["robot", "parcel", "box"])
def test_the_door_shuts_on_nothing(simulate, tmp_path, thing):
    sim = simulate(NO_HOMING, world=write_building(tmp_path))
    bring(sim, "1F")
    put, take = {
        "robot": (lambda: sim.teleport(5.1, 2.5), lambda: sim.teleport(*LOBBY)),
        "parcel": (lambda: sim.add_parcel("it", at=(5.25, 2.7)), lambda: sim.remove("it")),
        "box": (lambda: sim.place_box("it", 5.2, 2.4), lambda: sim.remove("it")),
    }[thing]
    sim.call_lift("A", "2F")
    sim.step(0.1)
    put()
    sim.step(5)
    assert (lift_of(sim)["level"], lift_of(sim)["door"], sim.collisions) == ("1F", 1, 0)
    take()
    sim.step(9)
    assert (lift_of(sim)["level"], lift_of(sim)["door"]) == ("2F", 1)


def test_a_shut_lift_cannot_be_entered(simulate, tmp_path):
    sim = simulate(NO_HOMING, world=write_building(tmp_path, lift={"levels": ["2F", "1F"]}))
    assert (sim.do("move_to_pose", *CAR), sim.collisions) == (19001, 0)
    with pytest.raises(KachakaSimError, match="in the shaft of lift A, whose car is not there"):
        sim.teleport(*CAR)


def test_a_switch_takes_a_while_and_a_move_waits_for_it(simulate, tmp_path):
    sim = simulate(NO_HOMING, world=write_building(tmp_path))

    def is_ready():
        return sim.stub.IsReady(pb2.EmptyRequest()).ready

    assert is_ready()
    switch(sim, "2F")
    sim.start("move_forward", -0.3)
    sim.step(0.9)
    assert (is_ready(), sim.at_rest, sim.state()["level"]) == (False, True, "1F")
    assert (sim.finish(), is_ready()) == (None, True)


@pytest.mark.parametrize(("error", "stays"), [(0.15, 0), (1.0, 1.0)])
def test_only_a_small_error_of_the_first_pose_is_matched_away(simulate, tmp_path, error, stays):
    sim = simulate(NO_HOMING, world=write_building(tmp_path))
    switch(sim, "2F", (LOBBY[0] - error, *LOBBY[1:]))
    assert sim.believed_pose.distance_to(sim.pose) == pytest.approx(stays, abs=0.02)


def test_without_inheriting_it_lets_go_of_the_shelf(simulate, tmp_path):
    sim = simulate(NO_HOMING, world=write_building(tmp_path, SHELF), towing=True)
    switch(sim, "2F", inherit=False)
    assert (sim.state()["docked_shelf"], list(sim.client.get_shelves())) == ("", [])


@pytest.mark.parametrize(("upper", "result"), [({}, 10251), ({"home": [3, 3.5]}, None)])
def test_a_shelf_is_returned_only_where_the_level_gives_it_a_home(
    simulate, tmp_path, upper, result
):
    shelves = {"shelves": [{"id": "S01"} | upper] * bool(upper)}
    sim = simulate(NO_HOMING, world=write_building(tmp_path, SHELF, shelves), towing=True)
    sim.teleport(*LOBBY, level="2F")
    assert (sim.client.get_current_map_id(), sim.do("return_shelf", "S01")) == ("2F", result)
    assert math.dist(sim.shelf_pose("S01")[:2], upper.get("home", LOBBY[:2])) < 0.03


def test_the_place_of_a_shelf_that_has_left_the_level_is_free(simulate, tmp_path):
    robots = {"robots": [{"at": LOBBY}, {"at": [2.5, 2.5, 0]}]}
    sim = simulate(NO_HOMING, world=write_building(tmp_path, SHELF | robots), towing=True)
    sim.teleport(*LOBBY, level="2F")
    assert sim.do("undock_shelf") is None
    sim.robots[1].start("move_to_pose", *LOBBY)
    sim.until(lambda: not sim.robots[1].is_busy, every=0.5)
    assert sim.robots[1].results == [None]


def test_a_robot_that_forgets_to_switch_delivers_to_no_place(simulate, tmp_path):
    lower = {"locations": [{"id": "desk", "at": [4, 1.5]}]}
    sim = simulate(NO_HOMING, world=write_building(tmp_path, lower))
    ride(sim, "1F", "2F")
    assert sim.do("move_to_location", "desk") is None
    with pytest.raises(AssertionError, match=r"on 2F.* never arrived at desk"):
        sim.expect(happens=[{"arrived": "desk"}])
    with pytest.raises(AssertionError, match="ended on the level 2F, where there is no desk"):
        sim.expect(robots={1: "desk"})


def test_auto_homing_takes_a_waiting_robot_out_of_the_car(simulate, tmp_path):
    sim = simulate("auto_homing.idle_time=3", world=write_building(tmp_path))
    sim.client.set_auto_homing_enabled(True)
    sim.call_lift("A", "1F")
    assert sim.do("move_to_pose", *CAR) is None
    sim.step(8)
    assert sim.pose.x < 5


def test_the_faults_of_a_lift(simulate, tmp_path):
    lift = {"levels": ["1F", "2F", "3F"]}
    sim = simulate(NO_HOMING, world=write_building(tmp_path, lift=lift, more=[{"id": "3F"}]))

    def after(seconds):
        sim.step(seconds)
        return lift_of(sim)["level"], lift_of(sim)["door"]

    sim.fault("lift_out_of_service", seconds=10)
    sim.call_lift("A", "2F")
    assert (after(9), lift_of(sim)["in_service"]) == (("1F", 0), False)
    assert after(9) == ("2F", 1)
    sim.fault("lift_wrong_level")
    sim.call_lift("A", "1F")
    assert (after(11), sim.state()["faults"]) == (("3F", 1), [])
    sim.fault("lift_door_shuts_early", lift="A")
    sim.call_lift("A", "3F")
    assert after(3.5) == ("3F", 0)
    sim.reset()
    assert after(0) == ("1F", 0)


def test_doors_and_walkers_heed_only_their_own_level(simulate, tmp_path):
    upper = {
        "doors": [{"id": "above", "between": [[4, 0], [5, 0]]}],
        "people": [{"id": "nurse", "path": [[3, 2.5], [4.5, 2.5]]}],
    }
    sim = simulate(NO_HOMING, world=write_building(tmp_path, upper=upper))
    sim.until(lambda: sim.state()["movers"]["nurse"][0] > 4.4, limit=3, every=0.1)
    sim.teleport(4.5, 0.6)
    sim.step(1)
    assert sim.state()["doors"] == {"above": 0}


def test_the_gate_sees_the_level_that_the_robot_is_on(simulate, tmp_path):
    sim = simulate(NO_HOMING, world=write_building(tmp_path))
    sim.place_box("crate", 3.2, 2.5, level="2F")
    assert sim.check("move_forward", -1) is None
    sim.teleport(*LOBBY, level="2F")
    assert sim.check("move_forward", -1)["obstacle"] == "crate"


@pytest.mark.slow
def test_the_example_rides_up_and_down_in_spite_of_a_faulty_lift(tmp_path):
    file = ROOT / "examples" / "scenarios" / "lift.yaml"
    done = run("explore", file, "--runs", "3", "--output", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    runs = json.loads((tmp_path / "explored.json").read_text())["runs"]
    assert len({fault for each in runs for fault in each["happened"]}) == 3
