"""Fetching, carrying and leaving shelves."""

import math

import pytest
from kachaka_api import pb2

from tests.layouts import write_layout
from tests.poses import Pose, assert_near, assert_shelf_near

KITCHEN, HOME = (0.5, 1.2, 1.5708), (1.5, -1.3, 0)


def carried(sim):
    return sim.state()["docked_shelf"]


@pytest.mark.parametrize("undock", [False, True])
def test_move_shelf_stays_docked_unless_told(simulate, undock):
    sim = simulate()
    assert sim.do("move_shelf", "S01", "L01", undock) is None
    assert_shelf_near(sim.shelf_pose("S01"), KITCHEN)
    assert carried(sim) == ("" if undock else "S01")
    if undock:
        assert sim.pose.y > 1.2 + 0.165 + 0.15
        listed = sim.client.get_shelves()[0].pose
        assert_shelf_near((listed.x, listed.y, listed.theta), KITCHEN)


@pytest.mark.parametrize(
    "shelf", [(0.6, 0, 0), (1.2, 0.4, 0.5), (1, 0, math.pi), (1, 0, 1.5), (0, 0, 0)]
)
def test_dock_shelf_takes_the_one_ahead_from_either_end(simulate, shelf):
    sim = simulate(shelves=[Pose(-0.9, 0, 0), Pose(*shelf)])
    assert sim.do("dock_shelf") is None
    assert (carried(sim), sim.collisions) == ("S02", 0)
    assert_shelf_near(sim.shelf_pose("S02"), shelf)


def test_a_shelf_near_a_wall_is_entered_from_the_open_side_and_left_towards_it(simulate):
    home = (2.6, 0, 0)
    sim = simulate(shelves=[Pose(*home)])
    assert sim.do("move_shelf", "S01", "L01") is None
    assert sim.do("return_shelf") is None
    assert_shelf_near(sim.shelf_pose("S01"), home)
    assert (carried(sim), sim.collisions) == ("", 0)


def test_a_shelf_that_was_nudged_is_still_found(simulate):
    sim = simulate()
    sim.move("S01", 1.6, -1.15, 0.3)
    assert sim.do("move_shelf", "S01", "L01") is None
    assert sim.collisions == 0


def test_a_shelf_that_was_taken_away_is_reported(simulate):
    sim = simulate()
    sim.move("S01", -1.5, 1, 0)
    assert sim.do("move_shelf", "S01", "L01") == 11005
    assert sim.client.reset_shelf_pose("S01").success
    assert sim.do("move_shelf", "S01", "L01") is None


def test_the_carried_shelf_is_put_away_before_another_is_fetched(simulate):
    sim = simulate(shelves=[Pose(*HOME), Pose(-1, -0.8, 1)])
    assert sim.do("move_shelf", "S01", "L01") is None
    assert sim.do("move_shelf", "S02", "L01") is None
    assert_shelf_near(sim.shelf_pose("S01"), HOME)
    assert (carried(sim), sim.collisions) == ("S02", 0)


def test_undocking_fails_before_letting_go_when_the_way_is_blocked(simulate):
    sim = simulate(towing=True, spawn=(2.6, 0, 0))
    assert sim.do("undock_shelf") == -9
    assert carried(sim) == "S01"
    assert sim.client.get_history_list()[-1].command.undock_shelf_command.target_shelf_id == "S01"


def test_undocking_can_be_allowed_to_back_out(simulate):
    sim = simulate("docking.exit_either_way=true", towing=True, spawn=(2.6, 0, 0))
    assert sim.do("undock_shelf") is None
    assert sim.pose.x < 2.6 - 0.165 - 0.237
    assert sim.collisions == 0


@pytest.mark.parametrize(
    ("towing", "command", "code"),
    [
        (False, ("dock_shelf",), 11103),
        (False, ("undock_shelf",), 14606),
        (False, ("return_shelf",), 10254),
        (False, ("move_shelf", "S01", "home"), 11019),
        (False, ("move_shelf", "S01", "home", True), 14605),
        (True, ("dock_shelf",), 10255),
        (True, ("dock_any_shelf_with_registration", "L01"), 10255),
    ],
)
def test_what_makes_no_sense_fails_without_moving(simulate, towing, command, code):
    sim = simulate(towing=towing)
    assert sim.do(*command) == code
    assert_near(sim.pose, (0, 0, 0), 1e-3, 1e-3)


def test_cancelling_keeps_the_shelf(simulate):
    sim = simulate()
    sim.start("move_shelf", "S01", "L01")
    sim.until(lambda: carried(sim) and sim.speed > 0.45)
    sim.client.cancel_command()
    sim.step(1)
    assert sim.at_rest
    assert carried(sim) == "S01"


@pytest.mark.parametrize("depth", [0.45, 0.25, 0.05])
def test_a_docking_that_was_cancelled_halfway_can_be_taken_up_or_left(simulate, depth):
    for command in (("move_shelf", "S01", "L01"), ("return_home",)):
        sim = simulate(shelves=[Pose(0.7, 0, 0)])
        sim.start("dock_shelf")
        sim.until(lambda sim=sim: sim.pose.x > 0.7 - depth)
        assert sim.do(*command, cancel_all=True) is None
        assert sim.collisions == 0


def test_a_shelf_is_left_the_other_way_round_when_a_person_blocks_the_exit(simulate):
    sim = simulate(people=[Pose(2.09, -1.3, 2.1)])
    assert sim.do("move_shelf", "S01", "L01") is None
    assert sim.do("return_shelf") is None
    assert_shelf_near(sim.shelf_pose("S01"), HOME)
    assert sim.collisions == 0


def test_the_robot_does_not_leave_one_shelf_by_driving_under_the_next(simulate):
    sim = simulate(shelves=[Pose(*HOME), Pose(2.1, -1.3, 0)])
    assert sim.do("move_shelf", "S01", "L01") is None
    assert sim.do("return_shelf") is None
    assert sim.pose.x < 1.2


def test_a_teleport_while_driving_in_starts_the_fetch_again(simulate):
    sim = simulate(shelves=[Pose(0.7, 0, 0)])
    sim.start("move_shelf", "S01", "L01")
    sim.until(lambda: sim.pose.x > 0.2)
    sim.teleport(-1, 0, 0)
    assert (sim.finish(), sim.collisions) == (None, 0)


@pytest.mark.parametrize(
    ("profile", "mode", "code", "speed"),
    [
        ("spec", "normal", pb2.SHELF_SPEED_MODE_NORMAL, 0.5),
        ("spec", "low", pb2.SHELF_SPEED_MODE_LOW, 0.3),
        ("field", "low", pb2.SHELF_SPEED_MODE_LOW, 0.3),
    ],
)
def test_a_shelf_is_towed_as_fast_as_its_speed_mode_allows(
    simulate, tmp_path, profile, mode, code, speed
):
    shelf = f"shelves: [{{id: S01, at: [-2, 0], speed_mode: {mode}}}]\nrobots: [{{at: [-2, 0]}}]"
    sim = simulate(world=write_layout(tmp_path, shelf), towing=True, profile=profile)
    assert sim.client.get_shelves()[0].speed_mode == code
    towing = sim.trace(("move_to_pose", 0, 0, 0), lambda: sim.speed, every=0.3)
    assert max(towing) == pytest.approx(speed, abs=0.01)
    assert sim.do("undock_shelf") is None
    assert max(sim.trace(("move_to_pose", 3, 0, 0), lambda: sim.speed, every=0.3)) > 0.6


def test_an_exported_map_keeps_a_shelf_slow(simulate, tmp_path):
    shelf = "shelves: [{id: S01, at: [-2, 0], speed_mode: low}]\nrobots: [{at: [-2, 0]}]"
    sim = simulate(world=write_layout(tmp_path, shelf), towing=True)
    assert sim.client.export_map("site", tmp_path / "site.kmap").success
    copy, here = sim.client.import_map(tmp_path / "site.kmap")[1], {"x": -2, "y": 0, "theta": 0}
    assert sim.client.switch_map(
        copy, pose=here, inherit_docking_state_and_docked_shelf=True
    ).success
    towing = sim.trace(("move_to_pose", 0, 0, 0), lambda: sim.speed, every=0.3)
    assert max(towing) == pytest.approx(0.3, abs=0.01)
