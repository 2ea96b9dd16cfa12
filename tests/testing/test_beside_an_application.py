"""The simulator among what an application's environment brings."""

import os
import socket
import sys

import pytest

from tests.process import run

FORKING = """
import math, multiprocessing, sys
from kachaka_api import KachakaApiClient
from kachaka_isaac_sim import Simulator

with Simulator() as sim:
    jobs = math.sqrt, lambda _: KachakaApiClient(sim.address), lambda _: sim.client.get_robot_pose()
    for job in jobs:
        child = multiprocessing.get_context("fork").Process(target=job, args=[4])
        child.start()
        child.join()
        print(child.exitcode, sim.client.get_robot_version() != "")
"""
CALLING = """
from kachaka_api import KachakaApiClient
from kachaka_isaac_sim import Simulator

with Simulator() as sim:
    print(sim.client.get_robot_version() == KachakaApiClient(sim.address).get_robot_version())
"""


def test_a_forked_child_may_compute_and_is_told_to_use_spawn_for_grpc():
    done = run("-c", FORKING, command=[sys.executable])
    assert done.stdout.splitlines() == ["0 True", "1 True", "1 True"]
    assert done.stderr.count('get_context("spawn")') == 2


def test_clients_do_not_ask_a_proxy_for_the_simulator():
    with socket.socket() as proxy:  # it answers nothing
        proxy.bind(("127.0.0.1", 0))
        own = {"https_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}", "no_proxy": "localhost"}
        others = {key: value for key, value in os.environ.items() if "proxy" not in key.lower()}
        assert run("-c", CALLING, command=[sys.executable], env=others | own).stdout == "True\n"


@pytest.mark.slow
def test_a_name_that_the_console_cannot_show_is_no_crash(tmp_path):
    done = run("init", "現場", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, (tmp_path / "現場" / "app.py").exists()) == (0, True)
