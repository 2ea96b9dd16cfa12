import math

import cv2
import grpc
import numpy as np
import pytest
from kachaka_api import pb2

from tests.driver import after
from tests.frontends.grpc.images import camera, decoded, pixels_of
from tests.frontends.grpc.transforms import map_from, read_tree


def test_the_sizes_and_intrinsics_of_both_profiles(simulate):
    spec, measured = (simulate(profile=profile).client for profile in ("spec", "measured"))
    sizes = [[camera(c, n)[1].width for n in ("front", "back", "tof")] for c in (spec, measured)]
    assert sizes == [[640, 640, 160], [1280, 1280, 160]]
    info = measured.get_front_camera_ros_camera_info()
    assert list(info.K) == [509.8, 0, 627.7, 0, 504.4, 348.6, 0, 0, 1]
    assert (info.distortion_model, len(info.D), len(info.R)) == ("plumb_bob", 5, 9)


@pytest.mark.parametrize("profile", ["spec", "measured"])
def test_tof_depth_is_within_a_centimetre(simulate, profile):
    sim = simulate(profile=profile, spawn=(1.6, 0.0, 0.1), people=[], shelves=[])
    info, image = camera(sim.client, "tof")
    mount = map_from(read_tree(sim.stub), "tof_camera")
    columns, rows = np.meshgrid(np.arange(160), np.arange(120))
    rays = (
        np.dstack((columns, rows, np.ones_like(rows))) @ np.linalg.inv(np.reshape(info.K, (3, 3))).T
    )
    rays = rays @ mount[:3, :3].T
    exact = np.minimum((3 - mount[0, 3]) / rays[..., 0], (2.4 - mount[2, 3]) / rays[..., 2])
    ahead = np.abs(mount[1, 3] + exact * rays[..., 1]) < 1.3  # beyond, there is furniture
    assert ahead.mean() > 0.8
    assert np.abs(pixels_of(image) / 1000 - exact)[ahead].max() < 0.01


def test_tof_reads_zero_beyond_its_range(simulate):
    depth = pixels_of(simulate("cameras.tof_range=2.5").client.get_tof_camera_ros_image())
    assert 0.05 < (depth == 0).mean() < 0.95
    assert depth.max() < 2510


def test_compressed_frames_show_the_same_as_raw_ones(simulate):
    client = simulate().client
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
def test_opencv_reads_the_qr_code(simulate, profile, at):
    frame = simulate(profile=profile, spawn=at).client.get_front_camera_ros_compressed_image()
    assert cv2.QRCodeDetector().detectAndDecode(decoded(frame.data))[0] == "HELLO KACHAKA"


@pytest.mark.parametrize("yaw", [0, 1.57, 3.14, -1.57])
def test_opencv_matches_features_across_a_turn(simulate, yaw):
    sim, found = simulate(), []
    for heading in (yaw, yaw + 0.15):
        sim.teleport(0, 0, heading)
        frame = decoded(sim.client.get_front_camera_ros_compressed_image().data)
        found.append(cv2.ORB_create().detectAndCompute(frame, None))
    (before, described), (later, described_later) = found
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(described, described_later)

    def bearing(point):
        return math.atan((319.5 - point.pt[0]) / 254.9)

    turns = np.array([bearing(before[m.queryIdx]) - bearing(later[m.trainIdx]) for m in matches])
    assert (np.abs(turns - 0.15) < 0.03).sum() > 60


def test_frames_come_at_ten_hertz_and_show_the_present(simulate):
    sim = simulate()
    rpc = sim.stub.GetFrontCameraRosImage
    first = rpc(pb2.GetRequest())
    sim.client.rotate_in_place(3, wait_for_completion=False)
    sim.step(1)
    turned = rpc(after(first))
    assert turned.image.header.stamp_nsec == sim.client.get_ros_imu().header.stamp_nsec
    assert turned.image.data != first.image.data
    sim.step(2 / 30)
    assert rpc(pb2.GetRequest()) == turned
    sim.step(1 / 30)
    assert rpc(after(turned)).image.header.stamp_nsec > turned.image.header.stamp_nsec
    sim.reset()
    assert rpc(pb2.GetRequest()).image.data == first.image.data


def test_a_torch_lights_a_spot_in_its_own_camera(simulate):
    sim = simulate("cameras.dome_light=0", spawn=(-2, 0.5, math.pi))

    def lit(front, back):
        sim.stub.SetFrontTorchIntensity(pb2.SetFrontTorchIntensityRequest(intensity=front))
        sim.stub.SetBackTorchIntensity(pb2.SetBackTorchIntensityRequest(intensity=back))
        return [pixels_of(camera(sim.client, name)[1]) for name in ("front", "back")]

    assert not np.any(lit(0, 0))
    (dim, _), (bright, behind) = lit(60, 0), lit(255, 0)
    assert bright[200, 320].mean() > 2 * dim[200, 320].mean() > 40
    assert not bright[:20].any()
    assert not behind.any()
    ahead, behind = lit(0, 255)
    assert behind.any()
    assert not ahead.any()


def test_reading_changes_neither_the_run_nor_later_frames(simulate):
    ends = []
    for reads in (False, True):
        sim = simulate(seed=5)
        client = sim.client
        client.move_shelf("S01", "L01", wait_for_completion=False)
        for _ in range(12):
            sim.step(1)
            if reads:
                camera(client, "front"), camera(client, "tof"), client.get_object_detection()
        ends.append(
            (sim.state(), camera(client, "tof")[1].data, list(client.get_object_detection()[1]))
        )
    assert ends[0] == ends[1]


def test_without_cameras_every_such_call_fails_with_the_reason(simulate):
    sim = simulate("cameras.enabled=false")
    names = [name for name in vars(sim.stub) if "Camera" in name or "ObjectDetection" in name]
    assert len(names) == 11
    for name in names:
        with pytest.raises(grpc.RpcError) as failed:
            getattr(sim.stub, name)(pb2.GetRequest())
        assert failed.value.code() == grpc.StatusCode.FAILED_PRECONDITION
        assert "--no-cameras" in failed.value.details()
