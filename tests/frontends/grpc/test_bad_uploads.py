import base64
import json
import struct
import zlib

import numpy as np
import pytest
from kachaka_api import pb2
from PIL import Image

from tests.driver import failure
from tests.frontends.grpc.maps import exported, import_bundle, import_image, saved, two_rooms

PATHS = ["../../outside", "/outside", "..\\outside", "C:\\outside", "a\0b"]


@pytest.fixture
def stocked(simulate, tmp_path, monkeypatch):
    """A robot with one stored map. Whatever the test sends must leave it, and the disk, just so."""

    def snapshot():
        files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
        return files, list(sim.client.get_map_list()), sim.state()

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # where a Simulator keeps its maps
    sim = simulate()
    assert import_bundle(sim, exported(sim)).result.success
    before = snapshot()
    assert before[0], "the stored map is not among the files"
    yield sim
    assert snapshot() == before


def png_that_claims(width, height):
    data = saved(Image.new("L", (8, 8)))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def changed(sim, change):
    document = json.loads(exported(sim))
    change(document)
    return failure(import_bundle(sim, json.dumps(document).encode()).result)


def test_a_truncated_bundle(stocked):
    data = exported(stocked)
    for length in (0, 40, len(data) // 2, len(data) - 1):
        assert failure(import_bundle(stocked, data[:length]).result) == -10


def test_a_foreign_bundle_is_told_that_the_real_format_is_private(stocked):
    for data in (np.random.default_rng(0).bytes(5000), b"PK\x03\x04", b'{"format": "other"}'):
        assert failure(import_bundle(stocked, data).result) == -11
    assert "private" in stocked.client.get_robot_error_code()[-11].title_en


@pytest.mark.parametrize("chunk_size", [1_000_000, 40_000_000])
def test_an_oversized_upload(stocked, chunk_size):
    assert failure(import_bundle(stocked, bytes(33_000_000), chunk_size).result) == -12


@pytest.mark.parametrize("side", [4001, 12_000, 60_000])
def test_a_picture_that_would_unpack_to_too_much(stocked, side):
    bomb = png_that_claims(side, side)
    assert failure(import_image(stocked, bomb).result) == -12
    assert changed(stocked, lambda d: d.update(png=base64.b64encode(bomb).decode())) == -12


def test_a_bundle_of_countless_entries(stocked):
    data = b'{"format": "kachaka-sim-map", "locations": [' + b"{}," * 5_000_000 + b"{}]}"
    assert failure(import_bundle(stocked, data).result) == -12


def test_a_picture_needs_a_charger_that_a_robot_can_stand_on(stocked):
    plan = saved(two_rooms())
    without = pb2.ImportImageAsMapRequest(data=plan, resolution=0.05)
    assert failure(stocked.stub.ImportImageAsMap(iter([without])).result) == -1
    assert failure(import_image(stocked, plan, charger=(7.9, 3.9, 0)).result) == -10


def test_pictures_that_are_no_maps(stocked):
    plan = saved(two_rooms())
    speckled = Image.fromarray(np.random.default_rng(0).random((600, 600)) < 0.5)
    assert failure(import_image(stocked, saved(speckled)).result) == -12
    for data in (plan[:-40], b"text", saved(Image.new("L", (99, 99)))):
        assert failure(import_image(stocked, data).result) == -10
    assert failure(import_image(stocked, plan, charger=(50, 1, 0)).result) == -10
    assert failure(import_image(stocked, plan, charger=(np.nan, 1, 0)).result) == -1
    for resolution in (0, -1, 1e9, np.nan):
        assert failure(import_image(stocked, plan, resolution=resolution).result) == -1


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.update(version=2),
        lambda d: d.update(png="%%%"),
        lambda d: d.update(resolution=float("nan")),
        lambda d: d.update(locations=d["locations"][:2]),
        lambda d: d["locations"].append(d["locations"][0]),
        lambda d: d["shelves"].append(d["shelves"][0] | {"id": "S02"}),
        lambda d: d["shelves"][0].update(home_id="nowhere"),
        lambda d: d["shelves"][0].update(id="robot_1"),
        lambda d: d["shelves"][0].update(pose=[900, 0, 0]),
    ],
)
def test_a_bundle_that_makes_no_sense(stocked, change):
    assert changed(stocked, change) == -10


@pytest.mark.parametrize("path", PATHS)
def test_a_path_in_an_id_or_a_name(stocked, path, tmp_path):
    assert changed(stocked, lambda d: d.update(name=path)) == -10
    assert changed(stocked, lambda d: d["shelves"][0].update(id=path)) == -10
    assert changed(stocked, lambda d: d["locations"][0].update(name=path)) == -10
    assert failure(stocked.client.switch_map(path)) == -8
    assert failure(stocked.client.export_map(path, tmp_path / "export")) == -8
    assert failure(stocked.stub.LoadMapPreview(pb2.LoadMapPreviewRequest(map_id=path)).result) == -8
    assert failure(stocked.stub.AddSound(pb2.AddSoundRequest(name=path, data=b"x")).result) == -1


def test_a_disk_that_fails_in_mid_write(stocked, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert failure(import_bundle(stocked, exported(stocked)).result) == -13
