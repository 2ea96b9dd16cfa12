"""`kachaka-sim scenario --ray` on a real cluster. Run it with scripts/test_ray.sh."""

import os
import signal
import subprocess
import sys
import tempfile

import pytest

from tests.process import assert_refused, run
from tests.testing.explore.test_explore import explored, project
from tests.testing.scenarios.files import ENDLESS, SHORT_DRIVE, write
from tests.testing.scenarios.sweeps import (
    KILLS_ITS_SIMULATOR,
    LINGERING,
    assert_all_end,
    contents,
    noted_ids,
    parent_of,
    press_ctrl_c,
    statuses,
    sweeping,
    swept,
    until,
)

pytestmark = pytest.mark.ray

# It lives until its standard input ends, and so cannot outlive the tests.
HEAD = """
import sys, ray
context = ray.init(
    "local", num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=100_000_000,
    _node_ip_address="127.0.0.1", _temp_dir=sys.argv[1], log_to_driver=False,
)
print(context.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


@pytest.fixture(scope="module", autouse=True)
def isolation():
    """Ray probes outside addresses for its node's IP and for cloud metadata."""
    links = subprocess.check_output(["ip", "-brief", "link", "show", "up"], text=True)
    names = [line.split()[0] for line in links.splitlines() if line.strip()]
    assert names == ["lo"], "Ray may start only in a network namespace; use scripts/test_ray.sh"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps it on 127.0.0.1
        patch.setenv("RAY_AUTH_MODE", "disabled")  # or it would keep a token in the home folder
        yield


@pytest.fixture(scope="module")
def cluster(isolation):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory(prefix="ray") as folder,  # short, for its sockets' names
        subprocess.Popen([sys.executable, "-c", HEAD, folder], **pipes) as head,
    ):
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        yield address


def test_every_file_is_the_same_as_without_ray(tmp_path, cluster):
    office = write(tmp_path, "world: office\nsteps: [{move_to_location: L01}]", "office")
    options = (write(tmp_path, SHORT_DRIVE), office, "--seeds", "2", "--record")
    for output, more in (("local", []), ("ray", ["--ray", cluster])):
        status, printed = swept(tmp_path, *options, *more, output=output)
        assert status == 0, printed
    assert statuses(tmp_path / "ray") == ["passed"] * 4
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")


def test_a_search_finds_the_same_as_without_ray(tmp_path, cluster):
    for output, more in (("local", []), ("ray", ["--ray", cluster])):
        done, _ = explored(project(tmp_path), tmp_path / output, "--runs", "3", *more)
        assert done.returncode == 1, done.stderr
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")


def test_a_run_whose_ray_worker_is_killed_starts_again(tmp_path, cluster):
    files = [write(tmp_path, LINGERING, "busy"), write(tmp_path, SHORT_DRIVE)]
    with sweeping(tmp_path, *files, "--ray", cluster) as process:
        pids = noted_ids(tmp_path / "ids")
        (tmp_path / "go").touch()
        os.kill(parent_of(pids[-1]), signal.SIGKILL)
        printed = process.communicate()
    assert (process.returncode, statuses(tmp_path / "out")) == (0, ["passed"] * 2), printed
    assert_all_end(pids)


def test_a_crashed_or_endless_run_is_told_and_the_rest_go_on(tmp_path, cluster):
    texts = {"crash": KILLS_ITS_SIMULATOR, "endless": ENDLESS, "fine": "steps: [{wait: 0}]"}
    files = [write(tmp_path, text, name) for name, text in texts.items()]
    status, printed = swept(tmp_path, *files, "--ray", cluster, "--timeout", "2")
    assert (status, statuses(tmp_path / "out")) == (1, ["crashed", "timed out", "passed"])
    assert "the simulator was ended by signal 9" in printed
    assert_all_end(noted_ids(tmp_path / "orphan"))


def test_ctrl_c_keeps_what_has_finished_and_ends_the_rest(tmp_path, cluster):
    files = [write(tmp_path, SHORT_DRIVE), write(tmp_path, LINGERING, "busy")]
    with sweeping(tmp_path, *files, "--ray", cluster) as process:
        pids = noted_ids(tmp_path / "ids")
        until(lambda: statuses(tmp_path / "out"))
        press_ctrl_c(process)
        printed, complaints = process.communicate()
    assert (process.returncode, statuses(tmp_path / "out")) == (130, ["passed"]), complaints
    assert printed.startswith("1 passed, 1 not run")
    assert "Traceback" not in complaints
    assert_all_end(pids)


def test_an_address_with_no_cluster_is_refused(tmp_path):
    done = run("scenario", write(tmp_path, SHORT_DRIVE), "--ray", "127.0.0.1:1", cwd=tmp_path)
    assert_refused(done, "--ray 127.0.0.1:1: no cluster can be used there")
    assert not (tmp_path / "kachaka-results").exists()
