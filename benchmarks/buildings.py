"""Trips between the named places of a building, level by level.

Run: python -m benchmarks.buildings WORLD [--trips 40] [--seed 0]
"""

import argparse
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.navigation.runner import benchmark_config
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands.model import MoveToLocation, Order
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.site import LocationType
from kachaka_isaac_sim.scene.world import Level
from kachaka_isaac_sim.sim.controls import robot_api, simulator
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import Simulation


def trips(simulation: Simulation, level: Level, count: int, seed: int) -> Iterator[str]:
    """What went wrong on each, or nothing. Every place is a goal before any is one again."""
    robot, cars = simulation.robots[0], {f"{lift.id}_car" for lift in level.lifts}
    places = [each for each in level.site.locations if each.id not in cars]
    places = [each for each in places if each.type is not LocationType.SHELF_HOME]
    order = np.random.default_rng(seed).permutation(len(places))
    for number in range(count if len(places) > 1 else 0):
        start, goal = (places[order[(number + step) % len(places)]] for step in (0, 1))
        (x, y, yaw), hits = start.pose, robot.hardware.collisions.count
        try:
            simulation.apply(simulator.teleport(x, y, yaw, level.id))
        except RobotError as error:
            yield f"{start.id}: {error}"
            continue
        simulation.apply(simulator.press_power_button())
        simulation.apply(robot_api.start_command(Order(MoveToLocation(goal.id))))
        while robot.commands.is_busy:
            simulation.advance()
        outcome = robot.commands.history.value[-1]
        problem = robot.failure.text_of(outcome) if outcome.error else ""
        problem += " It collided." * (robot.hardware.collisions.count > hits)
        yield problem and f"{start.id} to {goal.id}: {problem}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Drive between a building's named places.")
    parser.add_argument("world")
    parser.add_argument("--trips", type=int, help="on each level; by default one to each place")
    parser.add_argument("--seed", type=int, default=0)
    arguments, config, started = parser.parse_args(), benchmark_config(), time.perf_counter()
    world = load_world(arguments.world, config, WorldOptions())
    simulation = Setup(world, config, arguments.seed).start()
    print(f"ready in {time.perf_counter() - started:.1f} s", flush=True)
    for level in world.levels:
        count = arguments.trips or len(level.site.locations) - len(level.lifts)
        problems = list(trips(simulation, level, count, arguments.seed))
        print(f"{level.id}: {problems.count('')} of {len(problems)} arrived", flush=True)
        for problem in filter(None, problems):
            print(f"  {problem}")
    print(f"{simulation.clock.time:.0f} simulated s in {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
