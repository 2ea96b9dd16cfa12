"""The copy of the release's files that is kept beside the project, where there is one."""

import json
import shutil

import pytest
from kachaka_api import KachakaApiClient

from tests.process import ROOT, started
from tests.released.frozen import replayed
from tests.released.surface import command_line, python_api
from tests.testing.scenarios.sweeps import swept

COPY = ROOT.parent / "shared" / "released" / "fc7bd8f"

pytestmark = pytest.mark.skipif(not COPY.is_dir(), reason="the release's files are not here")


def test_its_surface_is_whole():
    surface, commands, classes = (
        json.loads((COPY / "surface.json").read_text()),
        command_line(),
        python_api(),
    )
    for words, flags in surface["commands"].items():
        assert set(commands[words]["flags"]) >= set(flags), words
    for name, members in surface["python"].items():
        for member, released in members.items():
            parameters = classes[name]["members"][member]
            kept = parameters and [each[0] for each in parameters if each[0] in released]
            assert kept == released, member


@pytest.mark.parametrize("world", ["layout.yaml", "snapshot"])
def test_its_worlds_open_with_its_config(simulate, world):
    sim = simulate(world=COPY / world, config=COPY / "config.yaml")
    assert (sim.do("move_shelf", "S01", "L01"), sim.collisions) == (None, 0)


def test_its_bundle_and_its_data_folder_open(tmp_path):
    (stored,) = (shutil.copytree(COPY / "data", tmp_path / "old") / "maps").iterdir()
    (tmp_path / "old" / "maps").chmod(0o700)  # the copy may be read-only
    with started("--no-cameras", "--data-dir", tmp_path / "old") as (_, address):
        client = KachakaApiClient(address)
        for map_id in (stored.stem, client.import_map(COPY / "bundle.json")[1]):
            assert client.switch_map(map_id).success
            assert [shelf.id for shelf in client.get_shelves()] == ["S01"]


@pytest.mark.slow
def test_its_scenario_passes(tmp_path):
    status, printed = swept(tmp_path, COPY / "scenario.yaml")
    assert status == 0, printed


def test_its_log_replays():
    assert replayed(COPY / "run.jsonl") == ["command-000001 succeeded", "command-000002 succeeded"]
