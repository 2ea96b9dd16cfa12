"""Measurements of the whole simulator in a process of its own, through the official client."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from typing import Any

from kachaka_api import KachakaApiClient, aio
from kachaka_api.generated import kachaka_api_pb2 as pb2

from benchmarks.process import Server
from kachaka_isaac_sim.frontends.grpc.control_client import call_control

# Under `max`, the idle moments around the deliveries would add simulated time that costs nothing.
FLAT_OUT = ("--realtime", "auto", "--no-cameras")
POLLS = 50
_DAY = 86_400.0  # s
_CALLS = 500
_RESETS = 10
_CAMERA_SECONDS = 5.0  # of wall time


def queue_deliveries(client: KachakaApiClient, places: list[str]) -> int:
    """Behind a lock, which `proceed` ends, so that the robot is never idle. Returns how many."""
    client.lock(_DAY, wait_for_completion=False)
    for place in places:
        client.move_shelf("S01", place, cancel_all=False, wait_for_completion=False)
        client.return_home(cancel_all=False, wait_for_completion=False)
    return 2 * len(places)


def delivery_speed(running: Server, places: list[str]) -> float:
    """The real-time factor of taking the shelf to each place, and going home after each."""
    client = KachakaApiClient(running.address)
    last = client.stub.GetHistoryList(pb2.GetRequest())
    wanted = len(last.histories) + 1 + queue_deliveries(client, places)
    simulated, wall = running.simulated_time(), time.perf_counter()
    client.proceed()
    while len(last.histories) < wanted:
        last = client.stub.GetHistoryList(pb2.GetRequest(metadata=last.metadata))
    factor = (running.simulated_time() - simulated) / (time.perf_counter() - wall)
    if not all(entry.success for entry in last.histories):
        raise RuntimeError("a delivery failed")
    return factor


def slow_call_milliseconds(running: Server) -> float:
    """The 99th percentile of GetRobotPose, while the robot makes deliveries."""
    client = KachakaApiClient(running.address)
    quiet = pb2.GetRequest(metadata=client.stub.GetError(pb2.GetRequest()).metadata)
    polls = [client.stub.GetError.future(quiet) for _ in range(POLLS)]
    queue_deliveries(client, ["L01"] * 50)
    client.proceed()
    durations = [_milliseconds(client.get_robot_pose) for _ in range(_CALLS)]
    if not client.is_command_running() or any(poll.done() for poll in polls):
        raise RuntimeError("the load ended before the calls did")
    for poll in polls:
        poll.cancel()
    return statistics.quantiles(durations, n=100)[-1]


def reset_milliseconds(running: Server) -> float:
    """The slowest of several, each with its connection."""
    return max(
        _milliseconds(lambda: call_control(running.address, "Reset")) for _ in range(_RESETS)
    )


def camera_rates(running: Server) -> tuple[float, float]:
    """The slowest stream's frames in a second of wall time, and the real-time factor."""
    return asyncio.run(_read_cameras(running))


async def _read_cameras(running: Server) -> tuple[float, float]:
    client = aio.KachakaApiClient(running.address)
    rpcs: tuple[Any, ...] = (
        client.stub.GetFrontCameraRosCompressedImage,
        client.stub.GetBackCameraRosCompressedImage,
        client.stub.GetTofCameraRosImage,
        client.stub.GetObjectDetection,
    )
    for rpc in rpcs:
        await rpc(pb2.GetRequest())  # the first frame builds the scene
    await client.rotate_in_place(400, wait_for_completion=False)
    simulated, started = running.simulated_time(), time.perf_counter()

    async def count_frames(rpc: Callable[[pb2.GetRequest], Awaitable[Any]]) -> int:
        request, count = pb2.GetRequest(), 0
        while time.perf_counter() < started + _CAMERA_SECONDS:
            request.metadata.cursor, count = (await rpc(request)).metadata.cursor, count + 1
        return count

    counts = await asyncio.gather(*map(count_frames, rpcs))
    passed, wall = running.simulated_time() - simulated, time.perf_counter() - started
    return min(counts) / wall, passed / wall


def _milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)
