"""Fleets of growing size on open floor, each robot always on its way to a random pose nearby.

It uses only the public API, so it also measures an earlier release that is first on PYTHONPATH.

Run: python -m benchmarks.open_floor [--robots 20 200] [--seconds 30]
"""

import argparse
import itertools
import json
import math
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from kachaka_isaac_sim import Simulator

_SPACING = 3.5  # m between the middles of the robots' patches
_ROAMING = 1.4  # m from that middle, along each axis
_CHARGER_SPACING = 0.8  # m
_SHORTEST_TRIP = 3.0  # s, on average


def write_hall(folder: Path, robots: int) -> tuple[Path, list[tuple[float, float]]]:
    """A layout whose floor grows with the fleet, and where each robot starts."""
    columns = math.ceil(math.sqrt(robots))
    side, steps = _SPACING * (columns + 1), [_SPACING * (n + 1) for n in range(columns)]
    starts = list(itertools.product(steps, steps))[:robots]
    along = np.arange(1.0, side - 1.0, _CHARGER_SPACING).tolist()
    walls = (
        [(0.3, y, 0) for y in along],
        [(side - 0.3, y, math.pi) for y in along],
        [(x, 0.3, math.pi / 2) for x in along[1:-1]],
        [(x, side - 0.3, -math.pi / 2) for x in along[1:-1]],
    )
    layout = {
        "version": 1,
        "walls": [[[0, 0], [side, 0], [side, side], [0, side], [0, 0]]],
        "robots": [{"at": start} for start in starts],
        "chargers": [{"at": at} for at in itertools.islice(itertools.chain(*walls), robots)],
    }
    (path := folder / "hall.yaml").write_text(json.dumps(layout))
    return path, starts


def measure(robots: int, seconds: float) -> str:
    generator = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path, starts = write_hall(Path(folder), robots)
        sim = Simulator(world=path, realtime=0)
    with sim:
        for robot, start in zip(sim.robots, starts, strict=True):
            for _ in range(math.ceil(seconds / _SHORTEST_TRIP)):
                x, y = start + generator.uniform(-_ROAMING, _ROAMING, 2)
                robot.client.move_to_pose(
                    x, y, generator.uniform(-3, 3), cancel_all=False, wait_for_completion=False
                )
        started = time.perf_counter()
        sim.step(seconds)
        spent = time.perf_counter() - started
        if not all(robot.client.is_command_running() for robot in sim.robots):
            raise RuntimeError("a robot ran out of goals")
        histories: list[Any] = [robot.client.get_history_list() for robot in sim.robots]
        trips = [each.success for history in histories for each in history]
        cells = (
            robots,
            f"{seconds / spent:.2f}",
            f"{1000 * spent / seconds / robots:.1f} ms",
            f"{sum(trips)} of {len(trips)}",
            sum(robot.state()["collisions"] for robot in sim.robots),
        )
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how a fleet's cost grows with its size.")
    parser.add_argument("--robots", type=int, nargs="+", default=[20, 200])
    parser.add_argument("--seconds", type=float, default=30)
    arguments = parser.parse_args()
    print("| Robots | × real time | For a robot's second | Arrived | Collisions |")
    for robots in arguments.robots:
        print(measure(robots, arguments.seconds), flush=True)


if __name__ == "__main__":
    main()
