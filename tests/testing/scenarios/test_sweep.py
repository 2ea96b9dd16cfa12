"""`kachaka-sim scenario` with local processes."""

import contextlib
import json
import signal

import pytest

from kachaka_isaac_sim.testing.scenarios import worker
from tests.process import assert_refused, run
from tests.testing.scenarios.files import ENDLESS, SHORT_DRIVE, job_of, program, write
from tests.testing.scenarios.sweeps import (
    KILLS_ITS_SIMULATOR,
    LINGERING,
    assert_all_end,
    contents,
    noted_ids,
    press_ctrl_c,
    statuses,
    sweeping,
    swept,
    until,
)


@pytest.mark.slow
def test_every_file_is_the_same_with_any_number_of_workers(tmp_path):
    options = (write(tmp_path, SHORT_DRIVE), "--seeds", "3", "--record", "--workers")
    for count in "12":
        status, printed = swept(tmp_path, *options, count, output=count)
        assert status == 0, printed
        assert "3 passed; see " in printed
        assert "3/3" in printed
    assert len(contents(tmp_path / "1")) == 3 + 2 * 3
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    runs = json.loads((tmp_path / "1" / "results.json").read_text())["runs"]
    assert [each["seed"] for each in runs] == [0, 1, 2]
    assert len({each["robots"][0]["distance"] for each in runs}) == 3


@pytest.mark.slow
def test_a_crashed_or_endless_run_is_told_and_the_rest_go_on(tmp_path):
    texts = {"crash": KILLS_ITS_SIMULATOR, "endless": ENDLESS, "fine": "steps: [{wait: 0}]"}
    files = [write(tmp_path, text, name) for name, text in texts.items()]
    status, printed = swept(tmp_path, *files, "--workers", "1", "--timeout", "1.5")
    assert (status, statuses(tmp_path / "out")) == (1, ["crashed", "timed out", "passed"])
    assert "crash, seed 0, crashed: the simulator was ended by signal 9" in printed
    assert_all_end(noted_ids(tmp_path / "orphan"))


def test_a_simulator_that_hangs_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "_REPORTING", 0.0)
    freezing = program("sh", "-c", "echo $$ $PPID >ids; kill -s STOP $PPID; exec sleep 600")
    with contextlib.closing(worker.Worker()) as runner:
        result = runner.run(job_of(tmp_path, freezing, timeout=3.0))
    assert result.status == "timed out"
    assert result.problems == ["the simulator did not answer after 3 s of wall time"]
    assert_all_end(noted_ids(tmp_path / "ids"))


@pytest.mark.parametrize("how", ["Ctrl-C", "killed"])
@pytest.mark.slow
def test_a_stopped_sweep_keeps_what_has_finished_and_leaves_no_process(tmp_path, how):
    texts = {"done": SHORT_DRIVE, "busy": LINGERING, "never": SHORT_DRIVE}
    files = [write(tmp_path, text, name) for name, text in texts.items()]
    with sweeping(tmp_path, *files, "--workers", "1") as process:
        pids = noted_ids(tmp_path / "ids")
        until(lambda: statuses(tmp_path / "out"))
        press_ctrl_c(process) if how == "Ctrl-C" else process.kill()
        printed, complaints = process.communicate()
    assert process.returncode == (130 if how == "Ctrl-C" else -signal.SIGKILL)
    assert printed.startswith("1 passed, 2 not run") == (how == "Ctrl-C")
    assert "Traceback" not in complaints
    assert statuses(tmp_path / "out") == ["passed"]
    assert_all_end(pids)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["bad.yaml"], "bad.yaml, line 2: steps[0]: 'fly' is no action"),
        (["--ray", "6379"], "--ray '6379' is neither HOST:PORT nor auto"),
        (["--ray", "127.0.0.1:1", "--workers", "2"], "--workers counts local processes"),
    ],
)
def test_bad_input_runs_nothing_and_loses_nothing(tmp_path, arguments, complaint):
    write(tmp_path, program("touch", "ran"), "good")
    write(tmp_path, "steps: [fly]", "bad")
    (tmp_path / "kachaka-results").mkdir()
    (tmp_path / "kachaka-results" / "report.html").write_text("yesterday's")
    before = contents(tmp_path)
    assert_refused(run("scenario", "good.yaml", *arguments, cwd=tmp_path), complaint)
    assert contents(tmp_path) == before
