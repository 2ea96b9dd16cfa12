"""One definition of a control reaches every front end."""

import json
import os
import re
import shutil
import sys

import pytest

from kachaka_isaac_sim import InputError, Simulator
from kachaka_isaac_sim.firmware.commands.model import COMMANDS
from kachaka_isaac_sim.sim.registry import all_controls, public_controls
from tests.process import ROOT, assert_refused, run, started
from tests.testing.scenarios.files import result_of

FROM_PYTHON = """
from kachaka_isaac_sim import Simulator
with Simulator(realtime=0) as sim:
    sim.switch_oven(True)
    sim.set_battery(40)
    sim.step(2)
    print(round(sim.state()["oven"], 6), round(sim.state()["battery"]), sim.set_battery.__doc__)
    sim.reset()
    print(sim.state()["oven"])
"""


@pytest.fixture
def extended(tmp_path):
    """A copy of the package with the device and the control that the manual shows how to add."""
    package = shutil.copytree(ROOT / "kachaka_isaac_sim", tmp_path / "kachaka_isaac_sim")
    shutil.copytree(ROOT / "config", tmp_path / "config")
    manual = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    files = re.findall(r"is `([\w/]+\.py)`:\n\n```python\n(.*?)```", manual, re.DOTALL)
    assert len(files) == 2
    for name, code in files:
        (package / name).write_text(code, encoding="utf-8")
    registry, line = package / "sim" / "registry.py", re.search("add the line `(.*?)`", manual)[1]
    registry.write_text(registry.read_text().replace("SYSTEMS = (", f"SYSTEMS = ({line}"))
    return {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}


@pytest.mark.slow
def test_a_new_device_and_a_new_control_work_everywhere_and_replay(extended, tmp_path):
    done = run("-c", FROM_PYTHON, command=[sys.executable], **extended)
    assert done.stdout == "22.0 40 Set the battery's level, in percent.\n20.0\n", done.stderr

    with started("--no-ros", "--no-cameras", **extended) as (_, address):
        assert run("ctl", "--target", address, "set-battery", "30", **extended).returncode == 0
        assert round(json.loads(run("ctl", "--target", address, "state").stdout)["battery"]) == 30

    steps = "[{switch_oven: on}, {set_battery: {level: 40}}, {wait: 1}]"
    (tmp_path / "trial.yaml").write_text(f"version: 1\nsteps: {steps}\n")
    assert run("scenario", "trial.yaml", **extended).returncode == 0
    (log,) = tmp_path.glob("kachaka-results/runs/*.jsonl")
    assert json.loads(log.read_text().splitlines()[-1])["ending"][0]["oven"] == pytest.approx(21)
    replayed = run("replay", log, "--headless", **extended)
    assert replayed.stdout == "the replay ended exactly as the run did\n"


def test_every_public_control_has_help_and_a_name_of_its_own():
    controls = public_controls()
    assert all(control.help for control in controls.values())
    assert not controls.keys() & {*COMMANDS, "wait", "robot", "expect", "step", "close", "story"}
    aliases = [control.alias for control in all_controls().values() if control.alias]
    assert len({*aliases, *all_controls()}) == len(aliases) + len(all_controls())


def test_ctl_takes_values_in_order_or_by_name():
    with Simulator(realtime=0) as sim:
        for words in (
            "place-box 007 1 0 size=0.2,2,0.3",
            "move 007 x=-1e0 y=0",
            "add-parcel a=b on=S01 size=[0.1,0.1,0.2] mass=2",
        ):
            done = run("ctl", "--target", sim.address, *words.split())
            assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert sim.check("move_forward", -1.5)["obstacle"] == "007"
        assert sim.state()["parcels"]["a=b"] == pytest.approx([1.5, -1.3, 0.84], abs=0.005)


def test_ctl_refuses_a_wrong_value_by_its_name():
    assert_refused(run("ctl", "place-box", "crate", "1", "east"), "place_box: y: should be a")


def test_a_scenario_places_and_removes_things(tmp_path):
    text = """
steps:
  - place_box: [crate, 1, 0]
  - {move_forward: 1.5, expect: -9}
  - remove: crate
  - {remove: crate, expect: -8}
  - add_parcel: {name: P1, at: [-1, 0]}
  - front_stop: off
  - move_forward: 1.0
"""
    result = result_of(tmp_path, text)
    assert (result.status, result.problems) == ("passed", [])


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("place_box: [crate, 1]", "place_box takes name, x, y, yaw, size, level; missing .* 'y'"),
        ("place_box: [crate, 1, 0, 90]", "yaw: should be in radians"),
        ("place_box: {name: c, x: 1, y: 0, size: [1, -1, 1]}", r"size\[1\]: should be greater"),
        ("add_parcel: {name: P, shelf: S01}", "unexpected keyword argument 'shelf'"),
        ("door: [front, open]", "should name one of the doors: none"),
        ("state", "'state' is no action"),
    ],
)
def test_a_wrong_step_is_refused_with_its_line(tmp_path, step, complaint):
    with pytest.raises(InputError, match=rf"line \d+: steps\[0\]: .*{complaint}"):
        result_of(tmp_path, f"steps:\n  - {step}\n")


def test_python_arguments_are_checked_as_the_others_are():
    with Simulator(realtime=0) as sim:
        sim.set_front_stop("off")
        assert not sim.state()["front_stop"]["enabled"]
        with pytest.raises(InputError, match="enabled: should be a valid boolean"):
            sim.set_front_stop("maybe")
        with pytest.raises(InputError, match="x: should be a number"):
            sim.teleport(True, 0)
        with pytest.raises(TypeError):
            sim.teleport(1)
