import json
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from kachaka_isaac_sim.config.loading import shipped_path
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.scene.body import Patrol, Sliding
from kachaka_isaac_sim.scene.files.layout.schema import Furniture, json_schema
from kachaka_isaac_sim.scene.files.loading import SHIPPED_LAYOUTS
from kachaka_isaac_sim.scene.models.furniture import CATALOGUE
from kachaka_isaac_sim.scene.site import LocationType
from tests.process import assert_refused, run
from tests.rig import Rig, assert_near
from tests.sites import load, refusal, write_layout, write_ros_map

VERSION_1 = Path(__file__).with_name("layout_version_1.yaml")


def test_version_1_opens_whole():
    world = load(VERSION_1)
    assert world.ground.site.map.name == "倉庫"
    assert [(each.id, each.name, each.pose) for each in world.ground.site.locations] == [
        ("L01", "台所", (7, 1.5, 1.5)),
        ("棚_home", "たな home", (3, 2, 0)),
        ("home", "充電ドック", (0.32, 1, 0)),
        ("dock", "Far dock", (9.68, 3, 3.1416)),
    ]
    places = {"棚": (3, 1, 0), "robot_1": (1.5, 1, 0), "花子": (1, 3, 0), "机": (8, 5, 0.5)}
    assert {name: world.body(name).pose for name in places} == places
    assert world.body("扉").motion == Sliding(1.0, automatic=False, starts_open=True)
    assert world.body("person_2").motion == Patrol(((2, 3.5), (4, 3.5)), 0.8, 2)
    assert world.body("cart").parts[0].size == (0.4, 0.4, 0.6)
    assert world.ground.drops == (pytest.approx((0.5, 5.0, 1.5, 5.8)),)
    points = np.array([(5, 1.5), (5, 3), (8, 5), (5, 2.4), (9.5, 0.5)])
    assert world.ground.floor_plan.is_free(points).tolist() == [True, True, True, False, False]


def test_a_file_from_windows_reads_the_same(tmp_path):
    (tmp_path / "間取り.yml").write_text(VERSION_1.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert load(tmp_path / "間取り.yml").bodies == load(VERSION_1).bodies


def test_the_robot_docks_at_the_charger_that_is_named():
    rig = Rig(world=VERSION_1)
    assert rig.do(model.MoveToLocation("dock")) is None
    assert rig.state()["charging"]
    assert rig.do(model.ReturnHome()) is None
    assert_near(rig.pose, (0.32, 1, 0))
    assert (rig.state()["charging"], rig.collisions) == (True, 0)


def test_the_shipped_schema_is_current():
    assert json.loads(shipped_path("layouts/layout.schema.json").read_text()) == json.loads(
        json_schema()
    )
    assert set(get_args(Furniture.model_fields["type"].annotation)) == set(CATALOGUE)


@pytest.mark.parametrize("name", SHIPPED_LAYOUTS)
@pytest.mark.slow
def test_every_place_and_shelf_of_a_shipped_layout_can_be_used(name):
    rig = Rig(world=name)
    site = rig.engine.world.ground.site
    places = [each.id for each in site.locations if each.type is LocationType.PLAIN]
    for lift in rig.engine.world.lifts:
        rig.control("call_lift", lift, site.id)
    for place in places:
        assert rig.do(model.MoveShelf("S01", place)) is None, place
    for shelf in site.shelves[1:]:
        assert rig.do(model.MoveShelf(shelf.id, places[0])) is None, shelf.id
    assert rig.do(model.ReturnHome()) is None
    assert rig.collisions == 0


def test_walls_alone_get_a_robot_and_a_charger_clear_of_the_rest(tmp_path):
    more = (
        "drops: [{at: [0, 0], size: [1, 1]}]\nfurniture: [{at: [1.5, 0], on_map: false}]\npeople:\n"
    )
    rig = Rig(world=write_layout(tmp_path, more))
    assert rig.do(model.ReturnHome()) is None
    assert (rig.state()["charging"], rig.collisions) == (True, 0)


def test_a_table_is_on_the_map_by_its_legs_but_a_shelf_is_taken_around_it(tmp_path):
    more = """
furniture: [{type: table, at: [0, 0], size: [1, 2, 0.6]}]
shelves: [{id: S01, at: [-2, 0]}]
locations: [{id: L01, at: [2, 0]}]
"""
    rig = Rig(world=write_layout(tmp_path, more))
    assert rig.base.memory.map.value.is_free(np.zeros(2))
    assert rig.do(model.MoveShelf("S01", "L01")) is None
    assert rig.collisions == 0


def test_a_layout_can_stand_on_a_map_and_cut_a_door_into_it(tmp_path):
    write_ros_map(tmp_path)
    text = """version: 1
map: map.yaml
doors: [{between: [[3.02, 0.5], [3.02, 1.4]], open: true}]
robots: [{at: [1.5, 1]}]
shelves: [{id: S01, at: [%s]}]
"""
    (tmp_path / "site.yaml").write_text(text % "1, 2")
    rig = Rig(world=tmp_path / "site.yaml")
    assert max(rig.trace(model.MoveToPose(4.5, 1, 0), lambda: rig.pose.y)) < 1.5
    assert rig.collisions == 0
    (tmp_path / "site.yaml").write_text(text % "6, 2")
    assert "site.yaml, line 5: shelves[0]: S01 is in a wall" in refusal(tmp_path / "site.yaml")
    (tmp_path / "map.pgm").unlink()
    assert "site.yaml, line 2: map: " in refusal(tmp_path / "site.yaml")


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("shelfs: []", "line 4: shelfs: unknown key; did you mean 'shelves'?"),
        (
            "shelves:\n- id: S01\n  pose: [0, 0]",
            "line 6: shelves[0].pose: unknown key; the keys there",
        ),
        (
            "shelves:\n- {id: S01, at: [3.8, 0]}",
            "line 5: shelves[0]: S01 at (3.8, 0) is inside wall_1",
        ),
        ("shelves:\n- {id: S01, at: [9, 0]}", "line 5: shelves[0]: S01 at (9, 0) is off the floor"),
        ("shelves:\n- {id: [1], at: [0, 0]}", "line 5: shelves[0].id: should be text"),
        (
            "locations:\n- {id: A, at: [0, 0]}\n- {id: A, at: [1, 0]}",
            "line 6: locations[1]: the id 'A' is taken by locations[0], on line 5",
        ),
        ("shelves: [{id: A, at: [0, 0]}, {id: A, at: [1, 0]}]", "shelves[1]: the id 'A' is taken"),
        ("furniture: [{id: world, at: [0, 0]}]", "the id 'world' is taken by the simulator"),
        ("furniture: [{type: piano, at: [0, 0]}]", "furniture[0].type: should be 'bed', "),
        ("locations: [{id: A, at: [0, 7]}]", "locations[0]: A is outside the walls"),
        ("locations: [{id: A, at: [0, .nan]}]", "locations[0].at[1]: should be"),
        ("people: [{id: A}]", "people[0]: give either at or path"),
        (
            "people:\n- path:\n  - [0, 0]\n  - [5, 0]",
            "line 7: people[0].path[1]: the way to this point",
        ),
        ("people: [{path: [[0, 0], [0, 0]]}]", "should not repeat a point"),
        ("chargers: [{at: [-3.85, 0]}]", "chargers[0]: charger at (-3.85, 0) is inside wall_1"),
        ("doors: [{between: [[1, 1], [1, 1]]}]", "the sides should be 0.1 m apart"),
        ("  - [[0, 0], [900, 900]]", "line 2: walls: they span 904 × 903 m"),
        ("name: &a [*a]", "more than 200000 values"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, more, words):
    assert words in refusal(write_layout(tmp_path, more))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "it is empty"),
        ("version: 2\nlifts: []", "version: should be 1"),
        ("version: 1", "give walls"),
    ],
)
def test_a_file_that_is_no_layout_gives_status_2(tmp_path, text, words):
    (tmp_path / "site.yaml").write_text(text)
    assert_refused(run("serve", "--world", tmp_path / "site.yaml"), words)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("doors: [{between: [[0.15, 0], [0.15, 1]]}]", "doors[0].between: a wall stands right"),
        ("doors: [{between: [[40, 0], [40, 1]]}]", "doors[0]: it is outside the walls"),
        ("furniture: [{at: [100, 0]}]", "furniture[0]: it is outside the walls"),
        ("drops: [{at: [100, 0], size: [1, 1]}]", "drops[0]: it is outside the walls"),
        ("chargers: [{at: [3.7, 1]}]", "chargers[0]: home cannot be docked"),
        ("shelves: [{id: S1, at: [2, 1], home: [0, 1]}]", "shelves[0]: S1_home is inside wall"),
        ("locations: [{id: L1, at: [0, 1]}]", "locations[0]: L1 is in a wall"),
        ("locations: [{id: L1, at: [1, 1, 90]}]", "at: the yaw should be in radians"),
        ("map: depot.pgm", "map: a picture has no scale"),
    ],
)
def test_what_could_only_fail_later_is_refused_with_its_line(tmp_path, entry, words):
    message = refusal(write_layout(tmp_path, f"  - [[0, -3], [0, 3]]\n{entry}\n"))
    assert "line 5: " in message
    assert words in message


@pytest.mark.parametrize(
    "more", ["", "locations: [{id: L1, at: [8, 1.5]}]", "chargers: [{at: [0.27, 1.5]}]"]
)
def test_the_robot_starts_inside_an_l_shaped_building(tmp_path, more):
    walls = "[[[0, 0], [10, 0], [10, 3], [3, 3], [3, 10], [0, 10], [0, 0]]]"
    (tmp_path / "l.yaml").write_text(f"version: 1\nwalls: {walls}\n{more}")
    assert min(load(tmp_path / "l.yaml").body("robot_1").pose[:2]) < 3
