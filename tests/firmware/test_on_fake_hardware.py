import math
import sys

import numpy as np
import pytest

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.firmware.commands.preview import preview
from kachaka_isaac_sim.firmware.legs import Dock, Follow, Spin, Straight
from kachaka_isaac_sim.geometry import Pose
from tests.firmware.fake_hardware import CHARGER, DESK, SHELF, Bench
from tests.poses import assert_near, assert_shelf_near
from tests.process import ROOT, run


def wall_at(x):
    return np.column_stack((np.full(41, x), np.linspace(-0.5, 0.5, 41)))


def test_it_runs_with_no_engine_and_no_system_loaded():
    code = """
import sys
from kachaka_isaac_sim.firmware.commands import model
from tests.firmware.fake_hardware import Bench
print(Bench().do(model.MoveForward(0.2)))
print([name for name in sys.modules if {"mujoco", "physics", "systems"} & set(name.split("."))])
"""
    assert run("-c", code, command=[sys.executable], cwd=ROOT).stdout == "None\n[]\n"


def test_it_delivers_a_shelf_returns_it_and_charges():
    bench = Bench()
    assert bench.do(model.MoveShelf("S01", "L01", undock_on_destination=True)) is None
    assert_shelf_near(bench.hardware.shelves["S01"], DESK)
    assert_shelf_near(bench.base.memory.shelf("S01").pose, DESK)
    assert bench.do(model.ReturnShelf("S01")) is None
    assert_shelf_near(bench.hardware.shelves["S01"], SHELF)
    assert bench.do(model.ReturnHome()) is None
    assert_near(bench.hardware.pose, CHARGER)


def test_a_shelf_that_it_cannot_see_is_not_found():
    bench = Bench()
    bench.hardware.shelves["S01"] = Pose(-2, 1.5)
    assert bench.do(model.MoveShelf("S01", "L01")) == 11005


def test_the_front_stop_holds_it_before_what_the_scan_shows():
    bench = Bench()
    bench.hardware.obstacles = wall_at(1.0)
    assert bench.do(model.MoveForward(2)) == -9
    assert bench.hardware.pose.x == pytest.approx(1.0 - 0.237 - 0.03, abs=0.01)


def test_it_drives_around_what_the_scan_shows():
    bench, widest = Bench(at=(-1, 0.5, 0)), 0.0
    bench.hardware.obstacles = wall_at(0.5) + np.array((0, 0.5))
    bench.start(model.MoveToPose(2, 0.5, 0))
    while bench.commands.is_busy:
        bench.run(0.1)
        widest = max(widest, abs(bench.hardware.pose.y - 0.5))
    assert bench.results == [None]
    assert widest > 0.5 + 0.12


def test_a_step_locks_the_wheels_at_once_and_pauses():
    bench = Bench()
    bench.start(model.MoveForward(2))
    bench.run(1)
    bench.hardware.cliff.publish((True, False))
    assert bench.hardware.wheel_speeds == (0, 0)
    assert (bench.results, bench.base.safety.errors.value) == ([10105], (21051, 21052))
    with pytest.raises(RobotError, match="paused"):
        bench.start(model.ReturnHome())


@pytest.mark.parametrize(("stop", "errors"), [("false", ()), ("true", (21051, -18))])
def test_a_bump_pauses_it_only_if_it_is_set_to(stop, errors):
    bench = Bench(f"collision.stop={stop}")
    bench.hardware.bumped.emit(None)
    assert bench.base.safety.errors.value == errors


def test_a_failed_lidar_ends_the_move_and_outlasts_the_power_button():
    bench = Bench()
    bench.start(model.MoveForward(2))
    bench.run(1)
    bench.hardware.lidar_failed.publish(True)
    assert bench.finish() == 10264
    bench.base.safety.resume()
    assert bench.base.safety.errors.value == (21004,)


def test_it_remembers_where_a_shelf_came_off():
    bench = Bench(at=SHELF)
    bench.hardware.raise_pin()
    bench.start(model.MoveForward(1))
    bench.run(2)
    bench.hardware.lower_pin()
    bench.hardware.shelf_lost.emit("S01")
    assert bench.finish() == 14606
    assert_near(bench.base.memory.shelf("S01").pose, bench.hardware.shelves["S01"], 1e-6)


def test_the_lidar_sleeps_once_it_has_stood_still():
    bench = Bench("lidar.sleeps=true")
    bench.run(8)
    taken = bench.hardware.scans_taken
    bench.run(2)
    assert bench.hardware.scans_taken == taken
    assert bench.do(model.RotateInPlace(1)) is None
    assert bench.hardware.scans_taken > taken


@pytest.mark.parametrize("drag", [0.08, 0.3])
def test_it_learns_the_drag_of_a_load_and_finishes_its_turn(drag):
    bench = Bench(at=SHELF)
    bench.hardware.raise_pin()
    bench.hardware.turn_drag = drag
    assert bench.do(model.RotateInPlace(1)) is None
    assert bench.hardware.pose.yaw == pytest.approx(1, abs=0.005)
    assert bench.clock.time < 4


def test_each_map_keeps_its_own_memory_of_shelves():
    bench = Bench()
    bench.base.memory.remember_shelf_at("S01", DESK)
    bench.firmware.switch_map("attic", Pose(1, 1, 0))
    assert bench.base.memory.shelf("S01").pose == SHELF
    assert_near(bench.base.localization.pose, (1, 1, 0), 1e-9)
    bench.firmware.switch_map("hall", Pose())
    assert bench.base.memory.shelf("S01").pose == DESK


@pytest.mark.parametrize(
    ("at", "command", "kinds"),
    [
        (CHARGER, model.RotateInPlace(1), [Straight, Spin]),
        (CHARGER, model.MoveShelf("S01", "L01"), [Straight, Follow, Dock, Follow]),
        (DESK, model.ReturnHome(), [Follow, Dock]),
        (DESK, model.Localize(), [Spin]),
        (SHELF.ahead(-0.6), model.DockShelf(), [Dock]),
    ],
)
def test_a_preview_has_the_legs_that_are_then_driven(at, command, kinds):
    bench, driven = Bench(at=at), []
    foreseen = list(preview(command, bench.base, bench.firmware.navigator))
    assert bench.hardware.wheel_speeds == (0, 0)
    bench.base.set_guard(lambda legs: driven.extend(legs) if isinstance(legs, list) else None)
    assert bench.do(command) is None
    driven = [leg for leg in driven if type(leg) in kinds]
    assert [*map(type, foreseen)] == [*map(type, driven)] == kinds
    for one, other in zip(foreseen, driven, strict=True):
        if isinstance(one, Follow):
            assert math.dist(one.poses[-1, :2], other.poses[-1, :2]) < 0.02
