import numpy as np
import pytest
import shapely

from kachaka_isaac_sim import InputError
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.outlines import part_outline
from kachaka_isaac_sim.scene.room import build_room


def room(**options):
    return build_room(load_config(), WorldOptions(**options))


def test_furniture_leaves_the_promised_space():
    world = room()
    furniture = shapely.union_all(
        [
            part_outline(part, body.pose)
            for body in world.bodies_of(Kind.FURNITURE)
            for part in body.parts
            if part.collides
        ]
    )
    assert not furniture.intersects(shapely.box(-3, -0.6, 3, 0.6))
    assert furniture.distance(shapely.Point(0.5, 1.2)) >= 0.9
    assert furniture.distance(shapely.box(*Rect.centred(1.5, -1.3, 0.329, 0.489))) >= 0.9
    assert [person.pose[:2] for person in world.bodies_of(Kind.PERSON)] == [
        (2.3, 1.7),
        (-1.8, -1.7),
    ]


def test_the_map_shows_what_is_fixed_but_no_drop_shelf_or_person():
    world = room(drops=[Rect.centred(1, 0, 0.4, 0.8)])
    free = [(1, 0), (1.647, -1.073), (2.3, 1.7), (2.99, 0), (0, -1)]
    taken = [(3.01, 0), (-2.97, 0), (0.5, 2.3), (50, 50)]
    assert world.ground.site.map.is_free(np.array(free)).all()
    assert not world.ground.site.map.is_free(np.array(taken)).any()


def test_floor_tiles_leave_out_overlapping_drops():
    world = room(drops=[Rect(1, 0, 2, 1), Rect(1.5, 0.5, 2.5, 1.0)])
    assert sum(np.prod(tile.size) for tile in world.ground.floor_tiles()) == pytest.approx(
        30 - 1.25
    )


def test_given_shelves_are_numbered_and_have_homes():
    world = room(shelves=[Pose(1, 0, 0), Pose(-1, 0, 1)])
    homes = {location.id: location.pose for location in world.ground.site.locations}
    assert [(s.id, homes[s.home_id]) for s in world.ground.site.shelves] == [
        ("S01", (1, 0, 0)),
        ("S02", (-1, 0, 1)),
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"spawns": [Pose(2.9, 0, 0)]}, "inside wall_east; move it with --x"),
        ({"spawns": [Pose(9, 0, 0)]}, "off the floor"),
        ({"spawns": [Pose(1.65, -1.1, 0)]}, "inside S01"),
        ({"drops": [Rect.centred(0, 0, 1, 1)]}, "over a drop"),
        ({"drops": [Rect.centred(9, 0, 1, 1)]}, "outside the room; change --drop"),
        ({"shelves": [Pose(1, 0, 0), Pose(1.1, 0, 0)]}, "inside S01; move it with --shelf"),
        ({"people": [Pose(0, 2.5, 0)]}, "move it with --person"),
    ],
)
def test_what_cannot_stand_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        room(**options)
