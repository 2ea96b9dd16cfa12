import math

import pytest

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.models.furniture import furniture_parts
from kachaka_isaac_sim.sim import controls, edits, remote_requests, requests
from kachaka_isaac_sim.sim.faults.catalogue import InjectFault
from kachaka_isaac_sim.sim.gate.query import Check
from kachaka_isaac_sim.sim.ground_truth import ground_truth
from tests.rig import ENGINES, Rig, assert_near, block
from tests.sites import write_layout

REFUSED = -16
HOME = (-2.78, 0, 0)
MAIN_JOB = [
    model.MoveShelf("S01", "L01"),
    model.UndockShelf(),
    model.ReturnShelf("S01"),
    model.ReturnHome(),
    model.RotateInPlace(2.0),
    model.Localize(),
]


def low_box(x, y):
    return block(Rect.centred(x, y, 0.1, 0.1), height=0.06, name="thing")


def table(x, y, height=0.72, width=1.4):
    return Body("thing", Kind.FURNITURE, Pose(x, y), furniture_parts("table", (0.6, width, height)))


def refusals_in(rig):
    reports = []
    rig.simulation.gate.refused.listen(lambda report: reports.append(report.as_json()))
    return reports


def check(rig, name, *values, robot=0):
    return Check(name, values).answer(rig.simulation, rig.simulation.robots[robot])


CASES = {
    "forward": (False, (0, 0, 0), low_box(1, 0), model.MoveForward(1.5), "the hull"),
    "reverse": (False, (0, 0, 0), low_box(-1, 0), model.MoveForward(-1.5), "the hull"),
    "muted": (
        False,
        (0, 0, 0),
        low_box(1, 0),
        model.MoveByVelocityWithMutedSensors(0.5, 2),
        "the hull",
    ),
    "swing": (True, (0, 0, 0), table(-0.55, 0), model.RotateInPlace(1.5), "rear left leg of S01"),
    "table top": (True, (0, 0, 0), table(1, 0), model.MoveForward(2), "of S01"),
    "leaving a shelf": (True, (0, 0, 0), low_box(0.5, 0), model.UndockShelf(), "the hull"),
    "departure": (False, HOME, low_box(-2.4, 0), model.DepartFromCharger(), "the hull"),
    "turn off the charger": (
        False,
        HOME,
        low_box(-2.53, 0.25),
        model.RotateInPlace(1.5),
        "the hull",
    ),
    "route": (False, (-1, 0, 0), low_box(1.5, 0), model.MoveToPose(2.3, 0, 0), "the hull"),
    "route off the charger": (
        False,
        HOME,
        low_box(1.5, 0),
        model.MoveToPose(2.3, 0, 0),
        "the hull",
    ),
    "way home": (False, (0, 0, 0), low_box(-2.75, 0), model.ReturnHome(), "the hull"),
    "way in": (False, (0.8, -1.3, 0), low_box(1.68, -1.3), model.DockShelf(), "the hull"),
    "way in, from afar": (
        False,
        (0, 0, 0),
        low_box(1.68, -1.3),
        model.MoveShelf("S01", "L01"),
        "the hull",
    ),
    "any shelf": (
        False,
        (0, -1.3, 0),
        low_box(0.5, -1.3),
        model.DockAnyShelfWithRegistration("S01_home"),
        "the hull",
    ),
    "look around": (False, (0, 0, 0), low_box(0, 0.25), model.Localize(), "the hull"),
    "towing route": (False, (0, -1, 0), table(0.5, 1.2), model.MoveShelf("S01", "L01"), "of S01"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_refusal_changes_nothing_and_the_command_runs_once_the_way_is_clear(case):
    towing, at, thing, command, part = CASES[case]
    rig = (Rig.towing if towing else Rig)(at=at, unmapped=[thing], gate=True)
    rig.run(0.5)
    reports, before = refusals_in(rig), (rig.pose, rig.engine.pose_of("S01"))
    wheels = []
    rig.simulation.advanced.listen(
        lambda _: wheels.append((rig.robot.drive.linear, rig.robot.drive.angular))
    )
    assert rig.do(command) == REFUSED
    assert set(wheels) == {(0, 0)}
    assert rig.robot.coupling.towing == towing
    assert_near(rig.pose, before[0], 1e-4, 1e-4)
    assert_near(rig.engine.pose_of("S01"), before[1], 1e-4, 1e-4)
    (report,) = reports
    assert (report["command"].split("(")[0], report["obstacle"]) == (
        type(command).__name__,
        "thing",
    )
    assert part in report["part"]
    assert report["text"] in rig.commands.history.value[-1].message
    assert ground_truth(rig.simulation, rig.firmware)["refusal"] == report

    rig.apply(edits.RemoveBody("thing"))
    assert (rig.do(command), rig.collisions, len(reports)) == (None, 0, 1)
    assert ground_truth(rig.simulation, rig.firmware)["refusal"] is None


@pytest.mark.parametrize("case", ["forward", "reverse", "muted", "swing", "table top"])
def test_the_report_gives_the_instant_and_the_pose_that_the_physics_finds(case):
    towing, at, thing, command, _ = CASES[case]
    rig = (Rig.towing if towing else Rig)(at=at, unmapped=[thing])
    report, collisions = check(rig, model.snake_name(type(command)), *vars(command).values()), []
    rig.robot.safety.collided.listen(collisions.append)
    rig.do(command)
    assert report["after"] == pytest.approx(collisions[0].time, abs=0.1)
    assert_near(report["pose"], collisions[0].pose, 0.01, 0.03)


def test_the_robot_passes_under_a_table_that_its_shelf_would_hit_and_both_under_a_higher():
    assert Rig(unmapped=[table(1, 0)], gate=True).do(model.MoveForward(2)) is None
    report = check(Rig.towing(unmapped=[table(1, 0)]), "move_forward", 2)
    assert report["pose"] == pytest.approx([1 - 0.3 - 0.329 / 2, 0, 0], abs=0.001)
    assert report["height"] == pytest.approx([0.69, 0.72])
    assert Rig.towing(unmapped=[table(1, 0, 0.8)], gate=True).do(model.MoveForward(2)) is None


@pytest.mark.parametrize("profile", ["spec", "measured"])
@pytest.mark.parametrize("world", ["room", "home", "office"])
def test_the_main_job_runs_bit_for_bit_the_same_under_the_gate_or_while_it_is_asked(world, profile):
    def poses(gate, asks):
        rig, trace = Rig(world=world, profile=profile, gate=gate), []
        for command in MAIN_JOB:
            if asks:
                assert check(rig, model.snake_name(type(command)), *vars(command).values()) is None
            trace += rig.trace(command, lambda: rig.pose)
        return trace

    assert poses(gate=True, asks=True) == poses(gate=False, asks=False)


@pytest.mark.parametrize("engine", ENGINES)
def test_it_works_on_every_engine(engine):
    rig = Rig(engine=engine, gate=True)
    assert [rig.do(command) for command in (model.MoveForward(-3), MAIN_JOB[0])] == [REFUSED, None]
    rig.engine.close()


@pytest.mark.parametrize(
    "command",
    [
        model.MoveToPose(0, 0, 0),
        model.MoveForward(0),
        model.RotateInPlace(0),
        model.MoveByVelocityWithMutedSensors(0.3, 0),
    ],
)
def test_a_move_of_no_length_runs(command):
    assert Rig(gate=True).do(command) is None


def test_what_the_lidar_will_show_in_time_does_not_refuse_a_route():
    far_off = block(Rect.centred(1.6, 0, 0.2, 0.4))
    rig = Rig(at=(-2.3, 0, 0), unmapped=[far_off], gate=True)
    assert (rig.do(model.MoveToPose(2.5, 0, 0)), rig.collisions) == (None, 0)


@pytest.mark.parametrize(
    "command",
    [
        model.MoveToPose(2.5, 0, 0),
        model.MoveForward(4, 0.8),
        model.MoveByVelocityWithMutedSensors(0.8, 8),
    ],
)
@pytest.mark.parametrize("towing", [False, True])
@pytest.mark.parametrize("x", [1.0, 1.02, 1.04, 1.06])
def test_what_appears_in_the_way_stops_the_robot_short_of_it(command, towing, x):
    rig = (Rig.towing if towing else Rig)(at=(-2, 0, 0), gate=True)
    rig.start(command)
    rig.run(2)
    rig.apply(edits.PlaceBox("thing", (x, 0, 0), (0.1, 0.1, 0.06)))
    assert (rig.finish(), rig.collisions, rig.robot.at_rest) == (REFUSED, 0, True)


@pytest.mark.parametrize("command", [model.MoveForward(-1.5), model.RotateInPlace(6)])
def test_a_move_is_judged_again_where_a_teleport_puts_it(command):
    rig = Rig(gate=True)
    rig.start(command)
    rig.run(0.6)
    rig.apply(controls.Teleport((-2.83, 1, 0)))
    assert (rig.finish(), rig.collisions) == (REFUSED, 0)


def test_a_robot_that_parks_in_the_way_stops_a_blind_move():
    rig = Rig(robots=2, at=(1, 0, 0), gate=True)
    rig.apply(controls.Teleport((-1, -1, 1.57)), 1)
    rig.start(model.MoveForward(-3, 0.2))
    rig.run(0.1)
    rig.apply(requests.StartCommand(model.Order(model.MoveToPose(-1, 0, 1.57))), 1)
    assert (rig.finish(), rig.collisions) == (REFUSED, 0)


@pytest.mark.parametrize(
    ("fault", "settings", "results"),
    [
        ("pose_jump", {"x": 0.1, "y": 0}, [None, None]),
        ("shelf_dropped", {"on": "docked", "delay": 0.5}, [14606, None]),
        ("shelf_moved", {}, [11005, None]),
    ],
)
def test_a_fault_that_the_robot_copes_with_causes_no_refusal(fault, settings, results):
    rig = Rig(gate=True)
    rig.apply(InjectFault(fault, settings))
    rig.do(model.MoveShelf("S01", "L01")), rig.run(2), rig.do(model.ReturnHome())
    assert (rig.results, rig.collisions) == (results, 0)


def test_a_robot_too_lost_to_line_up_does_not_back_into_the_charger():
    rig = Rig(gate=True)
    rig.apply(InjectFault("pose_jump", {}))
    assert (rig.do(model.ReturnHome()), rig.collisions) == (REFUSED, 0)


def test_a_route_is_judged_where_a_lost_robot_would_truly_drive():
    rig = Rig(unmapped=[low_box(1.5, -0.5)], gate=True)
    assert check(rig, "move_to_pose", 2.3, 0, 0) is None
    rig.apply(requests.SetRobotPose(Pose(0, 0.5, 0)))
    assert check(rig, "move_to_pose", 2.3, 0.5, 0) is None
    rig.apply(controls.Teleport((0, -0.5, 0)))
    rig.apply(requests.SetRobotPose(Pose()))
    assert check(rig, "move_to_pose", 2.3, 0, 0)["obstacle"] == "thing"


@pytest.mark.parametrize(
    ("kind", "speed"), [(requests.Teleoperate, -0.3), (remote_requests.SetAutonomousVelocity, -0.8)]
)
def test_a_stream_of_velocities_ends_short_of_a_wall_and_may_leave_it(kind, speed):
    rig, codes = Rig(at=(1, 0, math.pi), gate=True), set()
    reports = refusals_in(rig)
    for _ in range(100):
        try:
            rig.apply(kind(speed, 0.0))
        except RobotError as error:
            codes.add(error.code)
        rig.run(0.1)
    assert (codes, rig.collisions) == ({REFUSED}, 0)
    assert 0.01 < 3 - 0.15 - rig.pose.x < 0.08
    assert 1 <= len(reports) < 12
    rig.apply(kind(0.0, 0.0))
    rig.apply(kind(0.3, 0.0))
    assert ground_truth(rig.simulation, rig.firmware)["refusal"] is None


def test_manual_mode_does_not_drive_off_the_charger_into_something():
    rig = Rig(at=HOME, unmapped=[low_box(-2.4, 0)], gate=True)
    with pytest.raises(RobotError, match="the hull would hit thing"):
        rig.apply(requests.SetManualMode(True))
    assert not rig.robot.manual.enabled.value


def test_a_robot_that_has_run_into_something_may_back_away_only():
    rig = Rig(unmapped=[low_box(0.5, 0)])
    rig.do(model.MoveForward(0.5))
    assert rig.collisions == 1
    assert check(rig, "velocity", 0.05, 0)["obstacle"] == "thing"
    assert check(rig, "move_forward", -0.3) is None


def test_two_robots_are_judged_over_the_time_that_they_share(tmp_path):
    layout = write_layout(tmp_path, "robots: [{at: [-1.5, 0, 0]}, {at: [0, -1.5, 1.5708]}]\n")
    rig = Rig(world=layout, gate=True)
    assert check(rig, "move_forward", 3, robot=1) is None
    rig.start(model.MoveForward(3))
    rig.run(0.1)
    assert check(rig, "move_forward", 3, robot=1)["obstacle"] == "robot_1"
    assert (
        check(rig, "move_forward", 1.5, 0.8, robot=1)["obstacle"] == "robot_1"
    )  # it would wait there
    assert check(rig, "move_forward", 3, 0.8, robot=1) is None
    rig.run(3)
    rig.apply(requests.StartCommand(model.Order(model.MoveForward(3))), 1)
    rig.run(12)
    assert_near(rig.simulation.robots[1].robot.truth.pose, (0, 1.5, 1.5708))
    assert rig.collisions == 0


@pytest.mark.parametrize(("kind", "result"), [("automatic", None), ("manual", REFUSED)])
def test_a_door_that_will_open_in_time_is_no_obstacle(tmp_path, kind, result):
    more = f"  - [[0, -3], [0, 3]]\ndoors: [{{between: [[0, -0.5], [0, 0.5]], type: {kind}}}]\n"
    rig = Rig(world=write_layout(tmp_path, more), at=(-2.5, 0, 0), gate=True)
    assert (rig.do(model.MoveForward(4)), rig.collisions) == (result, 0)


def test_a_walker_counts_where_they_will_be(tmp_path):
    layout, outcomes = (
        write_layout(
            tmp_path, "people: [{path: [[2, 0], [-2, 0]], pause: 1}]\nchargers: [{at: [-3.7, 2]}]"
        ),
        set(),
    )
    for wait in range(8):
        rig = Rig(world=layout, at=(-3, 0, 0))
        rig.run(wait)
        foreseen = check(rig, "move_by_velocity_with_muted_sensors", 0.8, 2.5)
        rig.do(model.MoveByVelocityWithMutedSensors(0.8, 2.5))
        outcomes.add((bool(foreseen and foreseen["touches"]), rig.collisions > 0))
    assert outcomes == {(True, True), (False, False)}


def test_a_second_check_among_4000_pieces_rebuilds_nothing():
    specks = [
        Rect.centred(x / 40, side * y / 40, 0.01, 0.01)
        for x in range(-50, 50)
        for y in range(10, 30)
        for side in (1, -1)
    ]
    parts = tuple(block(speck).parts[0] for speck in specks)
    rig = Rig(unmapped=[Body("specks", Kind.WALL, Pose(), parts)], shelves=[])
    assert check(rig, "move_forward", 1.2) is None
    fixed = rig.simulation.gate.judge.solids.fixed
    assert (len(fixed.pieces) > 4000, fixed.exact_tests) == (True, 0)
    rig.run(0.5)
    assert check(rig, "move_forward", 3)["obstacle"] == "wall_east"
    assert rig.simulation.gate.judge.solids.fixed is fixed
    assert 0 < fixed.exact_tests <= 6
