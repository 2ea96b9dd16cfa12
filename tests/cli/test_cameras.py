import ctypes.util
import os
import sys

import grpc
import numpy as np
import pytest
from kachaka_api import KachakaApiClient
from PIL import Image

from tests.frontends.grpc.images import pixels_of
from tests.process import ROOT, run, started

NO_GL = "the cameras need OpenGL"


def environment(**changes):
    return {
        k: v
        for k, v in os.environ.items()
        if k not in ("DISPLAY", "MUJOCO_GL", "PYOPENGL_PLATFORM")
    } | changes


@pytest.mark.slow
def test_the_detection_demo_saves_a_turn(tmp_path):
    with started("--realtime", "auto", "--set", "object_detection.miss_rate=0") as (_, address):
        demo = run(
            address,
            "--output",
            tmp_path,
            command=[sys.executable, ROOT / "examples/detection_demo.py"],
        )
    assert demo.returncode == 0, demo.stderr
    assert all(label in demo.stdout for label in ("person at", "shelf at", "charger at"))
    pictures = sorted(tmp_path.glob("*.png"))
    assert len(pictures) == 8
    assert (np.array(Image.open(pictures[0])) == (0, 128, 0)).all(
        axis=2
    ).sum() > 1000  # a person's box


def test_the_profile_and_the_dome_light_reach_the_frames():
    with started("--profile", "measured", "--dome-light", "0.1") as (_, address):
        pixels = pixels_of(KachakaApiClient(address).get_front_camera_ros_image())
    assert pixels.shape == (720, 1280, 3)
    assert 15 < pixels.max() <= 26


@pytest.mark.skipif(
    not ctypes.util.find_library("OSMesa") and "CI" not in os.environ, reason="needs libosmesa6"
)
def test_osmesa_takes_over_where_egl_has_no_driver():
    with started(env=environment(__EGL_VENDOR_LIBRARY_FILENAMES="none")) as (_, address):
        assert pixels_of(KachakaApiClient(address).get_front_camera_ros_image()).std() > 20


def test_with_no_opengl_the_robot_runs_and_says_once_what_to_install():
    broken = environment(__EGL_VENDOR_LIBRARY_FILENAMES="none", MUJOCO_GL="egl")
    with started("--realtime", "auto", env=broken) as (process, address):
        while NO_GL not in (line := process.stderr.readline()):
            assert line
        client = KachakaApiClient(address)
        for call in (client.get_front_camera_ros_image, client.get_object_detection):
            with pytest.raises(grpc.RpcError) as failed:
                call()
            assert "apt install libegl1" in failed.value.details()
        assert client.move_forward(0.3).success
        process.terminate()
        assert NO_GL not in process.stderr.read()
