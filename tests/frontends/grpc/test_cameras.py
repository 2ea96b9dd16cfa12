import math

import cv2
import grpc
import numpy as np
import pytest
from kachaka_api import pb2

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.mujoco.renderer import MujocoRenderer
from kachaka_isaac_sim.scene.body import Body, Kind, Role, ball
from tests.frontends.grpc.images import decoded, pixels_of
from tests.frontends.grpc.transforms import map_from, read_tree
from tests.served import HELD, after

SPAWN = Pose(0.3, -0.2, 0.4)


def camera(client, name):
    info = getattr(client, f"get_{name}_camera_ros_camera_info")()
    return info, getattr(client, f"get_{name}_camera_ros_image")()


@pytest.mark.parametrize("profile", ["spec", "measured"])
@pytest.mark.parametrize(
    ("name", "offsets"),
    [
        ("front", [(1.2, 0.9, 0.45), (1.0, -0.7, 0.1)]),
        ("back", [(-1.2, 0.9, 0.45), (-1.0, -0.7, 0.1)]),
        ("tof", [(0.6, 0.3, 0.7), (0.9, -0.3, 0.3)]),
    ],
)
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


def test_the_sizes_and_intrinsics_of_both_profiles(serve):
    spec, measured = (serve(profile=profile, pace=HELD).client for profile in ("spec", "measured"))
    sizes = [[camera(c, n)[1].width for n in ("front", "back", "tof")] for c in (spec, measured)]
    assert sizes == [[640, 640, 160], [1280, 1280, 160]]
    info = measured.get_front_camera_ros_camera_info()
    assert list(info.K) == [509.8, 0, 627.7, 0, 504.4, 348.6, 0, 0, 1]
    assert (info.distortion_model, len(info.D), len(info.R)) == ("plumb_bob", 5, 9)


@pytest.mark.parametrize("profile", ["spec", "measured"])
def test_tof_depth_is_within_a_centimetre(serve, profile):
    served = serve(profile=profile, at=(1.6, 0.0, 0.1), people=[], shelves=[], pace=HELD)
    info, image = camera(served.client, "tof")
    mount = map_from(read_tree(served.stub), "tof_camera")
    columns, rows = np.meshgrid(np.arange(160), np.arange(120))
    rays = (
        np.dstack((columns, rows, np.ones_like(rows))) @ np.linalg.inv(np.reshape(info.K, (3, 3))).T
    )
    rays = rays @ mount[:3, :3].T
    exact = np.minimum((3 - mount[0, 3]) / rays[..., 0], (2.4 - mount[2, 3]) / rays[..., 2])
    ahead = np.abs(mount[1, 3] + exact * rays[..., 1]) < 1.3  # beyond, there is furniture
    assert ahead.mean() > 0.8
    assert np.abs(pixels_of(image) / 1000 - exact)[ahead].max() < 0.01


def test_tof_reads_zero_beyond_its_range(serve):
    depth = pixels_of(serve("cameras.tof_range=2.5", pace=HELD).client.get_tof_camera_ros_image())
    assert 0.05 < (depth == 0).mean() < 0.95
    assert depth.max() < 2510


def test_compressed_frames_show_the_same_as_raw_ones(serve):
    client = serve(pace=HELD).client
    for name in ("front", "back"):
        raw, packed = (
            camera(client, name)[1],
            getattr(client, f"get_{name}_camera_ros_compressed_image")(),
        )
        assert (packed.header, packed.format) == (raw.header, "jpeg")
        assert np.abs(decoded(packed.data)[..., ::-1].astype(int) - pixels_of(raw)).mean() < 3
    packed = client.get_tof_camera_ros_compressed_image()
    assert packed.format == "16UC1; compressedDepth png"
    assert (decoded(packed.data[12:]) == pixels_of(client.get_tof_camera_ros_image())).all()


@pytest.mark.parametrize("profile", ["spec", "measured"])
@pytest.mark.parametrize("at", [(0, 0, 0), (0.5, 0.2, -0.2)])
def test_opencv_reads_the_qr_code(serve, profile, at):
    frame = serve(profile=profile, at=at, pace=HELD).client.get_front_camera_ros_compressed_image()
    assert cv2.QRCodeDetector().detectAndDecode(decoded(frame.data))[0] == "HELLO KACHAKA"


@pytest.mark.parametrize("yaw", [0, 1.57, 3.14, -1.57])
def test_opencv_matches_features_across_a_turn(serve, yaw):
    served, found = serve(pace=HELD), []
    for heading in (yaw, yaw + 0.15):
        served.control("Teleport", pose=[0, 0, heading])
        frame = decoded(served.client.get_front_camera_ros_compressed_image().data)
        found.append(cv2.ORB_create().detectAndCompute(frame, None))
    (before, described), (later, described_later) = found
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(described, described_later)

    def bearing(point):
        return math.atan((319.5 - point.pt[0]) / 254.9)

    turns = np.array([bearing(before[m.queryIdx]) - bearing(later[m.trainIdx]) for m in matches])
    assert (np.abs(turns - 0.15) < 0.03).sum() > 60


def test_frames_come_at_ten_hertz_and_show_the_present(serve):
    served = serve(pace=HELD)
    rpc = served.stub.GetFrontCameraRosImage
    first = rpc(pb2.GetRequest())
    served.client.rotate_in_place(3, wait_for_completion=False)
    served.run(1)
    turned = rpc(after(first))
    assert turned.image.header.stamp_nsec == served.client.get_ros_imu().header.stamp_nsec
    assert turned.image.data != first.image.data
    served.run(2 / 30)
    assert rpc(pb2.GetRequest()) == turned
    served.run(1 / 30)
    assert rpc(after(turned)).image.header.stamp_nsec > turned.image.header.stamp_nsec
    served.control("Reset")
    assert rpc(pb2.GetRequest()).image.data == first.image.data


def test_a_torch_lights_a_spot_in_its_own_camera(serve):
    served = serve("cameras.dome_light=0", at=(-2, 0.5, math.pi), pace=HELD)

    def lit(front, back):
        served.stub.SetFrontTorchIntensity(pb2.SetFrontTorchIntensityRequest(intensity=front))
        served.stub.SetBackTorchIntensity(pb2.SetBackTorchIntensityRequest(intensity=back))
        return [pixels_of(camera(served.client, name)[1]) for name in ("front", "back")]

    assert not np.any(lit(0, 0))
    (dim, _), (bright, behind) = lit(60, 0), lit(255, 0)
    assert bright[200, 320].mean() > 2 * dim[200, 320].mean() > 40
    assert not bright[:20].any()
    assert not behind.any()
    ahead, behind = lit(0, 255)
    assert behind.any()
    assert not ahead.any()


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


def test_reading_changes_neither_the_run_nor_later_frames(serve):
    ends = []
    for reads in (False, True):
        served = serve(seed=5, pace=HELD)
        client = served.client
        client.move_shelf("S01", "L01", wait_for_completion=False)
        for _ in range(12):
            served.run(1)
            if reads:
                camera(client, "front"), camera(client, "tof"), client.get_object_detection()
        ends.append(
            (served.state(), camera(client, "tof")[1].data, list(client.get_object_detection()[1]))
        )
    assert ends[0] == ends[1]


def test_without_cameras_every_such_call_fails_with_the_reason(serve):
    served = serve("cameras.enabled=false", pace=HELD)
    names = [name for name in vars(served.stub) if "Camera" in name or "ObjectDetection" in name]
    assert len(names) == 11
    for name in names:
        with pytest.raises(grpc.RpcError) as failed:
            getattr(served.stub, name)(pb2.GetRequest())
        assert failed.value.code() == grpc.StatusCode.FAILED_PRECONDITION
        assert "--no-cameras" in failed.value.details()
