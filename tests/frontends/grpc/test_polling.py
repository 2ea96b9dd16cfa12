import grpc
import pytest
from kachaka_api import pb2
from kachaka_api.generated.kachaka_api_pb2_grpc import KachakaApiStub

from tests.driver import after


def test_an_equal_cursor_waits_and_any_other_gets_the_latest(simulate):
    sim = simulate()
    rpc = sim.stub.GetRobotPose
    first = rpc(pb2.GetRequest())
    for cursor in (-1, first.metadata.cursor - 1, first.metadata.cursor + 1, 2**62):
        assert rpc(pb2.GetRequest(metadata={"cursor": cursor})) == first
    with pytest.raises(grpc.RpcError) as quiet:
        rpc(after(first), timeout=0.2)
    assert quiet.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    waiting = rpc.future(after(first))
    sim.step(0.1)
    assert waiting.result().metadata.cursor > first.metadata.cursor


def test_one_counter_serves_all_feeds_across_a_reset(simulate):
    sim = simulate()
    stub = sim.stub
    rpcs = (stub.GetRobotPose, stub.GetBatteryInfo, stub.GetCommandState, stub.GetLastCommandResult)
    before = [rpc(pb2.GetRequest()).metadata.cursor for rpc in rpcs]
    sim.reset()
    later = [rpc(pb2.GetRequest()).metadata.cursor for rpc in rpcs]
    assert len({*before, *later}) == 8
    assert min(later) > max(before)


@pytest.mark.slow
def test_keepalive_pings_do_not_end_a_quiet_poll(simulate):
    options = [
        ("grpc.keepalive_time_ms", 20),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    with grpc.insecure_channel(simulate().address, options) as channel:
        rpc = KachakaApiStub(channel).GetError
        with pytest.raises(grpc.RpcError) as ended:
            # gRPC pings once a second at most, and a strict server hangs up after about five.
            rpc(after(rpc(pb2.GetRequest())), timeout=10)
    assert ended.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
