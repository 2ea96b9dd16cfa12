"""A long sleep, a polling thread, an asyncio timeout and a gRPC deadline, all at once."""

import asyncio
import os
import random  # noqa: TID251 - an application may
import threading
from time import monotonic, sleep

import grpc
import kachaka_api
from kachaka_api import pb2

ADDRESS = os.environ["KACHAKA_SIM_ADDRESS"]
START = monotonic()


def say(*words):
    print(f"{monotonic() - START:.3f}", *words)


def poll():
    client = kachaka_api.KachakaApiClient(ADDRESS)
    client.move_forward(0.5, wait_for_completion=False)
    for _ in range(5):
        sleep(1)
        say("polled", client.get_robot_pose().x, random.random())


async def time_out():
    client = kachaka_api.aio.KachakaApiClient(ADDRESS)
    cursor = (await client.stub.GetShelves(pb2.GetRequest())).metadata.cursor
    unchanged = pb2.GetRequest(metadata=pb2.Metadata(cursor=cursor))
    try:
        await asyncio.wait_for(client.stub.GetShelves(unchanged), 7)
    except asyncio.TimeoutError:  # noqa: UP041 - Python 3.10 runs this too
        say("asyncio-timeout")
    try:
        await client.stub.GetShelves(unchanged, timeout=2)
    except grpc.aio.AioRpcError as error:
        say(f"aio-{error.code().name}")


def miss_deadline():
    stub = kachaka_api.KachakaApiClient(ADDRESS).stub
    cursor = stub.GetLocations(pb2.GetRequest()).metadata.cursor
    try:
        stub.GetLocations(pb2.GetRequest(metadata=pb2.Metadata(cursor=cursor)), timeout=11)
    except grpc.RpcError as error:
        say(error.code().name)


for work in (poll, miss_deadline, lambda: asyncio.run(time_out())):
    threading.Thread(target=work).start()
sleep(30)
say("slept")
