"""With the real torch. The weights are written here, and served from loopback for the download."""

import hashlib
import http.server
import os
import sys
import threading
from functools import partial

import grpc
import numpy as np
import pytest
from kachaka_api import KachakaApiClient, pb2

from tests.process import run, started

pytestmark = pytest.mark.torch


WRITE_WEIGHTS = """
import sys, torch, torchvision
torch.manual_seed(int(sys.argv[2]))
network = torchvision.models.mobilenet_v3_large()
for layer in network.modules():
    if isinstance(layer, torch.nn.BatchNorm2d):
        layer.momentum = 1.0
network(torch.randn(2, 3, 64, 64))  # untrained statistics would let every picture fade to zero
torch.save(network.state_dict(), sys.argv[1])
"""


def write_weights(path, seed):
    """In another process, as this one has Mesa loaded."""
    done = run("-c", WRITE_WEIGHTS, path, str(seed), command=[sys.executable])
    assert done.returncode == 0, done.stderr
    return path


def features_of(sim):
    _, features = sim.client.get_object_detection_features()
    return {each.name: np.reshape(each.data, each.shape) for each in features}


# Read by the worker at its start: it points torchvision's address for the weights at loopback.
REDIRECT = """
from torchvision.models import MobileNet_V3_Large_Weights
MobileNet_V3_Large_Weights.IMAGENET1K_V2.value.url = {url!r}
"""


@pytest.fixture
def download_folder(tmp_path, monkeypatch):
    """Returns a function that makes a file of a local folder the one to download."""
    (folder := tmp_path / "sim").mkdir()
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()

        def offer(name):
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            (tmp_path / "sitecustomize.py").write_text(REDIRECT.format(url=url))
            probe = (
                "import torchvision as t; print(t.models.MobileNet_V3_Large_Weights.DEFAULT.url)"
            )
            assert run("-c", probe, command=[sys.executable]).stdout.strip() == url
            return folder / name

        yield offer
        server.shutdown()


def test_the_names_and_shapes_and_what_they_depend_on(simulate, tmp_path):
    one, another = (write_weights(tmp_path / f"{seed}.pth", seed) for seed in (1, 2))
    first, again, other = (
        simulate(f"api.detection_weights={weights}", seed=seed)
        for seed, weights in enumerate((one, one, another))
    )
    features = features_of(first)
    assert {name: values.shape for name, values in features.items()} == {
        "p4_out": (1, 96, 14, 25),
        "p5_out": (1, 96, 7, 13),
        "p6_out": (1, 96, 4, 7),
    }
    assert (
        features["p6_out"][..., 1, 1] == features["p5_out"][..., 1:4, 1:4].max(axis=(2, 3))
    ).all()
    assert first.client.get_object_detection_features()[0] == first.client.get_object_detection()[0]
    assert (features_of(again)["p4_out"] == features["p4_out"]).all()
    assert np.abs(features_of(other)["p4_out"] - features["p4_out"]).mean() > 0.01
    first.teleport(0, 0, 2)
    assert np.abs(features_of(first)["p4_out"] - features["p4_out"]).mean() > 0.01


def test_a_failed_download_says_so_and_a_later_one_fills_the_cache(
    simulate, tmp_path, download_folder
):
    data = write_weights(tmp_path / "weights.pth", 1).read_bytes()
    name = f"mobilenet-{hashlib.sha256(data).hexdigest()[:8]}.pth"
    offered, sim = download_folder(name), simulate()
    with pytest.raises(grpc.RpcError) as failed:
        features_of(sim)
    assert "could not download" in failed.value.details()
    assert "api.detection_weights" in failed.value.details()

    offered.write_bytes(data)
    from_file = simulate(f"api.detection_weights={tmp_path / 'weights.pth'}")
    assert (features_of(sim)["p5_out"] == features_of(from_file)["p5_out"]).all()
    assert (tmp_path / "torch/hub/checkpoints" / name).read_bytes() == data


@pytest.mark.parametrize("content", [None, b"not weights"])
def test_a_bad_weights_file_is_named(simulate, tmp_path, content):
    path = tmp_path / "mine.pth"
    if content:
        path.write_bytes(content)
    with pytest.raises(grpc.RpcError) as failed:
        features_of(simulate(f"api.detection_weights={path}"))
    assert f"could not load {path}" in failed.value.details()


def test_the_robot_runs_while_the_weights_load_and_ends_with_its_worker(tmp_path):
    os.mkfifo(stalled := tmp_path / "weights.pth")
    with started("--realtime", "auto", "--set", f"api.detection_weights={stalled}") as (
        process,
        address,
    ):
        client = KachakaApiClient(address)
        call = client.stub.GetObjectDetectionFeatures.future(pb2.GetRequest())
        assert client.move_forward(0.5).success
        assert not call.done()
        process.terminate()
        process.communicate()  # which waits for the worker too, as it shares standard error
    assert process.returncode == 0


def test_features_work_after_frames_have_been_rendered(tmp_path):
    weights = write_weights(tmp_path / "weights.pth", 1)
    with started("--set", f"api.detection_weights={weights}") as (_, address):
        client = KachakaApiClient(address)
        client.get_front_camera_ros_image()
        assert len(client.get_object_detection_features()[1]) == 3
