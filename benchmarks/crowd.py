"""Seeded errands in the office, among its five walking people.

Run: python -m benchmarks.crowd [--count 100] [--first-seed 0]
"""

import argparse
import time
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.site import LocationType
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.systems.robot.contacts import Collision

_LONGEST_WAIT = 60.0  # s before the errand, which leaves the people elsewhere each time


class Report(NamedTuple):
    failure: str  # empty on success
    collisions: list[Collision]
    seconds: float  # simulated


def run_errand(seed: int) -> Report:
    """To one location; a shelf to another; then the shelf back, and home."""
    config, generator = load_config(), np.random.default_rng(seed)
    world = load_world("office", config, WorldOptions())
    simulation = Simulation(config, create_engine("mujoco", world, config), seed)
    robot, collisions = simulation.robots[0], list[Collision]()
    robot.hardware.collisions.collided.listen(collisions.append)
    places = [each.id for each in world.ground.site.locations if each.type is LocationType.PLAIN]
    first, second = generator.choice(places, 2, replace=False).tolist()
    shelf = world.ground.site.shelves[generator.integers(len(world.ground.site.shelves))].id
    commands: list[model.Command] = [
        model.Lock(generator.uniform(0.1, _LONGEST_WAIT)),
        model.MoveToLocation(first),
        model.MoveShelf(shelf, second),
        model.ReturnHome(),
    ]
    for command in commands:
        simulation.apply(robot_api.start_command(model.Order(command)))
        while robot.commands.running.value:
            simulation.advance()
        if (outcome := robot.commands.history.value[-1]).error:
            failure = f"{command} at {robot.pose}: {outcome.message}"
            return Report(failure, collisions, simulation.clock.time)
    return Report("", collisions, simulation.clock.time)


def main() -> None:
    parser = argparse.ArgumentParser(description="Run seeded errands among walking people.")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()

    reports, started = [], time.perf_counter()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        reports.append(report := run_errand(seed))
        if report.failure or report.collisions:
            print(f"seed {seed}: {report.failure} {report.collisions}", flush=True)
    seconds = [report.seconds for report in reports]
    print(f"succeeded: {sum(not report.failure for report in reports)} of {len(reports)}")
    print(f"collisions: {sum(len(report.collisions) for report in reports)}")
    print(f"median errand: {np.median(seconds):.0f} simulated s")
    print(f"speed: {sum(seconds) / (time.perf_counter() - started):.0f}× real time")


if __name__ == "__main__":
    main()
