"""Speed with all three cameras and the detections read at their full rate.

Run: python -m benchmarks.cameras
"""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from typing import Any

from kachaka_api.aio import KachakaApiClient
from kachaka_api.generated import kachaka_api_pb2 as pb2

from benchmarks.process import Server, server

_FACTORS = (1, 2, 3)
_RUNS = 3
_SECONDS = 8.0  # of wall time in each run


async def measure(running: Server) -> tuple[float, float]:
    """The real-time factor, and the slowest stream's frames for each simulated second."""
    client = KachakaApiClient(running.address)
    stub = client.stub
    rpcs: tuple[Any, ...] = (
        stub.GetFrontCameraRosCompressedImage,
        stub.GetBackCameraRosCompressedImage,
        stub.GetTofCameraRosImage,
        stub.GetObjectDetection,
    )
    for rpc in rpcs:
        await rpc(pb2.GetRequest())  # the first frame builds the scene
    await client.rotate_in_place(400, wait_for_completion=False)
    simulated, wall = running.simulated_time(), time.perf_counter()

    async def count_frames(rpc: Callable[[pb2.GetRequest], Awaitable[Any]]) -> int:
        request, count = pb2.GetRequest(), 0
        while time.perf_counter() < wall + _SECONDS:
            request.metadata.cursor, count = (await rpc(request)).metadata.cursor, count + 1
        return count

    counts = await asyncio.gather(*map(count_frames, rpcs))
    passed = running.simulated_time() - simulated
    return passed / (time.perf_counter() - wall), min(counts) / passed


def main() -> None:
    for factor in _FACTORS:
        rows = []
        for _ in range(_RUNS):
            with server("--realtime", str(factor)) as running:
                rows.append((*asyncio.run(measure(running)), running.peak_megabytes()))
        reached, rate, memory = (statistics.median(column) for column in zip(*rows, strict=True))
        print(
            f"--realtime {factor}: {reached:.2f}× real time,"
            f" {rate:.1f} frames a simulated second, {memory:.0f} MB"
        )


if __name__ == "__main__":
    main()
