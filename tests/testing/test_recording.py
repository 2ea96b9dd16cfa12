"""The MCAP file, read with the mcap library and drawn by the rules of Foxglove's schemas."""

import collections
import io
import json

import numpy as np
import pytest
import shapely
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory
from scipy.spatial.transform import Rotation

from tests.testing.scenarios.files import result_of, write

SHED = """
    walls: [[[0, 0], [5, 0], [5, 3], [0, 3], [0, 0]]]
    robots: [{at: [1.5, 1.0, 0.4]}]
    people: [{path: [[4.2, 0.8], [4.2, 2.2]]}]
"""
# The teleport puts the scans out of step with the tenths of a second.
STEPS = "steps: [{wait: 0.13}, {teleport: [1.5, 1.2, 0.4]}, {rotate_in_place: 2}, {speak: 棚}]"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    write(folder, SHED, "shed")
    return result_of(folder, f"world: shed.yaml\n{STEPS}", record=True)


@pytest.fixture(scope="module")
def reader(result):
    return make_reader(io.BytesIO(result.files[".mcap"]), validate_crcs=True)


@pytest.fixture(scope="module")
def topics(reader):
    """Each topic's messages, as pairs with their time in ns."""
    found, decoders = collections.defaultdict(list), DecoderFactory()
    for schema, channel, message in reader.iter_messages():
        decode = decoders.decoder_for(channel.message_encoding, schema) or json.loads
        found[channel.topic].append((message.log_time, decode(message.data)))
    return found


def moved(points, position, rotation):
    turn = Rotation.from_quat([rotation.x, rotation.y, rotation.z, rotation.w])
    return turn.apply(points) + np.array([position.x, position.y, position.z])


def floor_outline(cube):
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) / 2
    sized = corners * [cube.size.x, cube.size.y, 0]
    return shapely.Polygon(moved(sized, cube.pose.position, cube.pose.orientation)[:, :2])


def test_the_topics_have_foxgloves_schemas(reader):
    summary = reader.get_summary()
    assert {
        each.topic: summary.schemas[each.schema_id].name for each in summary.channels.values()
    } == {
        "/tf": "foxglove.FrameTransforms",
        "/scene": "foxglove.SceneUpdate",
        "/log": "foxglove.Log",
        "/robot_1/scan": "foxglove.LaserScan",
        "/robot_1/state": "kachaka_sim.State",
    }


def test_every_drawn_thing_has_a_frame_and_can_be_seen(topics):
    ((_, scene),) = topics["/scene"]
    transforms = topics["/tf"][0][1].transforms
    assert {each.parent_frame_id for each in transforms} == {"map"}
    frames = {"map", *(each.child_frame_id for each in transforms)}
    assert {entity.frame_id for entity in scene.entities} == frames
    assert len({entity.id for entity in scene.entities}) == len(scene.entities)
    assert all(entity.frame_locked for entity in scene.entities)
    cylinders = [each for entity in scene.entities for each in entity.cylinders]
    assert {(each.top_scale, each.bottom_scale) for each in cylinders} == {(1, 1)}
    assert all(0 < cube.color.a <= 1 for entity in scene.entities for cube in entity.cubes)


def test_the_scans_of_a_turning_robot_lie_on_the_scenes_walls(topics):
    entities = topics["/scene"][0][1].entities
    fixed = [each for each in entities if each.frame_id == "map" and each.id != "/floor"]
    edges = shapely.union_all(
        [floor_outline(cube).boundary for each in fixed for cube in each.cubes]
    )
    transforms = dict(topics["/tf"])
    assert len(topics["/robot_1/scan"]) > 20
    for time, scan in topics["/robot_1/scan"]:
        assert scan.timestamp.ToNanoseconds() == time
        (robot,) = [t for t in transforms[time].transforms if t.child_frame_id == scan.frame_id]
        ranges = np.array(scan.ranges)
        angles = np.linspace(scan.start_angle, scan.end_angle, len(ranges))
        points = np.stack([ranges * np.cos(angles), ranges * np.sin(angles), 0 * angles], axis=1)
        points = moved(points[np.isfinite(ranges)], scan.pose.position, scan.pose.orientation)
        points = moved(points, robot.translation, robot.rotation)
        assert np.quantile(edges.distance(shapely.points(points[:, :2])), 0.75) < 0.02


def test_it_ends_as_the_run_did(topics, result):
    time, state = topics["/robot_1/state"][-1]
    assert (time / 1e9, state["pose"]) == (pytest.approx(result.time), [*result.robots[0].pose])
    assert "says '棚'" in [line.message for _, line in topics["/log"]]
