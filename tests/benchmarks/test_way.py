"""The benchmark's check for a way, on geometry with known answers, and its generated sites."""

import math

import numpy as np
import pytest
import shapely

from benchmarks.navigation.fleet_sites import corridor_site, large_office
from benchmarks.navigation.floor import polygon
from benchmarks.navigation.lattice import CELL, SPARE, Lattice, Obstacle
from benchmarks.navigation.layouts import WALL, load_site
from benchmarks.navigation.sites import hard_site
from benchmarks.navigation.way import State, WayCheck
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Kind

CONFIG = load_config()
CHARGER = Pose(0.28, 0.5)
WEST, EAST = Pose(1.0, 2.0, 1.0), Pose(5.0, 1.0, -2.0)


def check_of(*walls, **more):
    """In a room of 6 × 4 m."""
    layout = {
        "version": 1,
        "walls": [[(0, 0), (6, 0), (6, 4), (0, 4), (0, 0)], *walls],
        "chargers": [{"at": CHARGER}],
        "robots": [{"at": CHARGER}],
    }
    return WayCheck(load_site(layout | more, CONFIG), CONFIG)


def check_of_door(width):
    door = {"between": [(3, 2), (3, 2 + width)], "type": "doorway"}
    return check_of([(3, 0), (3, 4)], doors=[door])


def towing(pose):
    return State(pose, {"S01": pose}, "S01")


def test_clearances_agree_with_shapely():
    generator, floor = np.random.default_rng(0), Rect(0, 0, 4, 3)
    poses = [Pose(*row) for row in generator.uniform((0, 0, -3), (4, 3, 3), (500, 3)).tolist()]
    box, footprint = Rect(0, 0, 0.6, 0.1), [Rect(-0.15, -0.1, 0.25, 0.1), Rect(0, -0.2, 0.1, 0.2)]
    obstacles = [Obstacle.of(box, pose) for pose in poses[:5]] + [Obstacle(Pose(2, 1), 0, 0, 0.2)]
    shapes = [polygon(box, pose) for pose in poses[:5]]
    shapes += [shapely.Point(2, 1).buffer(0.2, quad_segs=64), shapely.box(*floor).exterior]
    lattice = Lattice(obstacles, footprint, floor, yaw=0.4)
    for pose in poses:
        exact = min(shapely.distance(polygon(rect, pose), shapes).min() for rect in footprint)
        assert lattice.clearance(pose) == pytest.approx(min(exact, 0.125), abs=1e-4)


@pytest.mark.parametrize(
    ("state", "width"), [(State(WEST, {}), CONFIG.body.width), (towing(WEST), CONFIG.shelf.width)]
)
def test_a_door_must_leave_room_to_spare(state, width):
    assert check_of_door(width + 2 * SPARE + CELL + 0.01).reaches(state, EAST)
    assert not check_of_door(width + 2 * SPARE - 0.01).reaches(state, EAST)


def test_it_backs_out_of_a_dead_end_but_cannot_turn_in_it():
    half = (0.64 + WALL) / 2
    sides = [(3, 2 - half), (6, 2 - half)], [(3, 2 + half), (6, 2 + half)]
    inside = Pose(5.5, 2.0)
    assert check_of(*sides).reaches(towing(inside), WEST)
    shut = check_of(*sides, [(3, 0), (3, 4)])
    assert shut.reaches(towing(inside), inside.ahead(-2))
    assert not shut.reaches(towing(inside), inside.flipped())


def test_only_a_robot_alone_passes_under_a_shelf():
    check, in_the_door = check_of_door(0.7), {"S02": Pose(3, 2.35)}
    assert check.reaches(State(WEST, in_the_door), EAST)
    assert check.reaches(towing(WEST), EAST)
    assert not check.reaches(State(WEST, in_the_door, "S01"), EAST)
    assert not check.reaches(State(WEST, {"S02": Pose(3, 2.35, math.pi / 2)}), EAST)


@pytest.mark.parametrize(("width", "fits"), [(0.62, False), (0.75, True)])
def test_a_corner_can_be_too_tight_for_a_shelf(width, fits):
    inner = width + WALL
    pillar = {"at": (5.84, 3.84), "size": (0.22, 0.22, 1.0)}  # in the outer corner
    check = check_of([(2, 4 - inner), (6 - inner, 4 - inner), (6 - inner, 0)], furniture=[pillar])
    start, goal = Pose(1.0, 3.0), Pose(6 - inner / 2, 0.6, -math.pi / 2)
    assert check.reaches(State(start, {}), goal)
    assert check.reaches(towing(start), Pose(4.5, 4 - inner / 2))
    assert check.reaches(towing(goal), goal.ahead(-1.5))
    assert check.reaches(towing(start), goal) == fits


@pytest.mark.parametrize("yaw", [0.0, 0.6, math.pi / 2])
def test_a_shelf_two_centimetres_from_a_wall_is_fetched_and_put_back(yaw):
    out = (CONFIG.shelf.depth * math.sin(yaw) + CONFIG.shelf.width * math.cos(yaw)) / 2
    home = Pose(3.0, WALL / 2 + 0.02 + out, yaw)
    check = check_of(shelves=[{"id": "S01", "at": home}], locations=[{"id": "L01", "at": WEST}])
    docked = State(CHARGER, {"S01": home}, charging=True)
    assert check.has_way(docked, model.MoveShelf("S01", "L01", undock_on_destination=True))
    assert check.has_way(towing(WEST), model.ReturnHome())


def test_undocking_needs_room_ahead():
    check = check_of()
    assert check.has_way(towing(Pose(5.29, 2.0)), model.UndockShelf())
    assert not check.has_way(towing(Pose(5.32, 2.0)), model.UndockShelf())


@pytest.mark.parametrize("seed", range(4))
def test_generated_sites_load_and_repeat(seed):
    assert hard_site(seed) == hard_site(seed)
    assert load_site(hard_site(seed), CONFIG).ground.site.shelves
    robots = 2 + 2 * seed
    assert len(load_site(corridor_site(seed, robots), CONFIG).bodies_of(Kind.ROBOT)) == robots


def test_the_large_office_has_a_charger_and_two_locations_for_each_robot():
    layout = large_office(0, 30)
    assert len(load_site(layout, CONFIG).ground.site.chargers) == 30
    assert len(layout["locations"]) >= 60
