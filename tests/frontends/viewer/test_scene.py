"""The scene's geometry."""

import io
import math

import numpy as np
import pytest
import trimesh

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.frontends.viewer.scene.bodies import CUT_HEIGHT, shown_parts
from kachaka_isaac_sim.frontends.viewer.scene.meshes import glb_model, merged_meshes
from kachaka_isaac_sim.frontends.viewer.scene.shadows import dim_unknown, shadow_of
from kachaka_isaac_sim.frontends.viewer.scene.viewpoint import FIELD_OF_VIEW, known_area, overview
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.body import Body, Kind, Part, box
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room


@pytest.mark.parametrize(
    ("shape", "size", "volume"),
    [
        ("box", (0.2, 0.4, 1.0), 0.08),
        ("cylinder", (0.2, 0.2, 1.0), math.pi * 0.01),
        ("capsule", (0.2, 0.2, 1.0), math.pi * (0.01 * 0.8 + 0.004 / 3)),
        ("ellipsoid", (0.2, 0.4, 1.0), math.pi * 0.08 / 6),
    ],
)
def test_a_part_keeps_its_place_and_volume_and_faces_outward(shape, size, volume):
    part = Part(shape, size, (1.0, 0.0, 0.5), "teal")
    (mesh,) = merged_meshes([(Pose(2.0, 3.0, math.pi / 2), [part])]).values()
    solid = trimesh.Trimesh(mesh.points, mesh.triangles)
    assert solid.volume == pytest.approx(volume, rel=0.06)
    assert solid.extents == pytest.approx((size[1], size[0], size[2]), rel=0.02)
    assert solid.bounds.mean(axis=0) == pytest.approx((2.0, 4.0, 0.5), abs=0.005)
    assert (np.sum((mesh.points - (2.0, 4.0, 0.5)) * mesh.normals, axis=1) > 0).all()


def test_the_walls_of_a_large_map_are_two_meshes():
    cells = [Rect.centred(x, y, 0.5, 0.5) for x in range(200) for y in range(100)]
    walls = Body("walls", Kind.WALL, Pose(), tuple(box(cell, 0, 2, "wall") for cell in cells))
    model = trimesh.load(io.BytesIO(glb_model([(Pose(), shown_parts(walls))], None)), "glb")
    assert len(model.geometry) == 2
    assert model.bounds[1] == pytest.approx((199.25, 99.25, CUT_HEIGHT), abs=0.02)


def test_the_room_is_open_from_above_and_keeps_its_people():
    world = build_room(load_config(), WorldOptions())

    def height(name):
        return max((part.top for part in shown_parts(world.body(name))), default=0)

    assert height("ceiling") == 0
    assert 0 < height("wall_east") < 0.5
    assert 0 < height("decor_east") < 0.5
    assert height("person_1") > 1.5


def test_a_shadow_lies_under_its_part():
    part = box(Rect.centred(1.0, 0.0, 1.0, 1.0), 0.0, 1.0, "teal")
    shadow = shadow_of([(Pose(2.0, 2.0, math.pi / 2), [part])], Rect(0.0, 0.0, 8.0, 4.0))
    alpha = np.asarray(shadow.image)[..., 3]
    centre = np.argwhere(alpha > alpha.max() / 2).mean(axis=0) / alpha.shape
    assert centre == pytest.approx((0.25, 0.25), abs=0.01)


@pytest.mark.parametrize("area", [Rect(-3, -2, 3, 2), Rect(10, 5, 14, 55), Rect(0, 0, 80, 3)])
@pytest.mark.parametrize("aspect", [0.5, 2.0])
def test_the_first_view_is_just_wide_enough_for_the_site(area, aspect):
    position, target = overview(area, aspect)
    ahead = (target - position) / np.linalg.norm(target - position)
    right = np.cross(ahead, (0, 0, 1)) / np.linalg.norm(ahead[:2])
    rays = np.column_stack([area.corners(), np.zeros(4)]) - position
    on_screen = np.array([rays @ right / aspect, rays @ np.cross(right, ahead)]) / (rays @ ahead)
    assert 0.8 < np.abs(on_screen).max() / math.tan(FIELD_OF_VIEW / 2) < 1


def test_what_the_map_does_not_know_is_dimmed_and_left_out_of_the_view():
    cells = np.full((10, 20), Cell.UNKNOWN, np.uint8)
    cells[2:4, 6:10] = Cell.FREE
    plan = OccupancyMap("", cells, 0.5, (-1.0, 1.0))
    assert known_area(plan) == Rect(2.0, 2.0, 4.0, 3.0)

    post = box(Rect.centred(7.0, 4.0, 0.1, 0.1), 0.0, 1.0, "teal")
    shadow = shadow_of([(Pose(), [post])], Rect(0.0, 1.0, 8.0, 5.0))
    dim_unknown(shadow, plan)
    alpha = np.asarray(shadow.image)[..., 3]
    lit = np.argwhere(alpha == 0).mean(axis=0) / alpha.shape
    assert lit == pytest.approx((2.5 / 4, 3 / 8), abs=0.01)
