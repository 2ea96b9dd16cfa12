"""Levels, lifts, zones and sites in a layout: what they become, and what is refused."""

import numpy as np
import pytest
import shapely

from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.lift import Lift
from tests.buildings import LIFT, WALLS, write_building
from tests.rig import Rig
from tests.sites import SHARED, load, messy_flat, needs_shared, refusal, write_layout, write_replies


def test_levels_are_stacked_and_each_has_its_own_names(tmp_path):
    same = {"locations": [{"id": "hall", "at": [2, 2]}], "people": [{"path": [[1, 4], [3, 4]]}]}
    basement = {"id": 0, "elevation": -2.5, "name": "Cellar", "robots": [{"at": [2, 2]}]}
    world = load(write_building(tmp_path, same, same, more=[basement], wall_height=2.6))
    levels = [(each.id, each.site.map.name, each.elevation) for each in world.levels]
    assert levels == [("0", "Cellar", -2.5), ("1F", "1F", 0), ("2F", "2F", 3)]
    assert [(b.name, b.z) for b in world.bodies_of(Kind.ROBOT)] == [
        ("robot_1", 0),
        ("robot_2", -2.5),
    ]
    heights = [world.body(f"{level.id}/wall_1").parts[0].top for level in world.levels]
    assert heights == pytest.approx([2.2, 2.6, 2.6])
    assert {body.whole for body in world.bodies_of(Kind.PERSON)} == {"1F/person_1", "2F/person_1"}
    assert all(level.site.chargers for level in world.levels)


def test_options_change_the_level_of_the_first_robot(tmp_path):
    file = write_building(tmp_path, {"robots": []}, {"robots": [{"at": [2, 2]}]})
    world = load(file, spawns=[Pose(3, 3)], robots=2, shelves=[Pose(2, 1.5)], people=[Pose(1, 4)])
    added = world.bodies_of(Kind.ROBOT, Kind.SHELF, Kind.PERSON)
    assert [body.z for body in added] == [3] * 4
    assert [len(level.site.chargers) for level in world.levels] == [1, 2]


@pytest.mark.parametrize("at", [[6, 2.5, 3.1416], [7.8, 2.5, 3.1416], [3.5, 0.5, 1.2]])
def test_the_car_is_free_floor_that_can_be_reached_on_each_map(tmp_path, at):
    for level in load(write_building(tmp_path, lift={"at": at})).levels:
        way = np.array([Pose(*at).ahead(step)[:2] for step in np.arange(-0.6, 1.3, 0.02)])
        back = np.array(Pose(*at).ahead(-0.72)[:2])
        for occupancy in (level.site.map, level.floor_plan):
            assert occupancy.is_free(way).all()
            assert not occupancy.is_free(back)


@pytest.mark.parametrize("yaw", np.linspace(0, 1.6, 9).tolist())
def test_the_hole_in_a_floor_is_the_cars_and_ends_under_the_shafts_walls(yaw):
    lift, floor = Lift("A", Pose(3, 2, yaw), (1.5, 2.6), 1.0, (), ""), Rect(0, -1, 6, 5)
    tiles = shapely.union_all([shapely.box(*tile) for tile in lift.cut_from(floor)])
    hole = shapely.box(*floor).difference(tiles).buffer(-1e-6)
    assert hole.buffer(1e-4).covers(lift.shape(lift.inside))
    assert lift.shape(lift.outside).covers(hole)


SHELF = {"shelves": [{"id": "S01", "at": [2, 3]}]}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"lift": {"at": [30, 2, 0]}}, "lifts[0].at: it is outside the level 1F, which spans x 0"),
        ({"lift": {"at": [6, 2.5, 0]}}, "lifts[0].at: its door opens outside the level 1F"),
        ({"lift": {"levels": ["1F", "3F"]}}, "there is no level '3F'; the levels are 1F, 2F"),
        ({"lift": {"levels": ["1F"]}}, "lifts[0].levels: the list should have at least 2 items"),
        ({"lift": {"door_width": 2}}, "door_width exceeds the car's width"),
        ({"lifts": [LIFT, LIFT | {"id": "B", "at": [6, 3.5, 3]}]}, "it cuts into lift A"),
        ({"upper": {"elevation": 1}}, "levels[1].elevation: it is 1 m above 1F"),
        ({"upper": {"id": "1F"}}, "the id '1F' is taken by levels[0], on line 4"),
        ({"upper": {"furniture": [{"at": [6, 2.5]}]}}, "box_1 stands in the shaft of lift A"),
        ({"upper": {"robots": [{"at": [6, 2.5]}]}}, "whose car is not there"),
        ({"upper": {"people": [{"path": [[3, 2.5], [6, 2.5]]}]}}, "runs into A/shaft"),
        ({"upper": {"doorz": []}}, "levels[1].doorz: unknown key; did you mean 'doors'?"),
        ({"lower": SHELF, "upper": SHELF}, "the id 'S01' is taken by levels[0].shelves[0]"),
        ({"upper": {"shelves": [{"id": "S09", "home": [2, 3]}]}}, "no level has S09 on it"),
        ({"walls": WALLS}, "a layout with levels has no walls of its own"),
    ],
)
def test_a_bad_building_is_refused_with_the_cause(tmp_path, changes, words):
    assert words in refusal(write_building(tmp_path, **changes))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("zones: [{type: no_entry, outline: [[0, 0], [1, 1]]}]", "needs 3 points or more"),
        ("zones: [{type: speed, outline: [[0, 0], [1, 1], [2, 2]]}]", "lie on one line"),
        ("zones: [{type: slope, outline: [[9, 9], [10, 9], [9, 10]]}]", "outside the walls"),
        ("zones: [{type: slope, outline: [[0, 0], [1, 0], [0, 1]], speed: 1}]", "has a speed"),
        ("ramps: [{at: [0, 0], size: [1, 1, 0.5]}]", "it is 26.6° steep, and the limit is 8°"),
        ("signs: [{at: [0, 0]}]", "give either qr or picture"),
        ("signs: [{at: [0, 0], picture: none.png}]", "signs[0].picture: "),
        ("doors: [{between: [[0, 3], [1, 3]], swing: left}]", "need type: hinged"),
        ("lifts: [{id: A, at: [0, 0], size: [1, 1], levels: [1, 2]}]", "the layout has no levels"),
        ("site: site.yaml", "site: it names this layout itself"),
        ("site: .", "it has no pngMap.json"),
        ("site: nowhere", "site: there is no folder"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line_and_the_cause(tmp_path, text, words):
    message = refusal(write_layout(tmp_path, text))
    assert "line 4: " in message
    assert words in message


def on_the_flat(folder, text):
    write_replies(folder / "flat", messy_flat())
    (folder / "more.yaml").write_text(f"version: 1\nsite: flat\n{text}", encoding="utf-8")
    return folder / "more.yaml"


def test_a_site_with_nothing_added_is_the_snapshot(tmp_path):
    built, plain = load(on_the_flat(tmp_path, "")), load(tmp_path / "flat")
    sites = built.ground.site, plain.ground.site
    assert len({(site.locations, site.shelves, site.map.name) for site in sites}) == 1
    assert np.array_equal(*(site.map.cells for site in sites))
    assert set(plain.bodies) <= set(built.bodies)


def test_what_is_added_to_a_site_works_beside_its_own(tmp_path):
    text = """
locations: [{id: sofa, at: [1.2, 1.2]}]
people: [{path: [[3.6, 1.2], [5.5, 1.2]]}]
zones: [{type: no_entry, outline: [[4.5, 1.5], [5.5, 1.5], [5.5, 2.5], [4.5, 2.5]]}]
"""
    rig = Rig(world=on_the_flat(tmp_path, text))
    results = [rig.do(model.MoveToLocation(place)) for place in ("sofa", "L07", "L09")]
    assert (results, rig.collisions) == ([None, None, 19001], 0)


@needs_shared
def test_the_apartment_with_a_walker_and_a_no_entry_zone(tmp_path):
    (tmp_path / "more.yaml").write_text(f"""
version: 1
site: {SHARED / "apartment"}
people: [{{path: [[0.7, -0.2], [0.7, 0.5]]}}]
zones: [{{type: no_entry, outline: [[-1.6, 0.5], [-1.2, 0.5], [-1.2, 2.5], [-1.6, 2.5]]}}]
""")
    rig = Rig(world=tmp_path / "more.yaml")
    assert rig.do(model.MoveToLocation("L67")) is None
    assert rig.do(model.MoveToPose(-2, 1.45, 0)) == 19001
    assert "a no-entry zone closes the way" in rig.commands.history.value[-1].message
    assert (rig.do(model.ReturnHome()), rig.collisions) == (None, 0)


def test_an_enterable_zone_takes_a_phantom_out_of_a_sites_map(tmp_path):
    zone = "zones: [{type: enterable, outline: [[1.3, 1.8], [1.8, 1.8], [1.8, 2.3], [1.3, 2.3]]}]"
    for text, result in (("", 19001), (zone, None)):
        rig = Rig(world=on_the_flat(tmp_path, text))
        assert (rig.do(model.MoveToPose(1.525, 2.025, 0)), rig.collisions) == (result, 0)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("locations: [{id: L07, at: [1, 1]}]", "the id 'L07' is taken by site, on line 2"),
        ("furniture: [{at: [1.9, 0.7]}]", "furniture[0]: box_1 stands in the site's S01"),
    ],
)
def test_what_clashes_with_a_site_is_refused(tmp_path, text, words):
    assert words in refusal(on_the_flat(tmp_path, text))
