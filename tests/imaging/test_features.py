"""With the real torch. The weights are written here, and served from loopback for the download."""

import dataclasses
import hashlib
import http.server
import threading
from functools import partial

import grpc
import numpy as np
import pytest
from kachaka_api import pb2

from tests.served import HELD

pytestmark = pytest.mark.torch


def write_weights(path, seed):
    import torch
    import torchvision

    torch.manual_seed(seed)
    network = torchvision.models.mobilenet_v3_large()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    network(torch.randn(2, 3, 64, 64))  # untrained statistics would let every picture fade to zero
    torch.save(network.state_dict(), path)
    return path


def features_of(served):
    _, features = served.client.get_object_detection_features()
    return {each.name: np.reshape(each.data, each.shape) for each in features}


@pytest.fixture
def download_folder(tmp_path, monkeypatch):
    """Returns a function that points torchvision's address at a file of a local folder."""
    from torchvision.models import MobileNet_V3_Large_Weights

    (folder := tmp_path / "served").mkdir()
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        published = MobileNet_V3_Large_Weights.IMAGENET1K_V2

        def offer(name):
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            monkeypatch.setattr(published, "_value_", dataclasses.replace(published.value, url=url))
            assert published.url == url
            return folder / name

        yield offer
        server.shutdown()


def test_the_names_and_shapes_and_what_they_depend_on(serve, tmp_path):
    first, again, other = (
        serve(
            f"api.detection_weights={write_weights(tmp_path / f'{n}.pth', seed)}", seed=n, pace=HELD
        )
        for n, seed in enumerate((1, 1, 2))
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
    first.control("Teleport", pose=[0, 0, 2])
    assert np.abs(features_of(first)["p4_out"] - features["p4_out"]).mean() > 0.01


def test_a_failed_download_says_so_and_a_later_one_fills_the_cache(
    serve, tmp_path, download_folder
):
    data = write_weights(tmp_path / "weights.pth", 1).read_bytes()
    name = f"mobilenet-{hashlib.sha256(data).hexdigest()[:8]}.pth"
    offered, served = download_folder(name), serve(pace=HELD)
    with pytest.raises(grpc.RpcError) as failed:
        features_of(served)
    assert "could not download" in failed.value.details()
    assert "api.detection_weights" in failed.value.details()

    offered.write_bytes(data)
    from_file = serve(f"api.detection_weights={tmp_path / 'weights.pth'}", pace=HELD)
    assert (features_of(served)["p5_out"] == features_of(from_file)["p5_out"]).all()
    assert (tmp_path / "torch/hub/checkpoints" / name).read_bytes() == data


@pytest.mark.parametrize("content", [None, b"not weights", {"some": "other network"}])
def test_a_bad_weights_file_is_named(serve, tmp_path, content):
    import torch

    path = tmp_path / "mine.pth"
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif content:
        torch.save(content, path)
    with pytest.raises(grpc.RpcError) as failed:
        features_of(serve(f"api.detection_weights={path}", pace=HELD))
    assert f"could not load {path}" in failed.value.details()


def test_the_robot_moves_while_features_are_computed(serve, tmp_path, monkeypatch):
    from kachaka_isaac_sim.imaging import features

    computing, moved, run = threading.Event(), threading.Event(), features._run

    def held_run(*arguments):
        computing.set()
        moved.wait()
        return run(*arguments)

    monkeypatch.setattr(features, "_run", held_run)
    served = serve(f"api.detection_weights={write_weights(tmp_path / 'weights.pth', 1)}")
    call = served.stub.GetObjectDetectionFeatures.future(pb2.GetRequest())
    computing.wait()
    assert served.client.move_forward(0.5).success
    moved.set()
    assert len(call.result().features) == 3
