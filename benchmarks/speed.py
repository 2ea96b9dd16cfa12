"""Start-up, speed while navigating, memory, and the latency of a call beside open long polls.

Run: python -m benchmarks.speed [OPTIONS OF serve]
"""

import statistics
import sys
import time

from kachaka_api import KachakaApiClient
from kachaka_api.generated import kachaka_api_pb2 as pb2

from benchmarks.process import Server, server

_RUNS = 5
_DELIVERIES = 5
_POLLS = 200
_CALLS = 500


def real_time_factor(running: Server) -> float:
    """The commands are queued beforehand, so that the robot is never idle."""
    client = KachakaApiClient(running.address)
    client.lock(86_400, wait_for_completion=False)
    for _ in range(_DELIVERIES):
        client.move_shelf("S01", "L01", cancel_all=False, wait_for_completion=False)
        client.return_home(cancel_all=False, wait_for_completion=False)
    client.lock(86_400, cancel_all=False, wait_for_completion=False)
    simulated, wall = running.simulated_time(), time.perf_counter()
    client.proceed()
    request = pb2.GetRequest()
    while len((reply := client.stub.GetHistoryList(request)).histories) <= 2 * _DELIVERIES:
        request.metadata.cursor = reply.metadata.cursor
    factor = (running.simulated_time() - simulated) / (time.perf_counter() - wall)
    if not all(entry.success for entry in reply.histories):
        raise RuntimeError("a delivery failed")
    return factor


def slow_call_milliseconds(running: Server) -> float:
    """The 99th percentile of GetRobotPose."""
    client = KachakaApiClient(running.address)
    quiet = pb2.GetRequest(metadata=client.stub.GetError(pb2.GetRequest()).metadata)
    polls = [client.stub.GetError.future(quiet) for _ in range(_POLLS)]
    durations = []
    for _ in range(_CALLS):
        started = time.perf_counter()
        client.get_robot_pose()
        durations.append(1000 * (time.perf_counter() - started))
    for poll in polls:
        poll.cancel()
    return statistics.quantiles(durations, n=100)[-1]


def main() -> None:
    rows = []
    for seed in range(_RUNS):
        with server(
            "--realtime", "max", "--no-cameras", "--seed", str(seed), *sys.argv[1:]
        ) as running:
            factor, latency = real_time_factor(running), slow_call_milliseconds(running)
            rows.append((running.start_seconds, factor, latency, running.peak_megabytes()))
    titles = (
        "start to ready (s)",
        "navigating and towing (× real time)",
        f"GetRobotPose beside {_POLLS} polls, 99th percentile (ms)",
        "peak memory (MB)",
    )
    for title, values in zip(titles, zip(*rows, strict=True), strict=True):
        print(f"{title}: {statistics.median(values):.4g} ({min(values):.4g} to {max(values):.4g})")


if __name__ == "__main__":
    main()
