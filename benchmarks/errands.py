"""Seeded errands from random free starts: how many succeed, and how exactly they end.

Run: python -m benchmarks.errands [--count 200] [--first-seed 0] [--profile spec]
"""

import argparse
import math
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.config.profiles import PROFILES
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.geometry import Floats, Pose, wrap_angle
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.simulation import Simulation

FREE = 0.05  # m between the footprint and everything else, for a pose to count as free


class Report(NamedTuple):
    failure: str  # empty on success
    collisions: int
    arrival: Floats  # the worst miss of ground truth: m, rad
    placement: Floats  # the same for the shelf
    seconds: float  # simulated


def random_free_pose(generator: np.random.Generator, world: World, config: Config) -> Pose:
    outline = robot_footprint(config, towing=False).disc_centres
    obstacles = [
        (body.pose, part.outline)
        for body in world.bodies
        for part in body.parts
        if body.kind is not Kind.ROBOT and part.collides and part.bottom < config.shelf.height
    ]
    x_min, y_min, x_max, y_max = world.ground.floor
    while True:
        pose = Pose(*generator.uniform((x_min, y_min, -math.pi), (x_max, y_max, math.pi)).tolist())
        points = pose.points_to_parent(outline)
        if all(
            rect.signed_distance(frame.points_from_parent(points)).min() >= FREE
            for frame, rect in obstacles
        ):
            return pose


def run_errand(seed: int, profile: str = "spec") -> Report:
    """From a random pose to another, then the whole delivery: fetch, leave, return, charge."""
    config, generator = load_config(profile=profile), np.random.default_rng(seed)
    room = build_room(config, WorldOptions())
    start, goal = (random_free_pose(generator, room, config) for _ in range(2))
    world = build_room(config, WorldOptions(spawns=[start]))
    simulation = Simulation(config, create_engine("mujoco", world, config), seed)
    robot = simulation.robots[0]
    at = {location.id: location.pose for location in world.ground.site.locations}
    steps: list[tuple[model.Command, Pose | None, Pose | None]] = [  # robot's and shelf's goals
        (model.MoveToPose(*goal), goal, None),
        (model.MoveShelf("S01", "L01"), at["L01"], None),
        (model.UndockShelf(), None, at["L01"]),
        (model.ReturnShelf("S01"), None, at["S01_home"]),
        (model.ReturnHome(), at["home"], None),
    ]

    failure, arrival, placement = "", np.zeros(2), np.zeros(2)
    for command, robot_goal, shelf_goal in steps:
        simulation.apply(robot_api.start_command(model.Order(command)))
        while robot.commands.running.value:
            simulation.advance()
        outcome = robot.commands.history.value[-1]
        if outcome.error:
            failure = f"{command} from {start}: {outcome.message}"
            break
        if robot_goal:
            arrival = np.maximum(arrival, _miss(robot.pose, robot_goal))
        if shelf_goal:
            shelf = simulation.engine.pose_of("S01").facing_like(shelf_goal.yaw)
            placement = np.maximum(placement, _miss(shelf, shelf_goal))
    collisions = robot.hardware.collisions.count
    return Report(failure, collisions, arrival, placement, simulation.clock.time)


def _miss(pose: Pose, goal: Pose) -> tuple[float, float]:
    return pose.distance_to(goal), abs(wrap_angle(pose.yaw - goal.yaw))


def main() -> None:
    parser = argparse.ArgumentParser(description="Run seeded errands in the default room.")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--profile", choices=PROFILES, default="spec")
    arguments = parser.parse_args()

    reports = []
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        reports.append(report := run_errand(seed, arguments.profile))
        if report.failure or report.collisions:
            print(f"seed {seed}: {report.collisions} collisions; {report.failure}", flush=True)
    print(f"succeeded: {sum(not report.failure for report in reports)} of {len(reports)}")
    print(f"collisions: {sum(report.collisions for report in reports)}")
    for name in ("arrival", "placement"):
        metres, radians = np.max([getattr(report, name) for report in reports], axis=0)
        print(f"worst {name}: {100 * metres:.1f} cm, {radians:.3f} rad")
    print(f"median errand: {np.median([report.seconds for report in reports]):.0f} simulated s")


if __name__ == "__main__":
    main()
