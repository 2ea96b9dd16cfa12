import math

import pytest

from kachaka_isaac_sim.sim.runner import Pace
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
