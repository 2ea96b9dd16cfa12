"""Every measure of speed with its peer or its floor, taken in turns so that they share the noise.

Run: scripts/benchmark.sh [--rounds 5] [--engine physx]
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks import served
from benchmarks.figures import Figures, print_table
from benchmarks.floors import bare_engine_speed, bare_renderer_speed
from benchmarks.process import server

_AISLES = ["L03", "L01", "L05", "L06"]

_OURS = "Navigating and towing (× real time)"
_PEER = "ir-sim in the same room (× real time)"
_ENGINE = "The bare engine (× real time)"
_CAMERAS = "Three cameras and detection, at most (× real time)"
_RENDERER = "The bare renderer (× real time)"
_NORMAL = "The warehouse, normal clock (× real time)"
_ADAPTIVE = "The warehouse, adaptive clock (× real time)"
_RATIOS = {
    "Ours over ir-sim": (_OURS, _PEER),
    "The bare engine over ours": (_ENGINE, _OURS),
    "The bare renderer over ours": (_RENDERER, _CAMERAS),
    "The adaptive clock over the normal one": (_ADAPTIVE, _NORMAL),
}


def _serving(engine: str, seed: int) -> Figures:
    with server(*served.FLAT_OUT, "--engine", engine, "--seed", str(seed)) as running:
        yield "Start to ready (s)", running.start_seconds
        yield _OURS, served.delivery_speed(running, ["L01"] * 10)
        latency = served.slow_call_milliseconds(running)
        yield f"GetRobotPose beside {served.POLLS} polls, 99th percentile (ms)", latency
        yield "Peak memory (MB)", running.peak_megabytes()
    with server("--realtime", "max", "--no-cameras", "--engine", engine) as running:
        yield "Reset at rest and flat out, the slowest (ms)", served.reset_milliseconds(running)


def _comparisons(seed: int) -> Figures:
    from benchmarks.peer import peer_speed

    yield _PEER, peer_speed()
    yield _ENGINE, bare_engine_speed()
    for title, options in ((_NORMAL, ()), (_ADAPTIVE, ("--adaptive-clock",))):
        with server(
            *served.FLAT_OUT, "--world", "warehouse", "--seed", str(seed), *options
        ) as running:
            yield title, served.delivery_speed(running, _AISLES)
    with server("--realtime", "2") as running:
        frames, factor = served.camera_rates(running)
        yield "Cameras at --realtime 2: reached (× real time)", factor
        yield "Cameras at --realtime 2: frames a simulated second", frames / factor
    # In a process of its own, as OpenGL's threads would stay and disturb the next round.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield _RENDERER, (floor := pool.submit(bare_renderer_speed).result())
    with server("--realtime", str(floor)) as running:  # faster than the cameras can keep up with
        yield _CAMERAS, served.camera_rates(running)[0] / 10
        yield "Peak memory with cameras (MB)", running.peak_megabytes()


def _round(engine: str, seed: int) -> dict[str, float]:
    measured = dict(_serving(engine, seed))
    if engine == "mujoco":
        measured |= _comparisons(seed)
        measured |= {title: measured[a] / measured[b] for title, (a, b) in _RATIOS.items()}
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the simulator's speed.")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--engine", default="mujoco", help="another has no peers or floors")
    arguments = parser.parse_args()
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")

    print_table(_round(arguments.engine, seed).items() for seed in range(arguments.rounds))


if __name__ == "__main__":
    main()
