"""Zones, ramps, hinged doors and signs."""

import io
import math

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.layouts import write_layout
from tests.poses import assert_near, assert_shelf_near

NO_HOMING = "auto_homing.enabled=false"
START = "robots: [{at: [-2.5, 0, 0]}]\n"
DIVIDED = "  - [[0, -3], [0, 3]]\n"


def zone(kind, x_min, y_min, x_max, y_max, more=""):
    outline = [[x_min, y_min], [x_max, y_min], [x_max, y_max], [x_min, y_max]]
    return f"{START}zones: [{{type: {kind}, outline: {outline}{more}}}]\n"


def test_it_goes_round_a_no_entry_zone_that_its_map_does_not_show(simulate, tmp_path):
    sim = simulate(NO_HOMING, world=write_layout(tmp_path, zone("no_entry", -1, -1, 1, 1)))
    poses = sim.trace(("move_to_pose", 2.5, 0, 0), lambda: sim.pose, every=0.2)
    assert min(max(abs(x), abs(y)) for x, y, _ in poses) > 1.1
    picture = Image.open(io.BytesIO(sim.client.get_png_map().data))
    assert len(picture.crop((100, 80, 240, 180)).getcolors()) == 1


@pytest.mark.parametrize(
    ("goal", "words"),
    [(0, "the goal at (0.00, 0.00) is in a no-entry zone"), (2, "a no-entry zone closes the way")],
)
def test_a_goal_in_a_no_entry_zone_or_behind_one_fails_at_once(simulate, tmp_path, goal, words):
    sim = simulate(NO_HOMING, world=write_layout(tmp_path, zone("no_entry", -0.5, -3, 0.5, 3)))
    assert sim.do("move_to_pose", goal, 0, 0) == 19001
    assert words in sim.story()[-1]
    assert_near(sim.pose, (-2.5, 0, 0))


def test_it_is_slow_all_through_a_speed_zone_and_only_there(simulate, tmp_path):
    layout = write_layout(tmp_path, zone("speed", -0.5, -3, 0.5, 3, ", speed: 0.2"))
    sim = simulate(NO_HOMING, world=layout)
    seen = np.array(sim.trace(("move_to_pose", 3, 0, 0), lambda: (sim.pose.x, sim.speed), 0.1))
    assert seen[abs(seen[:, 0]) < 0.5, 1] == pytest.approx(0.2, abs=0.02)
    assert min(seen[side * seen[:, 0] > 0.5, 1].max() for side in (1, -1)) > 0.7


@pytest.mark.parametrize(
    ("zones", "result"), [(START, 19001), (zone("enterable", -1, -1, 1, 1), None)]
)
def test_an_enterable_zone_lets_it_under_a_table(simulate, tmp_path, zones, result):
    layout = write_layout(
        tmp_path, zones + "furniture: [{type: table, at: [0, 0], size: [1, 1.4, 0.7]}]"
    )
    sim = simulate(NO_HOMING, world=layout)
    assert (sim.do("move_to_pose", 0, 0, 0), sim.collisions) == (result, 0)


def ramp(degrees, payload):
    rise = round(2.5 * math.tan(math.radians(degrees)), 4)
    return (
        f"{START}ramps: [{{at: [0, 0], size: [2.5, 1.4, {rise}]}}]\n"
        f"platforms: [{{at: [2.5, 0], size: [2.5, 2.4, {rise}]}}]\n"
        f"shelves: [{{id: S01, at: [-2.5, 0], payload: {payload}}}]\n"
        "parcels: [{id: P, on: S01}]\nlocations: [{id: top, at: [2.5, 0]}]\n"
    ), rise


@pytest.mark.parametrize("engine", ["mujoco", pytest.param("physx", marks=pytest.mark.physx)])
def test_a_loaded_shelf_is_towed_up_and_down_a_ramp(simulate, tmp_path, engine):
    text, rise = ramp(3, payload=20)
    sim = simulate(NO_HOMING, world=write_layout(tmp_path, text), engine=engine, towing=True)
    height = sim.state()["parcels"]["P"][2]
    assert sim.do("move_shelf", "S01", "top") is None
    assert sim.state()["parcels"]["P"] == pytest.approx((2.5, 0, height + rise), abs=0.03)
    assert sim.do("move_to_pose", 0, 0, math.pi) is None
    held = sim.pose
    sim.step(5)
    assert_near(sim.pose, held, 0.005)
    assert sim.do("return_shelf", "S01") is None
    assert_shelf_near(sim.shelf_pose("S01"), (-2.5, 0, 0))
    assert (sim.collisions, sim.errors) == (0, [])


def test_it_gets_onto_a_platform_by_the_ramp_and_not_over_the_edge(simulate, tmp_path):
    sim = simulate(NO_HOMING, world=write_layout(tmp_path, ramp(2, payload=0)[0]), spawn=(1, 2, 0))
    poses = sim.trace(("move_to_location", "top"), lambda: sim.pose, every=0.5)
    assert (min(pose.x for pose in poses) < -1, sim.collisions) == (True, 0)


@pytest.mark.parametrize("keys", ["type: hinged, automatic: true", "double: true"])
def test_a_door_opens_for_it_from_either_side(simulate, tmp_path, keys):
    door = f"doors: [{{id: door, between: [[0, -0.5], [0, 0.5]], {keys}}}]\n"
    sim = simulate(NO_HOMING, world=write_layout(tmp_path, DIVIDED + START + door))
    for x in (2, -2):
        assert sim.do("move_to_pose", x, 0, 0) is None
        sim.until(lambda: sim.state()["doors"] == {"door": 0}, limit=5, every=0.5)
    assert sim.collisions == 0


def test_a_hinged_door_stops_short_of_a_robot_in_its_swing(simulate, tmp_path):
    door = "doors: [{id: door, between: [[0, -0.5], [0, 0.5]], type: hinged, swing: left}]\n"
    sim = simulate(NO_HOMING, world=write_layout(tmp_path, DIVIDED + door), spawn=(-0.6, 0, 0))
    sim.set_door("door", True)
    sim.step(2)
    assert (0.1 < sim.state()["doors"]["door"] < 0.4, sim.collisions) == (True, 0)
    sim.teleport(-2, 0)
    sim.step(2)
    assert sim.state()["doors"]["door"] == 1


def test_the_camera_reads_signs_that_were_put_on_a_walls_middle_line(simulate, tmp_path):
    Image.new("RGB", (60, 30), (220, 20, 20)).save(tmp_path / "赤.png")
    signs = "signs: [{at: [4, 0.2, 3.1416], qr: 病室 201, width: 0.3},"
    signs += " {at: [4, -0.2, 3.1416], picture: 赤.png}]"
    sim = simulate(world=write_layout(tmp_path, signs), spawn=(3, 0, 0))
    frame = np.array(
        Image.open(io.BytesIO(sim.client.get_front_camera_ros_compressed_image().data))
    )
    assert cv2.QRCodeDetector().detectAndDecode(frame)[0] == "病室 201"
    rows, columns = np.nonzero((frame[..., 0] > 120) & (frame[..., 1] < 50))
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(2, abs=0.3)
    assert columns.min() > frame.shape[1] / 2
