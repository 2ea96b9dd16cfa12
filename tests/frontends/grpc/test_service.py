import asyncio

import grpc
import kachaka_api
import pytest
from kachaka_api import pb2
from kachaka_api.aio import ResponseHandler

METHODS = pb2.DESCRIPTOR.services_by_name["KachakaApi"].methods
NO_FEATURES = "api.detection_features=false"  # those have a suite of their own, with torch


def test_every_rpc_of_the_installed_client_answers(simulate):
    stub = simulate(NO_FEATURES).stub
    assert len(METHODS) == 64
    for method in METHODS:
        request = getattr(pb2, method.input_type.name)()
        reply = getattr(stub, method.name)(iter([request]) if method.client_streaming else request)
        if method.server_streaming:
            stream, reply = reply, next(reply)
            stream.cancel()
        assert method.output_type is reply.DESCRIPTOR
        assert reply.ListFields(), method.name


def test_every_getter_waits_on_its_own_cursor(simulate):
    stub = simulate(NO_FEATURES).stub
    getters = [getattr(stub, m.name) for m in METHODS if m.input_type.name == "GetRequest"]
    requests = [pb2.GetRequest(metadata=rpc(pb2.GetRequest()).metadata) for rpc in getters]
    polls = [
        rpc.future(request, timeout=0.5) for rpc, request in zip(getters, requests, strict=True)
    ]
    assert {poll.exception().code() for poll in polls} == {grpc.StatusCode.DEADLINE_EXCEEDED}


@pytest.mark.parametrize("profile", ["spec", "measured"])
def test_every_stream_of_the_aio_client_yields(simulate, profile):
    sim = simulate(NO_FEATURES, profile=profile, realtime="max")
    sim.stub.ActivateLaserScan(pb2.ActivateLaserScanRequest(duration_sec=86_400))

    async def read_all():
        client = kachaka_api.aio.KachakaApiClient(sim.address)
        streams = {n: h.stream() for n, h in vars(client).items() if isinstance(h, ResponseHandler)}
        counts = {}
        for name, stream in streams.items():
            running_data = name.startswith(("ros_", "front_", "object_", "robot_"))
            counts[name] = len([await anext(stream) for _ in range(3 if running_data else 1)])
            await stream.aclose()
        return counts

    counts = asyncio.run(read_all())
    assert len(counts) == 21
    assert counts["front_camera_ros_image"] == 3
