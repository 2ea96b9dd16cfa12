"""`kachaka-sim explore` as a process, on small applications."""

import contextlib
import json
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from benchmarks.explore.cases import BUGS, CAREFUL, KINDS, write_scenario
from tests.process import KACHAKA_SIM, assert_refused, run
from tests.testing.scenarios.files import write
from tests.testing.scenarios.sweeps import contents, press_ctrl_c, until

NUDGES = """
import sys, kachaka_api
robot = kachaka_api.KachakaApiClient(sys.argv[1])
for _ in range(2):
    result = robot.move_forward(0.3)
"""
CHECKS = "    result.success or sys.exit(3)\n"
LAYOUT = "walls: [[[-2, -2], [2, -2], [2, 2], [-2, 2], [-2, -2]]]\nrobots: [{at: [0, 0, 0]}]"
SCENARIO = """
    world: shed.yaml
    program: python app.py {address}
    clock: lockstep
    expect: {robots: {1: [0.6, 0]}}
    explore: {faults: [%s], give_up: [3]}
"""


def project(folder, code=NUDGES, faults="pause"):
    folder.mkdir(exist_ok=True)
    (folder / "app.py").write_text(code)
    write(folder, LAYOUT, "shed")
    return write(folder, SCENARIO % faults)


def explored(file, output, *options):
    done = run("explore", file, "--output", output, *options)
    assert "Traceback" not in done.stderr
    return done, json.loads((output / "explored.json").read_text())


def test_a_finding_fails_from_where_it_lies_until_the_bug_is_fixed(tmp_path):
    folder = tmp_path / "私の app"
    done, told = explored(project(folder), folder / "out", "--runs", "4")
    assert done.returncode == 1, done.stderr
    (finding,) = told["findings"]
    assert (finding["kind"], finding["runs"] > 1) == ("false success", True)
    assert "pause" in done.stdout.partition("Tried:")[2].splitlines()[1]

    moved = shutil.move(folder, tmp_path / "elsewhere")
    found = moved / "out" / finding["file"]
    assert [*found.parent.iterdir()] == [found]
    assert YAML(typ="safe").load(found)["faults"] == [{"fault": "pause", "seconds": 1}]
    again = run("scenario", found, cwd=tmp_path)
    assert again.returncode == 1
    assert finding["result"]["failure"]["sentence"] in again.stderr
    (moved / "app.py").write_text(NUDGES + CHECKS)
    assert run("scenario", found, cwd=tmp_path).returncode == 0


def test_giving_up_honestly_is_no_finding(tmp_path):
    done, told = explored(project(tmp_path, NUDGES + CHECKS), tmp_path / "out", "--runs", "3")
    assert (done.returncode, told["findings"]) == (0, [])
    assert [each["happened"] for each in told["runs"]] == [["pause"]] * 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("steps: [return_home]", "explore needs a program"),
        ("program: [python, -c, pass]", "explore needs clock: lockstep"),
    ],
)
def test_a_scenario_that_cannot_be_searched_is_refused(tmp_path, text, words):
    assert_refused(run("explore", write(tmp_path, text), cwd=tmp_path), words)
    assert not (tmp_path / "kachaka-explored").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "words"),
    [(f"{NUDGES}1 / 0", "must pass with no fault. At "), ("", "must pass with no fault. At 0.0 s")],
)
def test_a_program_that_fails_with_no_fault_is_bad_input(tmp_path, code, words):
    done, told = explored(project(tmp_path, code), tmp_path / "out")
    assert (done.returncode, told["runs"]) == (2, [])
    assert words in done.stderr


@pytest.mark.slow
def test_the_files_are_the_same_with_any_number_of_workers(tmp_path):
    file = project(tmp_path, faults="pause, dropped_connection, latency, app_command")
    for workers in ("1", "3"):
        done, told = explored(file, tmp_path / workers, "--runs", "20", "--workers", workers)
        assert done.returncode == 1
    assert sorted(each["kind"] for each in told["findings"]) == ["crash", "false success"]
    assert any(len(each["faults"]) > 1 for each in told["runs"])
    assert contents(tmp_path / "1") == contents(tmp_path / "3")


@pytest.mark.slow
def test_ctrl_c_keeps_what_was_found(tmp_path):
    output = tmp_path / "out"
    command = [*KACHAKA_SIM, "explore", project(tmp_path), "--runs", "9999", "--output", output]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(command, process_group=0, **pipes) as process,
        contextlib.ExitStack() as s,
    ):
        s.callback(process.kill)
        until(lambda: any(output.glob("found/*.yaml")))
        press_ctrl_c(process)
        printed, complaints = process.communicate()
    assert process.returncode == 130, complaints
    assert "1 finding in " in printed
    (found,) = output.glob("found/*")
    assert run("scenario", found, cwd=tmp_path).returncode == 1


@pytest.mark.slow
@pytest.mark.parametrize("bug", ["SendsAgainWithNoReply", "ReadsTheResultAgain", "ExpectsAShelf"])
def test_a_bug_that_needs_its_moment_is_found_with_the_fewest_faults(tmp_path, bug):
    file = write_scenario(tmp_path, bug, BUGS[bug])
    _, told = explored(file, tmp_path / "out", "--runs", "20")
    (finding,) = told["findings"]
    faults = YAML(typ="safe").load(tmp_path / "out" / finding["file"])["faults"]
    assert sorted(fault["fault"] for fault in faults) == sorted(BUGS[bug])


@pytest.mark.slow
@pytest.mark.parametrize("name", CAREFUL)
def test_a_careful_application_survives_every_kind(tmp_path, name):
    runs = str(len(KINDS) + 4)
    done, told = explored(write_scenario(tmp_path, name), tmp_path / "out", "--runs", runs)
    assert done.returncode == 0, done.stdout
    assert {each["outcome"] for each in told["runs"]} == {"passed"}
    assert len({fault for each in told["runs"] for fault in each["happened"]}) >= len(KINDS) - 3
