"""A fleet in the warehouse whose every robot is always on its way to another random pose.

Run: python -m benchmarks.fleet [--robots 10 50] [--seconds 120]
"""

import argparse
import collections
import time

import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.setup import Setup

_AISLES = [(x, y) for x in (2.2, 6.75, 15.75, 20.25, 28.0) for y in range(9, 17)]
_OPEN_FLOOR = [(x, y) for x in range(3, 27) for y in (3.5, 6.5)]


def measure(robots: int, seconds: float) -> str:
    config, generator = load_config(), np.random.default_rng(0)
    simulation = Setup(
        load_world("warehouse", config, WorldOptions(robots=robots)), config, 0
    ).start()
    places = [Pose(*place) for place in (*_AISLES, *_OPEN_FLOOR)]
    free = collections.deque(places[index] for index in generator.permutation(len(places)))
    goals: dict[int, Pose] = {}  # no two robots have the same
    started, rolling = time.perf_counter(), 0
    while simulation.clock.time < seconds:
        for index, robot in enumerate(simulation.robots):
            rolling += not robot.base.at_rest
            if not robot.commands.is_busy:
                free.extend([goals[index]] if index in goals else [])
                goals[index] = free.popleft()
                simulation.apply(
                    robot_api.start_command(model.Order(model.MoveToPose(*goals[index]))), index
                )
        simulation.advance()
    speed = seconds / (time.perf_counter() - started)
    errors = [each.error for robot in simulation.robots for each in robot.commands.history.value]
    cells = (
        robots,
        f"{speed:.1f}×",
        f"{rolling / robots / simulation.clock.tick:.0%}",
        f"{errors.count(None)} of {len(errors)}",
        sum(each.hardware.collisions.count for each in simulation.robots),
    )
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the speed of a navigating fleet.")
    parser.add_argument("--robots", type=int, nargs="+", default=[10, 50])
    parser.add_argument("--seconds", type=float, default=120)
    arguments = parser.parse_args()
    print("| Robots | Speed | In motion | Arrived | Collisions |\n|---|---|---|---|---|")
    for robots in arguments.robots:
        print(measure(robots, arguments.seconds), flush=True)


if __name__ == "__main__":
    main()
