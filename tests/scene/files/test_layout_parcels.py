"""Payloads, parcels and low furniture in layouts."""

import itertools

import numpy as np
import pytest

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.outlines import overlap
from tests.sites import load, refusal, write_layout

SHELF = "shelves: [{id: S01, at: [2, 1, 0.7], payload: 12}]\n"


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("{id: P, at: [4, 0]}", "parcels[0].at: P at (4, 0) is inside wall_1"),
        ("{id: P, at: [9, 0]}", "parcels[0].at: P at (9, 0) is off the floor"),
        ("{id: P, at: [-2, 2]}", "parcels[0].at: P at (-2, 2) is inside crate"),
        ("{id: P, at: [-2, -2]}", "parcels[0].at: P at (-2, -2) is inside robot_1"),
        ("{id: P, at: [2, -2]}", "parcels[0].at: P at (2, -2) is over a drop"),
        ("{id: P, at: [2, 1], size: [0.1, 0.1, 0.3]}", "is inside S01"),
        ("{id: P, on: S02}", "parcels[0].on: there is no shelf 'S02'; the shelves are S01"),
        ("{id: P, on: crate}", "parcels[0].on: there is no shelf 'crate'"),
        ("{id: P}", "parcels[0]: give either at or on"),
        ("{id: P, on: S01, at: [0, 0]}", "parcels[0]: give either at or on"),
        ("{id: S01, on: S01}", "parcels[0]: the id 'S01' is taken by shelves[0]"),
        ("{id: P, on: S01, mass: 0}", "parcels[0].mass: should be"),
        ("{id: P, on: S01, size: [0.2, -1, 0.1]}", "parcels[0].size[1]: should be"),
        ("{id: P, on: S01, size: [0.5, 0.5, 0.1]}", "parcels[0].size: P is 0.5 × 0.5 m, but"),
    ],
)
def test_a_wrong_parcel_is_refused_with_its_line_and_key(tmp_path, entry, words):
    others = "furniture: [{id: crate, at: [-2, 2]}]\nrobots: [{at: [-2, -2]}]\n"
    others += "drops: [{at: [2, -2], size: [1, 1]}]\n"
    message = refusal(write_layout(tmp_path, f"parcels:\n- {entry}\n{SHELF}{others}"))
    assert "line 5: " in message
    assert words in message


@pytest.mark.parametrize("payload", ["-1", "5000", ".nan", "heavy"])
def test_a_wrong_payload_is_refused_with_its_line_and_key(tmp_path, payload):
    text = f"shelves:\n- id: S01\n  at: [0, 0]\n  payload: {payload}"
    assert "line 7: shelves[0].payload: should be" in refusal(write_layout(tmp_path, text))


def test_parcels_fill_a_shelf_side_by_side_then_upward_until_there_is_no_room(tmp_path):
    def layout(count):
        return write_layout(tmp_path, SHELF + "parcels:\n" + "- {on: S01}\n" * count)

    parcels = load(layout(12)).bodies_of(Kind.PARCEL)
    assert (*parcels[0].pose, parcels[0].z) == pytest.approx((2, 1, 0.7, 0.791))
    assert [parcel.z for parcel in parcels[:4]] == pytest.approx([0.791] * 3 + [0.891], abs=0.002)
    assert not any(overlap(*pair) for pair in itertools.combinations(parcels, 2))
    assert "there is no room for parcel_" in refusal(layout(40))


def test_a_long_parcel_is_turned_to_fit(tmp_path):
    world = load(
        write_layout(tmp_path, SHELF + "parcels: [{id: P, on: S01, size: [0.45, 0.2, 0.1]}]")
    )
    assert world.body("P").pose.yaw == pytest.approx(0.7 + np.pi / 2)


def test_a_shelf_that_an_option_moves_keeps_its_load_and_one_that_goes_takes_it_away(tmp_path):
    parcels = "parcels: [{id: P, on: S01}, {id: Q, at: [0, 2], size: [0.3, 0.3, 0.3]}]"
    path = write_layout(tmp_path, SHELF + "chargers: [{at: [-3.6, 2]}]\n" + parcels)
    moved = load(path, shelves=[Pose(-2, -1, 0)])
    assert (*moved.body("P").pose, moved.body("P").z) == pytest.approx((-2, -1, 0, 0.791))
    assert moved.body("S01").payload == 12
    assert [body.name for body in load(path, shelves=[]).bodies_of(Kind.PARCEL)] == ["Q"]
    with pytest.raises(InputError, match="is inside Q; move it with --shelf"):
        load(path, shelves=[Pose(0, 2, 0)])
    with pytest.raises(InputError, match="Q is over a drop"):
        load(path, drops=[Rect.centred(0, 2, 0.5, 0.5)])


@pytest.mark.parametrize(("height", "is_free"), [(0.001, True), (0.003, True), (0.004, False)])
def test_only_what_is_higher_than_a_sill_is_on_the_floor_plan(tmp_path, height, is_free):
    world = load(write_layout(tmp_path, f"furniture: [{{at: [2, 0], size: [1, 1, {height}]}}]"))
    assert world.ground.floor_plan.is_free(np.array([2.0, 0.0])) == is_free


def test_things_start_on_top_of_a_rug_and_people_walk_over_it(tmp_path):
    more = """furniture: [{at: [0, 0], size: [7, 5, 0.02], on_map: false}]
robots: [{at: [0, 0]}]
chargers: [{at: [-3, 0]}]
people: [{path: [[-2, -2], [2, -2]]}, {at: [0, 2]}]
parcels: [{id: P, on: S01}, {id: Q, at: [-1, 1]}]
"""
    world = load(write_layout(tmp_path, SHELF + more), spawns=[Pose(1, 0, 0)])
    heights = [world.body(name).z for name in ("robot_1", "S01", "P", "Q")]
    assert heights == pytest.approx([0.02, 0.02, 0.811, 0.07])


def test_furniture_lower_than_a_millimetre_is_refused(tmp_path):
    text = "furniture: [{at: [0, 0], size: [1, 1, 0.0005]}]"
    assert "line 4: furniture[0].size[2]: should be" in refusal(write_layout(tmp_path, text))
