"""Moves that would hit something are refused."""

import pytest

from tests.driver import ON_CHARGER, PERIOD, failure
from tests.layouts import block, write_layout
from tests.poses import assert_near

REFUSED = -16
MAIN_JOB = [
    ("move_shelf", "S01", "L01"),
    ("undock_shelf",),
    ("return_shelf", "S01"),
    ("return_home",),
    ("rotate_in_place", 2.0),
    ("localize",),
]


def low_box(x, y):
    return block(x - 0.05, y - 0.05, x + 0.05, y + 0.05, height=0.06, id="thing")


def table(x, y, height=0.72, width=1.4):
    return {"id": "thing", "type": "table", "at": [x, y], "size": [0.6, width, height]}


CASES = {
    "forward": (False, (0, 0, 0), low_box(1, 0), ("move_forward", 1.5), "the hull"),
    "reverse": (False, (0, 0, 0), low_box(-1, 0), ("move_forward", -1.5), "the hull"),
    "muted": (
        False,
        (0, 0, 0),
        low_box(1, 0),
        ("move_by_velocity_with_muted_sensors", 0.5, 2),
        "the hull",
    ),
    "swing": (True, (0, 0, 0), table(-0.55, 0), ("rotate_in_place", 1.5), "rear left leg of S01"),
    "table top": (True, (0, 0, 0), table(1, 0), ("move_forward", 2), "of S01"),
    "leaving a shelf": (True, (0, 0, 0), low_box(0.5, 0), ("undock_shelf",), "the hull"),
    "departure": (False, ON_CHARGER, low_box(-2.4, 0), ("depart_from_charger",), "the hull"),
    "turn off the charger": (
        False,
        ON_CHARGER,
        low_box(-2.53, 0.25),
        ("rotate_in_place", 1.5),
        "the hull",
    ),
    "route": (False, (-1, 0, 0), low_box(1.5, 0), ("move_to_pose", 2.3, 0, 0), "the hull"),
    "route off the charger": (
        False,
        ON_CHARGER,
        low_box(1.5, 0),
        ("move_to_pose", 2.3, 0, 0),
        "the hull",
    ),
    "way home": (False, (0, 0, 0), low_box(-2.75, 0), ("return_home",), "the hull"),
    "way in": (False, (0.8, -1.3, 0), low_box(1.68, -1.3), ("dock_shelf",), "the hull"),
    "way in, from afar": (
        False,
        (0, 0, 0),
        low_box(1.68, -1.3),
        ("move_shelf", "S01", "L01"),
        "the hull",
    ),
    "any shelf": (
        False,
        (0, -1.3, 0),
        low_box(0.5, -1.3),
        ("dock_any_shelf_with_registration", "S01_home"),
        "the hull",
    ),
    "look around": (False, (0, 0, 0), low_box(0, 0.25), ("localize",), "the hull"),
    "towing route": (False, (0, -1, 0), table(0.5, 1.2), ("move_shelf", "S01", "L01"), "of S01"),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_a_refusal_changes_nothing_and_the_command_runs_once_the_way_is_clear(simulate, case):
    towing, at, thing, command, part = CASES[case]
    if "type" in thing:
        sim = simulate(towing=towing, spawn=at, unmapped=[thing], sweep_gate=True)
    else:  # a layout may not have a box before its charger
        sim = simulate(towing=towing, spawn=at, sweep_gate=True)
        sim.place_box("thing", *thing["at"], size=thing["size"])
    sim.step(0.5)
    before = sim.state()
    sim.start(*command)
    while sim.is_busy:
        sim.step(PERIOD)
        assert sim.state()["velocity"] == pytest.approx([0, 0], abs=1e-4)
    state = sim.state()
    assert (sim.results[-1], bool(state["docked_shelf"])) == (REFUSED, towing)
    assert_near(state["pose"], before["pose"], 1e-4, 1e-4)
    assert_near(state["shelves"]["S01"], before["shelves"]["S01"], 1e-4, 1e-4)
    report = state["refusal"]
    assert report["command"].split("(")[0] == command[0].title().replace("_", "")
    assert (report["obstacle"], part in report["part"]) == ("thing", True)
    assert f"failed with {REFUSED}" in sim.story()[-1]
    assert report["text"] in sim.story()[-1]

    sim.remove("thing")
    assert (sim.do(*command), sim.collisions, len(sim.times_of("] refused "))) == (None, 0, 1)
    assert sim.state()["refusal"] is None


@pytest.mark.parametrize("case", ["forward", "reverse", "muted", "swing", "table top"])
def test_the_report_gives_the_instant_and_the_pose_that_the_physics_finds(simulate, case):
    towing, at, thing, command, _ = CASES[case]
    sim = simulate(towing=towing, spawn=at, unmapped=[thing])
    report = sim.check(*command)
    sim.start(*command)
    assert report["after"] == pytest.approx(sim.until(lambda: sim.collisions), abs=0.1)
    assert_near(report["pose"], sim.pose, 0.01, 0.05)  # a period of turning


def test_the_robot_passes_under_a_table_that_its_shelf_would_hit_and_both_under_a_higher(simulate):
    assert simulate(unmapped=[table(1, 0)], sweep_gate=True).do("move_forward", 2) is None
    report = simulate(towing=True, unmapped=[table(1, 0)]).check("move_forward", 2)
    assert report["pose"] == pytest.approx([1 - 0.3 - 0.329 / 2, 0, 0], abs=0.001)
    assert report["height"] == pytest.approx([0.69, 0.72])
    assert (
        simulate(towing=True, unmapped=[table(1, 0, 0.8)], sweep_gate=True).do("move_forward", 2)
        is None
    )


@pytest.mark.parametrize("profile", ["spec", "measured"])
@pytest.mark.parametrize("world", ["room", "home", "office"])
@pytest.mark.slow
def test_the_main_job_runs_bit_for_bit_the_same_under_the_gate_or_while_it_is_asked(
    simulate, world, profile
):
    def poses(gate, asks):
        sim, trace = simulate(world=world, profile=profile, sweep_gate=gate), []
        for command in MAIN_JOB:
            if asks:
                assert sim.check(*command) is None
            trace += sim.trace(command, lambda: sim.pose, every=0.5)
        return trace

    assert poses(gate=True, asks=True) == poses(gate=False, asks=False)


@pytest.mark.parametrize(
    "command",
    [
        ("move_to_pose", 0, 0, 0),
        ("move_forward", 0),
        ("rotate_in_place", 0),
        ("move_by_velocity_with_muted_sensors", 0.3, 0),
    ],
)
def test_a_move_of_no_length_runs(simulate, command):
    assert simulate(sweep_gate=True).do(*command) is None


def test_what_the_lidar_will_show_in_time_does_not_refuse_a_route(simulate):
    far_off = block(1.5, -0.2, 1.7, 0.2)
    sim = simulate(spawn=(-2.3, 0, 0), unmapped=[far_off], sweep_gate=True)
    assert (sim.do("move_to_pose", 2.5, 0, 0), sim.collisions) == (None, 0)


@pytest.mark.parametrize(
    "command",
    [
        ("move_to_pose", 2.5, 0, 0),
        ("move_forward", 4, 0.8),
        ("move_by_velocity_with_muted_sensors", 0.8, 8),
    ],
)
@pytest.mark.parametrize("towing", [False, True])
@pytest.mark.parametrize("x", [1.0, 1.02, 1.04, 1.06])
@pytest.mark.slow
def test_what_appears_in_the_way_stops_the_robot_short_of_it(simulate, command, towing, x):
    sim = simulate(towing=towing, spawn=(-2, 0, 0), sweep_gate=True)
    sim.start(*command)
    sim.step(2)
    sim.place_box("thing", x, 0, size=(0.1, 0.1, 0.06))
    assert (sim.finish(every=PERIOD), sim.collisions, sim.at_rest) == (REFUSED, 0, True)


@pytest.mark.parametrize("command", [("move_forward", -1.5), ("rotate_in_place", 6)])
def test_a_move_is_judged_again_where_a_teleport_puts_it(simulate, command):
    sim = simulate(sweep_gate=True)
    sim.start(*command)
    sim.step(0.6)
    sim.teleport(-2.83, 1, 0)
    assert (sim.finish(), sim.collisions) == (REFUSED, 0)


def test_a_robot_that_parks_in_the_way_stops_a_blind_move(simulate):
    sim = simulate(robots=2, spawn=(1, 0, 0), sweep_gate=True)
    sim.robots[1].teleport(-1, -1, 1.57)
    sim.start("move_forward", -3, 0.2)
    sim.step(0.1)
    sim.robots[1].start("move_to_pose", -1, 0, 1.57)
    assert (sim.finish(), sim.collisions) == (REFUSED, 0)


@pytest.mark.parametrize(
    ("fault", "settings", "results"),
    [
        ("pose_jump", {"x": 0.1, "y": 0}, [None, None]),
        ("shelf_dropped", {"on": "docked", "delay": 0.5}, [14606, None]),
        ("shelf_moved", {}, [11005, None]),
    ],
)
def test_a_fault_that_the_robot_copes_with_causes_no_refusal(simulate, fault, settings, results):
    sim = simulate(sweep_gate=True)
    sim.fault(fault, **settings)
    sim.do("move_shelf", "S01", "L01"), sim.step(2), sim.do("return_home")
    assert (sim.results, sim.collisions) == (results, 0)


def test_a_robot_too_lost_to_line_up_does_not_back_into_the_charger(simulate):
    sim = simulate(sweep_gate=True)
    sim.fault("pose_jump")
    assert (sim.do("return_home"), sim.collisions) == (REFUSED, 0)


def test_a_route_is_judged_where_a_lost_robot_would_truly_drive(simulate):
    sim = simulate(unmapped=[low_box(1.5, -0.5)], sweep_gate=True)
    assert sim.check("move_to_pose", 2.3, 0, 0) is None
    sim.believe(0, 0.5, 0)
    assert sim.check("move_to_pose", 2.3, 0.5, 0) is None
    sim.teleport(0, -0.5, 0)
    sim.believe(0, 0, 0)
    assert sim.check("move_to_pose", 2.3, 0, 0)["obstacle"] == "thing"


def test_manual_mode_does_not_drive_off_the_charger_into_something(simulate):
    sim = simulate(spawn=ON_CHARGER, sweep_gate=True)
    sim.place_box("thing", -2.4, 0, size=(0.1, 0.1, 0.06))
    assert failure(sim.client.set_manual_control_enabled(True)) == REFUSED
    assert "the hull would hit thing" in sim.state()["refusal"]["text"]
    assert not sim.client.get_manual_control_enabled()


def test_a_robot_that_has_run_into_something_may_back_away_only(simulate):
    sim = simulate(unmapped=[low_box(0.5, 0)])
    sim.do("move_forward", 0.5)
    assert sim.collisions == 1
    assert sim.check("velocity", 0.05, 0)["obstacle"] == "thing"
    assert sim.check("move_forward", -0.3) is None


def test_two_robots_are_judged_over_the_time_that_they_share(simulate, tmp_path):
    layout = write_layout(tmp_path, "robots: [{at: [-1.5, 0, 0]}, {at: [0, -1.5, 1.5708]}]\n")
    sim = simulate(world=layout, sweep_gate=True)
    second = sim.robots[1]
    assert second.check("move_forward", 3) is None
    sim.start("move_forward", 3)
    sim.step(0.1)
    assert second.check("move_forward", 3)["obstacle"] == "robot_1"
    assert second.check("move_forward", 1.5, 0.8)["obstacle"] == "robot_1"  # it would wait there
    assert second.check("move_forward", 3, 0.8) is None
    sim.step(3)
    second.start("move_forward", 3)
    sim.step(12)
    assert_near(second.pose, (0, 1.5, 1.5708))
    assert sim.collisions == 0


@pytest.mark.parametrize(("kind", "result"), [("automatic", None), ("manual", REFUSED)])
def test_a_door_that_will_open_in_time_is_no_obstacle(simulate, tmp_path, kind, result):
    more = f"  - [[0, -3], [0, 3]]\ndoors: [{{between: [[0, -0.5], [0, 0.5]], type: {kind}}}]\n"
    sim = simulate(world=write_layout(tmp_path, more), spawn=(-2.5, 0, 0), sweep_gate=True)
    assert (sim.do("move_forward", 4), sim.collisions) == (result, 0)


def test_a_walker_counts_where_they_will_be(simulate, tmp_path):
    layout, outcomes = (
        write_layout(
            tmp_path, "people: [{path: [[2, 0], [-2, 0]], pause: 1}]\nchargers: [{at: [-3.7, 2]}]"
        ),
        set(),
    )
    for wait in range(8):
        sim = simulate(world=layout, spawn=(-3, 0, 0))
        sim.step(wait)
        foreseen = sim.check("move_by_velocity_with_muted_sensors", 0.8, 2.5)
        sim.do("move_by_velocity_with_muted_sensors", 0.8, 2.5, every=PERIOD)
        outcomes.add((bool(foreseen and foreseen["touches"]), sim.collisions > 0))
    assert outcomes == {(True, True), (False, False)}
