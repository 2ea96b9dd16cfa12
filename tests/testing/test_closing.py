import os
import sys

from tests.process import run

PROGRAM = """
import grpc, kachaka_api
from kachaka_api import pb2
from kachaka_isaac_sim import Simulator

for _ in range(3):
    with Simulator() as sim:
        own = kachaka_api.KachakaApiClient(sim.address)
        stream = own.stub.GetDynamicTransform(pb2.EmptyRequest())
        next(stream)
        errors = sim.client.stub.GetError(pb2.GetRequest())
        poll = sim.client.stub.GetError.future(pb2.GetRequest(metadata=errors.metadata))
        sim.client.get_robot_pose()
    assert poll.code() == grpc.StatusCode.UNAVAILABLE
"""


def test_closing_prints_nothing_even_with_calls_open():
    environment = {key: value for key, value in os.environ.items() if key != "GRPC_VERBOSITY"}
    done = run("-c", PROGRAM, command=[sys.executable], env=environment)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
