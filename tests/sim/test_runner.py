import math
import threading
import time
from types import SimpleNamespace

import pytest
from kachaka_api import pb2

from kachaka_isaac_sim.sim import runner as runner_module
from kachaka_isaac_sim.sim.runner import Pace
from tests.driver import command_message
from tests.served import HELD


def test_the_pace_depends_on_whether_a_command_moves_the_robot(serve):
    served = serve(pace=Pace(moving=math.inf, otherwise=0))
    assert served.client.move_to_location("L01").success
    arrived = served.state()["time"]
    served.client.lock(1, wait_for_completion=False)
    served.client.set_robot_velocity(0.1, 0)
    assert served.state()["time"] == arrived > 3


def test_an_error_goes_to_the_caller_and_the_loop_goes_on(serve):
    runner = serve(pace=HELD).runner
    with pytest.raises(ZeroDivisionError):
        runner.call(lambda: 1 / 0).result()
    assert runner.call(lambda: 2).result() == 2


def test_flat_out_at_rest_the_loop_sleeps_now_and_then_so_that_calls_get_in(serve, monkeypatch):
    naps = threading.Semaphore(0)

    def sleep(seconds):
        naps.release()
        time.sleep(seconds)

    clock = SimpleNamespace(monotonic=time.monotonic, sleep=sleep)
    monkeypatch.setattr(runner_module, "time", clock)
    served = serve()
    assert all(naps.acquire(timeout=30) for _ in range(3))
    assert served.simulation.is_all_resting


def test_a_lock_at_the_end_of_a_move_does_not_count_as_moving(serve):
    served = serve(pace=Pace(moving=math.inf, otherwise=0))
    command = command_message("move_forward", 0.3)
    served.stub.StartCommand(
        pb2.StartCommandRequest(
            command=command, lock_on_end={"duration_sec": 100}, tts_on_success="here"
        )
    )
    while not (state := served.state())["last_speech"]:
        assert state["command"]
    assert served.state()["time"] == pytest.approx(state["time"], abs=0.05)
    assert served.client.is_command_running()
