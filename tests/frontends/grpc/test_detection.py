import math

import grpc
import pytest

from tests.layouts import block, write_layout
from tests.poses import Pose

EXACT = ("object_detection.box_noise=0", "object_detection.miss_rate=0")
PERSON, SHELF, CHARGER = 1, 2, 3


def detected(sim):
    return {each.label: each for each in sim.client.get_object_detection()[1]}


def test_people_shelves_and_the_charger_are_found_with_the_frames_stamp(simulate):
    sim = simulate(*EXACT)
    header, _ = sim.client.get_object_detection()
    assert header == sim.client.get_front_camera_ros_image().header
    ahead = detected(sim)
    assert set(ahead) == {PERSON, SHELF}
    assert ahead[SHELF].distance_median == pytest.approx(math.hypot(1.29, 1.3), abs=0.2)

    sim.teleport(-1.7304, 0, math.pi)  # the camera is 1 m from its face
    charger = detected(sim)[CHARGER]
    roi = charger.roi
    expected = (319.5 - 0.12 * 254.9, 239.5 - 0.07 * 254.9, 0.24 * 254.9, 0.14 * 254.9)
    assert (roi.x_offset, roi.y_offset, roi.width, roi.height) == pytest.approx(expected, abs=1.5)
    assert charger.distance_median == pytest.approx(1.0, abs=0.01)


def test_an_occluder_cuts_the_box_or_hides_the_object(simulate):
    def person_behind(*obstacles):
        options = {"people": [Pose(2.5, 0, math.pi)], "shelves": [], "unmapped": obstacles}
        return detected(simulate(*EXACT, **options)).get(PERSON)

    whole, cut = person_behind(), person_behind(block(2, -1, 2.1, 1, height=0.7))
    assert cut.roi.y_offset == whole.roi.y_offset
    assert cut.roi.y_offset + cut.roi.height == pytest.approx(240 - 0.63 / 1.79 * 254.9, abs=1.5)
    assert cut.score < whole.score
    assert person_behind(block(2, -1, 2.1, 1, height=2)) is None


def test_nothing_is_found_beyond_five_metres(simulate):
    sim = simulate(*EXACT, people=[Pose(2.7, 0, 0)])
    for x, found in ((-2.3, True), (-2.6, False)):
        sim.teleport(x, 0, 0)
        assert (PERSON in detected(sim)) == found


def test_features_can_be_switched_off(simulate):
    header, features = simulate(
        "api.detection_features=false"
    ).client.get_object_detection_features()
    assert (header.frame_id, list(features)) == ("camera_front", [])


def test_features_without_torch_name_the_extra(simulate, monkeypatch, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('hidden, in case it is installed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(grpc.RpcError) as failed:
        simulate().client.get_object_detection_features()
    assert "python3 scripts/install.py features" in failed.value.details()


def test_a_walker_is_one_person_from_head_to_foot(simulate, tmp_path):
    layout = write_layout(tmp_path, "people: [{path: [[2.5, -1], [2.5, 1]]}]")
    sim = simulate("object_detection.miss_rate=0", world=layout)
    sim.step(1.1)
    (roi,) = (each.roi for each in sim.client.get_object_detection()[1] if each.label == PERSON)
    assert roi.x_offset + roi.width / 2 == pytest.approx(320, abs=15)
    assert roi.height == pytest.approx(255 * 1.7 / 2.25, rel=0.06)
