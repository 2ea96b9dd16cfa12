"""Low things, payloads and parcels, as a user meets them on each engine that `Simulator` has."""

import itertools
import math

import numpy as np
import pytest
from PIL import Image

from tests.driver import PERIOD
from tests.layouts import write_layout
from tests.poses import Pose

on_each_engine = pytest.mark.parametrize(
    "engine", ["mujoco", pytest.param("physx", marks=pytest.mark.physx)]
)

BLOCKED = -9
HALL = """
chargers: [{at: [-3.6, 2]}]
robots: [{at: [-0.6, 0]}]
locations: [{id: L01, at: [1.5, 0]}]
"""
OVER_THE_ROBOT = "shelves: [{id: S01, at: [-0.6, 0]}]\n"


@pytest.fixture
def hall(simulate, tmp_path):
    numbers = itertools.count()

    def start(more, *settings, **options):
        (folder := tmp_path / str(next(numbers))).mkdir()
        return simulate(*settings, world=write_layout(folder, HALL + more), **options)

    return start


def sill(height, yaw=0.0, on_map=True):
    """Across the whole hall, at x = 0."""
    size = [0.08, 5.8 / math.cos(yaw), height]
    return f"furniture: [{{id: sill, at: [0, 0, {yaw}], size: {size}, on_map: {on_map}}}]\n"


def seen_from_shelf(sim, parcel):
    x, y, z = sim.state()["parcels"][parcel]
    shelf_x, shelf_y, yaw = sim.shelf_pose("S01")
    offset = complex(x - shelf_x, y - shelf_y) * complex(math.cos(yaw), -math.sin(yaw))
    return offset.real, offset.imag, z


@on_each_engine
@pytest.mark.parametrize("towing", [False, True])
@pytest.mark.parametrize(("speed", "yaw"), [(0.1, 0.0), (0.1, 0.5), (0.8, 0.0), (0.8, 0.5)])
def test_a_sill_of_3_mm_is_crossed(hall, engine, towing, speed, yaw):
    sim = hall(sill(0.003, yaw) + OVER_THE_ROBOT * towing, engine=engine, towing=towing)
    assert sim.do("move_forward", 1.1, speed) is None
    assert sim.pose.distance_to(Pose(0.5, 0, 0)) < 0.04
    assert sim.collisions == 0


@on_each_engine
@pytest.mark.parametrize("payload", [0, 30])
def test_a_delivery_leads_over_a_sill_that_is_on_the_map(hall, engine, payload):
    shelf = f"shelves: [{{id: S01, at: [-2, 0], payload: {payload}}}]\nparcels: [{{on: S01}}]"
    sim = hall(sill(0.003) + shelf, engine=engine, sweep_gate=True)
    assert sim.do("move_shelf", "S01", "L01") is None
    assert sim.shelf_pose("S01").distance_to(Pose(1.5, 0, 0)) < 0.03
    assert seen_from_shelf(sim, "parcel_1") == pytest.approx((0, 0, 0.791), abs=0.01)
    assert sim.collisions == 0


@on_each_engine
def test_a_loaded_shelf_is_pushed_slowly_over_a_slanted_sill(hall, engine):
    shelf = "shelves: [{id: S01, at: [-0.6, 0], payload: 30}]"
    sim = hall(sill(0.003, 0.5) + shelf, engine=engine, towing=True)
    assert sim.do("move_forward", 1.1, 0.1) is None
    assert sim.pose.distance_to(Pose(0.5, 0, 0)) < 0.02


@on_each_engine
@pytest.mark.parametrize(("x", "yaw"), [(0.0, 0.0), (0.1, 0.8), (-0.07, -0.6)])
def test_a_loaded_shelf_is_placed_and_turned_on_a_sill(hall, engine, x, yaw):
    shelf = "shelves: [{id: S01, at: [-0.6, 0], payload: 30}]"
    sim = hall(sill(0.003, yaw) + shelf, engine=engine, towing=True)
    assert sim.do("move_to_pose", x, 0, 0) is None
    assert sim.shelf_pose("S01").distance_to(Pose(x, 0, 0)) < 0.02
    assert sim.do("rotate_in_place", 2.0) is None
    assert sim.pose.yaw == pytest.approx(2.0, abs=0.1)
    assert sim.collisions == 0


@on_each_engine
def test_the_imu_shows_a_sill_the_more_the_higher_it_is(hall, engine):
    def peak_pitch_rate(more):
        sim = hall(more, engine=engine)
        sim.step(0.5)
        rates = sim.trace(("move_forward", 1.0, 0.3), lambda: sim.client.get_ros_imu())
        return max(abs(reading.angular_velocity.y) for reading in rates)

    flat, low, high = map(peak_pitch_rate, ("", sill(0.002), sill(0.006, on_map=False)))
    assert flat < 0.1 < low < high


@on_each_engine
@pytest.mark.parametrize(("height", "speed"), [(0.02, 0.3), (0.03, 0.8)])
def test_a_step_stops_the_robot(hall, engine, height, speed):
    sim = hall(sill(height, on_map=False), engine=engine)
    assert sim.do("move_forward", 2.0, speed) == BLOCKED
    assert sim.pose.x == pytest.approx(-0.04 - 0.237, abs=0.02)
    assert sim.collisions >= 1


def test_a_sill_above_the_limit_is_a_wall_to_the_navigator(hall):
    assert hall(sill(0.006)).do("move_to_location", "L01") is not None
    assert hall(sill(0.006), "body.max_sill_height=0.006").do("move_to_location", "L01") is None


@on_each_engine
def test_all_can_stand_and_work_on_a_rug(hall, engine):
    more = """
furniture: [{at: [0, 0], size: [7.6, 5.6, 0.003]}]
shelves: [{id: S01, at: [-2, 0]}]
people: [{path: [[3, -2], [3, 2]]}]
parcels: [{id: P1, at: [0, -2]}]
"""
    sim = hall(more, engine=engine)
    assert sim.do("move_shelf", "S01", "L01") is None
    assert sim.state()["parcels"]["P1"] == pytest.approx([0, -2, 0.053], abs=3e-4)
    assert sim.collisions == 0


@pytest.mark.parametrize(
    ("engine", "rounds"), [("mujoco", 2), pytest.param("physx", 1, marks=pytest.mark.physx)]
)
def test_parcels_ride_through_deliveries_without_creeping(hall, engine, rounds):
    more = """
shelves: [{id: S01, at: [-2, -2, 1]}]
parcels:
- {id: P1, on: S01, mass: 1.5}
- {id: P2, on: S01, mass: 0.05}
- {id: P3, on: S01, mass: 3}
- {id: P4, on: S01, size: [0.1, 0.1, 0.1]}
"""
    sim = hall(more, engine=engine)
    sim.step(3)
    before = {name: seen_from_shelf(sim, name) for name in sim.state()["parcels"]}
    for _ in range(rounds):
        assert sim.do("move_shelf", "S01", "L01") is None
        assert sim.do("return_shelf", "S01") is None
    for name, place in before.items():
        assert seen_from_shelf(sim, name) == pytest.approx(place, abs=0.003), name
    assert sim.collisions == 0


@on_each_engine
@pytest.mark.parametrize(
    ("size", "topples"), [([0.08, 0.08, 0.5], True), ([0.2, 0.15, 0.1], False)]
)
def test_an_emergency_stop_topples_only_a_tall_parcel(hall, engine, size, topples):
    sim = hall(
        f"{OVER_THE_ROBOT}parcels: [{{id: P, on: S01, size: {size}}}]", engine=engine, towing=True
    )
    upright = 0.741 + size[2] / 2
    sim.start("move_forward", 3.0, 0.5)
    sim.step(3)
    assert sim.state()["parcels"]["P"][2] == pytest.approx(upright, abs=0.002)
    sim.client.set_emergency_stop()
    sim.step(3)
    assert (sim.state()["parcels"]["P"][2] < upright - 0.01) is topples


@on_each_engine
def test_a_parcel_below_the_scan_is_pushed_and_a_taller_one_stops_the_robot(hall, engine):
    low = hall("parcels: [{id: P, at: [0.3, 0], size: [0.2, 0.2, 0.08]}]", engine=engine)
    assert low.do("move_forward", 1.2) is None
    assert low.state()["parcels"]["P"][0] > 0.9
    assert low.collisions == 1
    tall = hall("parcels: [{id: P, at: [0.3, 0], size: [0.2, 0.2, 0.3]}]", engine=engine)
    assert tall.do("move_forward", 1.2) == BLOCKED
    assert tall.state()["parcels"]["P"] == pytest.approx([0.3, 0, 0.15], abs=1e-3)


def test_the_tof_camera_sees_a_parcel(hall):
    sim = hall("parcels: [{id: P, at: [0.1, 0], size: [0.2, 0.4, 0.5]}]")
    sim.step(PERIOD)
    image = sim.client.get_tof_camera_ros_image()
    depth = np.frombuffer(image.data, np.uint16).reshape(image.height, image.width)
    assert depth[60, 80] == pytest.approx(1000 * (0.6 - 0.221) * math.sqrt(2), abs=15)


def test_the_picture_of_a_run_shows_a_parcel_on_its_shelf(hall, tmp_path):
    pictures = []
    for more in ("", "parcels: [{on: S01}]"):
        hall(OVER_THE_ROBOT + more).save_picture(tmp_path / "run.png")
        with Image.open(tmp_path / "run.png") as picture:
            pictures.append(np.array(picture.convert("RGB"), int))
    rows, columns = np.nonzero(np.abs(pictures[0] - pictures[1]).sum(axis=2) > 100)
    assert (np.ptp(columns), np.ptp(rows)) == pytest.approx(
        (0.2 * 720 / 8.5, 0.15 * 720 / 8.5), abs=3
    )
