"""Starting and closing Isaac Sim, with a stand-in that behaves as its sources say that Kit does."""

import os
import sys

import pytest

from tests.process import run

_STAND_IN = """
import os, sys, threading

print("Python on import")
if os.environ["FLAW"] == "import":
    sys.exit("Unable to bootstrap inner kit kernel")


class SimulationApp:
    def __init__(self, launch_config):
        assert sys.argv[1:] == []
        print("Python at the start")
        os.write(1, b"native at the start\\n")
        if os.environ["FLAW"] == "start":
            sys.exit(1)

    def update(self):
        os.write(1, b"native later\\n")

    def close(self, wait_for_replicator):
        print("closed", flush=True)
        if os.environ["FLAW"] == "close":
            threading.Event().wait()
"""
_PROGRAM = """
import sys
from kachaka_isaac_sim.cli.serve import exit_now
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.physics.isaac import kit_app

kit_app._LONGEST_CLOSE = 0.2 if sys.argv[1] == "hang" else 60
print("before")
try:
    kit_app.kit_app(window=False).update()
except UnavailableError as error:
    print(error)
    sys.exit(7)
print("ready")
"""


@pytest.fixture
def run_with_kit(tmp_path):
    (tmp_path / "isaacsim").mkdir()
    (tmp_path / "isaacsim" / "__init__.py").touch()
    (tmp_path / "isaacsim" / "simulation_app.py").write_text(_STAND_IN)

    def start(ending="", flaw=""):
        command = [sys.executable, "-c", _PROGRAM + ending]
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "FLAW": flaw}
        return run("hang" if flaw == "close" else "--port", command=command, env=environment)

    return start


@pytest.mark.parametrize(
    ("ending", "status"), [("", 0), ("sys.exit(3)", 3), ("1 / 0", 1), ("exit_now(4)", 4)]
)
def test_its_output_stays_off_ours_and_every_way_out_closes_it(run_with_kit, ending, status):
    done = run_with_kit(ending)
    assert (done.returncode, done.stdout) == (status, "before\nready\n")
    assert "native later" in done.stderr
    assert done.stderr.count("closed") == 1


@pytest.mark.parametrize("flaw", ["import", "start"])
def test_an_exit_at_its_start_becomes_our_error(run_with_kit, flaw):
    done = run_with_kit(flaw=flaw)
    assert done.returncode == 7
    assert done.stdout.startswith("before\nIsaac Sim did not start (SystemExit(")
    assert "doctor --engine isaac" in done.stdout


def test_a_close_that_hangs_still_ends_the_process(run_with_kit):
    done = run_with_kit(flaw="close")
    assert (done.returncode, done.stdout) == (1, "before\nready\n")
