import asyncio
import subprocess
import sys

import grpc
import pytest
from kachaka_api import pb2
from kachaka_api.generated.kachaka_api_pb2_grpc import KachakaApiStub

from kachaka_isaac_sim.frontends.grpc.stamps import EpochStamps
from tests.served import HELD, after

POLLER = """
import sys
from kachaka_api import KachakaApiClient, pb2
stub = KachakaApiClient(sys.argv[1]).stub
rpcs = (stub.GetError, stub.GetLastCommandResult)
quiet = [(rpc, pb2.GetRequest(metadata=rpc(pb2.GetRequest()).metadata)) for rpc in rpcs]
polls = [rpc.future(request) for rpc, request in quiet * 100]
sys.stdin.read()
"""


def await_tasks(served, condition):
    """Waits until the number of tasks on the server's loop meets `condition`, and returns it."""

    async def count():
        while not condition(tasks := len(asyncio.all_tasks())):
            await asyncio.sleep(0.01)
        return tasks

    return asyncio.run_coroutine_threadsafe(count(), served.server.loop).result()


def test_an_equal_cursor_waits_and_any_other_gets_the_latest(serve):
    served = serve(pace=HELD)
    rpc = served.stub.GetRobotPose
    first = rpc(pb2.GetRequest())
    for cursor in (-1, first.metadata.cursor - 1, first.metadata.cursor + 1, 2**62):
        assert rpc(pb2.GetRequest(metadata={"cursor": cursor})) == first
    with pytest.raises(grpc.RpcError) as quiet:
        rpc(after(first), timeout=0.2)
    assert quiet.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    waiting = rpc.future(after(first))
    served.run(0.1)
    assert waiting.result().metadata.cursor > first.metadata.cursor


def test_one_counter_serves_all_feeds_across_a_reset(serve):
    served = serve(pace=HELD)
    stub = served.stub
    rpcs = (stub.GetRobotPose, stub.GetBatteryInfo, stub.GetCommandState, stub.GetLastCommandResult)
    before = [rpc(pb2.GetRequest()).metadata.cursor for rpc in rpcs]
    served.control("Reset")
    later = [rpc(pb2.GetRequest()).metadata.cursor for rpc in rpcs]
    assert len({*before, *later}) == 8
    assert min(later) > max(before)


def test_a_client_that_is_killed_with_200_polls_open_leaves_nothing(serve):
    served = serve()
    idle = await_tasks(served, lambda _: True)
    command = [sys.executable, "-c", POLLER, served.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as poller:
        await_tasks(served, lambda tasks: tasks >= idle + 400)  # gRPC runs two for each call
        assert served.client.move_forward(0.2).success
        poller.kill()
    assert await_tasks(served, lambda tasks: tasks <= idle) == idle
    assert served.client.move_forward(0.2).success


def test_keepalive_pings_do_not_end_a_quiet_poll(serve):
    options = [
        ("grpc.keepalive_time_ms", 20),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    with grpc.insecure_channel(serve(pace=HELD).address, options) as channel:
        rpc = KachakaApiStub(channel).GetError
        with pytest.raises(grpc.RpcError) as ended:
            # gRPC pings once a second at most, and a strict server hangs up after about five.
            rpc(after(rpc(pb2.GetRequest())), timeout=10)
    assert ended.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED


def test_stamps_follow_simulated_time_and_never_fall_behind_the_wall():
    now = {"simulated": 0.0, "wall": 1000}
    stamps = EpochStamps(lambda: now["simulated"], lambda: now["wall"] * 10**9)

    def stamp(simulated, wall):
        now.update(simulated=simulated, wall=wall)
        return stamps.nanoseconds(simulated) / 1e9

    assert stamp(50, wall=1001) == 1050
    assert stamp(51, wall=1100) == 1100
    assert stamp(61, wall=1101) == 1110
    assert [stamps.nanoseconds(past) / 1e9 for past in (50, 51)] == [1050, 1100]
