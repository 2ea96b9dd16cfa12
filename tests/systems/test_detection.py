import contextlib

import numpy as np
import pytest

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.engine import Shot
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.systems.robot.detection import detect, detection_window
from tests.rig import Rig

CONFIG = load_config(settings=["cameras.front.size=[200, 200]"])
PERSON = [Body("someone", Kind.PERSON, Pose(), ())]


def detections(width, height, frames, left=20):
    instances = np.full((200, 200), -1, np.int32)
    instances[30 : 30 + height, left : left + width] = 0
    depth, generator = np.ones((200, 200), np.float32), np.random.default_rng(0)
    return [
        each
        for _ in range(frames)
        for each in detect(instances, depth, np.s_[0:200, 0:200], PERSON, CONFIG, generator)
    ]


@pytest.mark.parametrize(
    ("size", "score"), [((10, 15), 0.5), ((125, 160), 0.95), ((170, 170), 0.95)]
)
def test_the_score_grows_with_the_area(size, score):
    scores = [each.score for each in detections(*size, frames=50)]
    assert np.mean(scores) == pytest.approx(score, abs=0.005)
    assert 0 < np.std(scores) < 0.02


def test_less_than_150_pixels_is_nothing():
    assert detections(1, 149, frames=5) == []


def test_edges_move_by_two_pixels_and_two_in_a_hundred_are_missed():
    found = detections(20, 20, frames=4000)
    assert len(found) / 4000 == pytest.approx(0.98, abs=0.006)
    assert {each.x for each in found} == set(range(18, 23))
    assert {each.y + each.height for each in found} == set(range(48, 53))


def test_boxes_stay_inside_the_image():
    found = detections(200, 170, frames=50, left=0)
    assert min(each.x for each in found) == 0
    assert max(each.x + each.width for each in found) == 200


@pytest.mark.parametrize(("world", "low", "high"), [("room", -2.5, 2.5), ("office", 1, 9)])
@pytest.mark.slow
def test_the_window_loses_nothing_of_the_whole_picture(world, low, high):
    rig, generator, count = (
        Rig("object_detection.box_noise=0", world=world),
        np.random.default_rng(0),
        0,
    )
    config, renderer, site = rig.simulation.config, rig.engine.renderer(), rig.engine.world
    for x, y, yaw in generator.uniform(low, high, (80, 3)).tolist():
        with contextlib.suppress(RobotError):
            rig.control("teleport", x, y, 3 * yaw)
        rig.run(0.3)
        shot = Shot("robot_1", config.cameras.front, rig.simulation.placements())
        window = (
            detection_window(site, config, shot.poses["robot_1"], shot.poses) or np.s_[0:1, 0:1]
        )
        found, wanted = (
            detect(
                *renderer.instances(shot, view), view, site.bodies, config, np.random.default_rng(1)
            )
            for view in (window, np.s_[0:480, 0:640])
        )
        assert np.array(found) == pytest.approx(np.array(wanted), abs=1)
        count += len(wanted)
    rig.engine.close()
    assert count > 30
