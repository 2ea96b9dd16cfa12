"""Choosing an engine, and USD scenes, as a user does."""

import math
import sys

import grpc
import numpy as np
import pytest
from kachaka_api import KachakaApiClient

from kachaka_isaac_sim import InputError
from kachaka_isaac_sim.cli.diagnosis import isolation
from kachaka_isaac_sim.physics import availability
from kachaka_isaac_sim.physics.selection import resolve_engine
from kachaka_isaac_sim.scene.maps.image import decode_cells
from kachaka_isaac_sim.scene.maps.occupancy import Cell
from tests.driver import call_control
from tests.engines import ENGINES, STAGE_ENGINES
from tests.physics.scenes import ROOM, write_scene
from tests.poses import assert_near
from tests.process import assert_delivers, assert_refused, run, started


def test_an_engine_that_is_not_installed_names_the_remedy_and_the_licence(monkeypatch):
    monkeypatch.setattr(availability, "version_of", lambda _: "")
    assert resolve_engine("auto") == "mujoco"
    with pytest.raises(InputError, match=r"install.py physx.*https://www.nvidia.com"):
        resolve_engine("physx")
    with pytest.raises(InputError, match=r"'\.\[isaac\]'.*https://.*OMNI_KIT_ACCEPT_EULA=YES"):
        resolve_engine("isaac")


def test_isaac_sim_is_chosen_only_once_the_user_has_accepted_its_licence(monkeypatch):
    monkeypatch.setattr(availability, "version_of", lambda _: "6.2.0.0")
    monkeypatch.delenv("OMNI_KIT_ACCEPT_EULA", raising=False)
    with pytest.raises(InputError, match="licence has not been accepted"):
        resolve_engine("auto")
    monkeypatch.setenv("OMNI_KIT_ACCEPT_EULA", "YES")
    assert resolve_engine("auto") == "isaac"


def test_the_doctor_lists_the_parts():
    done = run("doctor")
    rows = {line.split("|")[1].strip(): line for line in done.stdout.splitlines()}
    assert done.returncode == 0
    assert "| ok " in rows["engine mujoco"]
    assert "| ok " in rows["OpenGL egl"] + rows["OpenGL osmesa"]
    assert "scripts/ros_env.sh" in rows["ROS kachaka_interfaces"]


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("engine", ENGINES)
def test_the_self_check_passes_and_leaves_a_report(tmp_path, engine):
    done = run("doctor", "--engine", engine, "--report", tmp_path / "報告")
    cells = [line.split("|")[1:3] for line in done.stdout.splitlines() if line.startswith("| ")]
    results = {check.strip(): result.strip() for check, result in cells}
    assert done.returncode == 0, done.stdout
    physical = ("start", "drive", "scan", "box", "dock", "tow", "drop")
    assert {results[check] for check in physical} == {"ok"}
    assert results["camera"] == results["detection"] == ("n/a" if engine == "physx" else "ok")
    assert (tmp_path / "報告" / "report.md").read_text() == done.stdout
    assert len(list((tmp_path / "報告").glob("*.png"))) == (0 if engine == "physx" else 4)


_FLAWED_CHECKER = """
import json, os, sys, threading
_, check, result = sys.argv[1:]
print("about to", check, flush=True)
if check == "drive":
    os.abort()
if check == "scan":
    sys.exit(0)
if check == "dock" and os.environ.get("HANG"):
    threading.Event().wait()
with open(result, "w") as file:
    json.dump([check, "ok", "measured"], file)
sys.exit(3 if check == "tow" else 0)
"""


def test_no_crash_or_hang_of_one_check_hides_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(isolation, "_CHECKER", (sys.executable, "-S", "-c", _FLAWED_CHECKER))
    found = {each.subject: each for each in isolation.self_check("isaac", tmp_path)}
    failed = {name: each.detail for name, each in found.items() if each.verdict == "FAILED"}
    assert failed == {
        "drive": "it crashed (Aborted) with no result; its last output: about to drive",
        "scan": "it ended with no result; its last output: about to scan",
        "tow": "measured; then it exited with status 3 while it closed",
    }
    assert found["idle"].verdict == "ok"
    monkeypatch.setenv("HANG", "1")
    assert "hung for 0.2 s" in isolation._run_alone("dock", "isaac", tmp_path, 0.2).detail


def test_isaac_sims_scenes_are_named_and_need_isaac_sim():
    assert_refused(run("serve", "--world", "isaac:ofice"), "isaac:office, isaac:hospital")
    assert_refused(run("serve", "--engine", "mujoco", "--world", "isaac:office"), "--engine isaac")


@pytest.mark.physx
def test_the_official_client_does_the_main_job_on_physx_and_is_told_of_the_cameras(tmp_path):
    with started("--engine", "physx", "--realtime", "auto") as (process, address):
        assert_delivers(address)
        assert call_control(address, "State")["collisions"] == 0
        with pytest.raises(grpc.RpcError, match="physx has no cameras") as refusal:
            KachakaApiClient(address).get_front_camera_ros_compressed_image()
        assert refusal.value.code() == grpc.StatusCode.FAILED_PRECONDITION
        process.terminate()
        assert process.wait() == 0


@pytest.mark.parametrize("engine", STAGE_ENGINES)
@pytest.mark.parametrize(
    "style", [{}, {"unit": 0.01, "up": "Y", "floor": -0.7, "solid": False, "meshes": True}]
)
def test_a_usd_scene_is_mapped_and_driven_through(tmp_path, engine, style):
    scene = write_scene(tmp_path / "広間.usda", **style)
    options = ("--engine", engine, "--headless", "--realtime", "auto", "--shelf", "0", "-1.5", "0")
    with started("--world", scene, *options) as (_, address):
        client = KachakaApiClient(address)
        png = client.get_png_map()
        rows, columns = np.nonzero(decode_cells(png.data) == Cell.WALL)
        x = png.origin.x + (columns + 0.5) * png.resolution
        y = png.origin.y + (rows + 0.5) * png.resolution
        inner = (np.abs(x) < 3.5) & (np.abs(y) < 2.5)
        outline = [x[inner].min(), x[inner].max(), y[inner].min(), y[inner].max()]
        assert outline == pytest.approx([1.4, 1.6, -1.2, 1.2], abs=0.025)

        assert client.move_to_pose(2.8, 0, math.pi).success
        assert_near(call_control(address, "State")["pose"], (2.8, 0, math.pi))
        assert client.return_shelf("S01").success
        assert client.return_home().success
        state = call_control(address, "State")
        assert (state["charging"], state["collisions"]) == (True, 0)

        call_control(address, "Teleport", pose=[1.0, 0, 0])
        call_control(address, "FrontStop", enabled=False)
        assert not client.move_forward(1.0, speed=0.2).success
        assert call_control(address, "State")["collisions"] == 1


@pytest.mark.physx
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "there is no such file"),
        (b"", "not a readable USD file"),
        (b"PXR-USDC cut short", "not a readable USD file"),
        (b'#usda 1.0\ndef Xform "A" {', "not a readable USD file"),
        (b'#usda 1.0\ndef Xform "A" {}', "it holds no shapes"),
        (b'#usda 1.0\ndef Xform "A" (references = @gone.usd@) {}', "gone.usd"),
    ],
)
def test_a_broken_scene_is_refused(tmp_path, content, words):
    if content is not None:
        (tmp_path / "bad.usd").write_bytes(content)
    assert_refused(run("serve", "--engine", "physx", "--world", tmp_path / "bad.usd"), words)


@pytest.mark.physx
def test_what_a_scene_cannot_do_is_refused(tmp_path):
    serve = ("serve", "--engine", "physx", "--world", write_scene(tmp_path / "hall.usda"))
    assert_refused(run(*serve, "--engine", "mujoco"), "needs --engine physx")
    assert_refused(run(*serve, "--drop", "0", "1", "1", "1"), "--drop cannot cut")
    assert_refused(run(*serve, "--x", "1.5"), "is not on free floor")
    write_scene(tmp_path / "hall.usda", boxes=ROOM[1:])
    assert_refused(run(*serve), "no solid floor")
