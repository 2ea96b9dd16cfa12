"""Cameras, where a test needs a marker in mid-air or a count of the pictures drawn."""

import math

import numpy as np
import pytest

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.mujoco.renderer import MujocoRenderer
from kachaka_isaac_sim.scene.body import Body, Kind, Role, ball
from tests.frontends.grpc.images import camera, pixels_of
from tests.frontends.grpc.transforms import map_from, read_tree
from tests.served import HELD

SPAWN = Pose(0.3, -0.2, 0.4)


@pytest.mark.parametrize("profile", ["spec", "measured"])
@pytest.mark.parametrize(
    ("name", "offsets"),
    [
        ("front", [(1.2, 0.9, 0.45), (1.0, -0.7, 0.1)]),
        ("back", [(-1.2, 0.9, 0.45), (-1.0, -0.7, 0.1)]),
        ("tof", [(0.6, 0.3, 0.7), (0.9, -0.3, 0.3)]),
    ],
)
@pytest.mark.slow
def test_a_known_point_projects_onto_its_pixel(serve, profile, name, offsets):
    points = [(*SPAWN.compose(Pose(x, y))[:2], z) for x, y, z in offsets]
    balls = tuple(ball(point, 0.04, "status_light", Role.TRIM) for point in points)
    scenes = [[], [Body("balls", Kind.FURNITURE, Pose(), balls)]]
    plain, marked = (
        serve(profile=profile, at=SPAWN, unmapped=s, shelves=[], pace=HELD) for s in scenes
    )
    info, image = camera(marked.client, name)
    change = np.abs(pixels_of(image).astype(int) - pixels_of(camera(plain.client, name)[1]))
    rows, columns = np.nonzero(change.reshape(image.height, image.width, -1).any(axis=2))
    assert (info.width, info.height, info.header.frame_id) == (
        image.width,
        image.height,
        image.header.frame_id,
    )

    camera_from_map = np.linalg.inv(map_from(read_tree(marked.stub), info.header.frame_id))
    for point in points:
        local = camera_from_map @ (*point, 1)
        u, v, w = np.reshape(info.K, (3, 3)) @ local[:3]
        assert np.reshape(info.P, (3, 4)) @ local == pytest.approx([u, v, w])
        near = np.hypot(columns - u / w, rows - v / w) < 40
        assert math.dist((columns[near].mean(), rows[near].mean()), (u / w, v / w)) < 0.6


def test_only_what_is_read_is_rendered_and_only_once(serve, monkeypatch):
    drawn, draw = [], MujocoRenderer._draw

    def counted(self, shot, *arguments, **options):
        drawn.append(shot.camera)
        return draw(self, shot, *arguments, **options)

    monkeypatch.setattr(MujocoRenderer, "_draw", counted)
    served = serve(pace=HELD)
    served.client.move_to_location("L01", wait_for_completion=False)
    served.run(2)
    served.client.get_back_camera_ros_camera_info()
    assert drawn == []
    served.client.get_back_camera_ros_image()
    served.client.get_back_camera_ros_compressed_image()
    served.run(2)
    assert drawn == [served.simulation.config.cameras.back]
