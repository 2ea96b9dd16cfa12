"""A little of everything, through the public surface alone.

It is what other systems, other clients and the oldest dependencies are tried with. So it imports
nothing from the other tests.
"""

import io
import json
import subprocess
import sys
import urllib.request

import grpc
import pytest
from kachaka_api import KachakaApiClient
from PIL import Image

pytestmark = pytest.mark.slow

KACHAKA_SIM = [sys.executable, "-m", "kachaka_isaac_sim"]


def run(*arguments, cwd, status=0):
    done = subprocess.run([*KACHAKA_SIM, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_the_main_job_and_the_newest_calls(kachaka_sim):
    client = kachaka_sim.client
    assert client.move_shelf("S01", "L01").success
    assert Image.open(io.BytesIO(client.get_png_map().data)).width > 100
    assert client.return_home().success
    kachaka_sim.expect(happens=[{"delivered": "S01", "to": "L01"}], charging=True)
    with grpc.insecure_channel(kachaka_sim.address) as channel:  # the client may lack these
        assert b"Kitchen" in channel.unary_unary("/kachaka_api.KachakaApi/GetLocationsDigest")(b"")
        assert channel.unary_unary("/kachaka_api.KachakaApi/StopSound")(b"") == b"\n\x02\x08\x01"


@pytest.mark.kachaka_sim("sorting_cell", realtime=0)
def test_the_sorting_cell_sorts_a_parcel(kachaka_sim):
    kachaka_sim.feed_parcel("P1", "box", (0.3, 0.2, 0.15))
    kachaka_sim.step(8)
    assert kachaka_sim.state()["sorted"]["P1"]["exit"] in ("lane_b", "lane_c")  # c with no OpenGL


def test_what_init_writes_passes_its_test_and_has_a_bug_to_find(tmp_path):
    run("init", cwd=tmp_path)
    run("init", cwd=tmp_path, status=2)
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, check=True)
    assert "1 passed" in run("scenario", "scenario.yaml", "--record", cwd=tmp_path)
    results = json.loads((tmp_path / "kachaka-results/results.json").read_text(encoding="utf-8"))
    run("replay", "--headless", results["runs"][0]["files"][0], cwd=tmp_path / "kachaka-results")
    assert "A false success" in run(
        "explore", "scenario.yaml", "--runs", "2", cwd=tmp_path, status=1
    )
    run("run", "--headless", "--", sys.executable, "app.py", "{address}", cwd=tmp_path)


def test_the_server_and_its_viewer_start():
    command = [*KACHAKA_SIM, "serve", "--port", "0", "--viewer-port", "0", "--no-ros"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            page = next(line for line in process.stderr if "viewer at" in line).split()[-1]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(page) as reply:
                assert b"<title>kachaka-sim</title>" in reply.read()
            assert KachakaApiClient(process.stdout.readline().split()[-1]).get_robot_version()
        finally:
            process.kill()
