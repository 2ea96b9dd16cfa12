"""The same seeded errands in the warehouse on both clocks: whether they end alike.

Run: python -m benchmarks.adaptive_error [--count 200]
"""

import argparse
import collections
import statistics
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.site import LocationType
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.simulation import Simulation

_OTHER_SEED = 10_000


class Ending(NamedTuple):
    outcome: tuple[object, ...]  # each command's result, the errors and the count of collisions
    pose: Pose
    leap_share: float
    rollbacks: int


def run_errand(number: int, seed: int, adaptive: bool) -> Ending:
    """A shelf to one place, the robot to another. Every tenth goes on to a drop, or into a wall."""
    config, generator = load_config(), np.random.default_rng(number)
    world = load_world("warehouse", config, WorldOptions())
    simulation = Simulation(config, create_engine("mujoco", world, config), seed, adaptive=adaptive)
    places = [each.id for each in world.ground.site.locations if each.type is LocationType.PLAIN]
    first, second = generator.choice(places, 2, replace=False).tolist()
    shelf = world.ground.site.shelves[generator.integers(len(world.ground.site.shelves))].id
    commands: list[model.Command] = [
        model.MoveShelf(shelf, first, True),
        model.MoveToLocation(second),
    ]
    if number % 10 == 0:
        heading = 0.0 if number % 20 else -np.pi / 2
        commands += [model.MoveToPose(26, 3, heading), model.MoveForward(5, 0.3, mute_sensors=True)]
    robot, clock = simulation.robots[0], simulation.adaptive_clock
    for command in commands:
        simulation.apply(robot_api.start_command(model.Order(command)))
        while robot.commands.running.value:
            simulation.advance()
    results, safety = (
        [each.error for each in robot.commands.history.value],
        robot.base.safety,
    )
    return Ending(
        (*results, safety.errors.value, robot.hardware.collisions.count),
        robot.pose,
        clock.leaps / simulation.clock.tick if clock else 0.0,
        clock.rollbacks if clock else 0,
    )


def _three_ways(number: int) -> tuple[Ending, ...]:
    ways = ((number, False), (number, True), (number + _OTHER_SEED, False))
    return tuple(run_errand(number, seed, adaptive) for seed, adaptive in ways)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the adaptive clock with the normal one.")
    parser.add_argument("--count", type=int, default=200)
    with ProcessPoolExecutor() as pool:
        normal, adaptive, reseeded = zip(
            *pool.map(_three_ways, range(parser.parse_args().count)), strict=True
        )
    for title, endings in (("the adaptive clock", adaptive), ("another seed", reseeded)):
        pairs = list(zip(normal, endings, strict=True))
        differing = [number for number, (a, b) in enumerate(pairs) if a.outcome != b.outcome]
        offsets = [1000 * a.pose.distance_to(b.pose) for a, b in pairs]
        print(
            f"{title}: {len(differing)} of {len(pairs)} end differently {differing or ''};"
            f" end poses differ by {statistics.median(offsets):.1f} mm, {max(offsets):.1f} at most"
        )
    print(f"outcomes: {collections.Counter(each.outcome for each in normal)}")
    print(f"periods taken in one step: {statistics.mean(each.leap_share for each in adaptive):.0%}")
    print(f"rollbacks: {sum(each.rollbacks for each in adaptive)}")


if __name__ == "__main__":
    main()
