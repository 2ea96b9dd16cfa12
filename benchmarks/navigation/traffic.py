"""Fleets: whether all robots get through one-lane corridors, and how fast a busy fleet runs.

Run: python -m benchmarks.navigation.traffic --corridors 100 [--first-seed 0] [--disturbed]
     python -m benchmarks.navigation.traffic (--busy LAYOUT_FILE | --office 30) [--seconds 120]
"""

import argparse
import collections
import time
from typing import Any, NamedTuple

import numpy as np

from benchmarks.navigation.fleet_sites import corridor_site, large_office
from benchmarks.navigation.layouts import load_site
from benchmarks.navigation.runner import allowed_miss, benchmark_config, missed_by
from kachaka_isaac_sim.config.profiles import PROFILES
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.site import Location, LocationType
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.controls.simulator import press_power_button
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import Simulation

_TIME_LIMIT = 1800.0  # simulated s: enough for eight robots to take the longest way in turn
_APART = 0.7  # m between the goals of busy robots


class CorridorReport(NamedTuple):
    robots: int
    errors: list[str]  # of each robot's last command
    misses: list[str]  # of those that succeeded
    collisions: list[str]
    seconds: float  # simulated

    @property
    def problems(self) -> list[str]:
        return [*self.errors, *self.misses, *self.collisions]


class BusyReport(NamedTuple):
    speed: float  # × real time
    in_motion: float  # a share of the robots' time
    arrived: int
    failures: collections.Counter[str]
    collisions: list[str]


class _Event(NamedTuple):
    time: float  # s
    robot: int
    request: Request[Any]


def start_corridors(seed: int, profile: str = "spec") -> Simulation:
    """With 2 to 8 robots. The caller closes its engine."""
    config = benchmark_config(profile)
    simulation = Setup(load_site(corridor_site(seed, 2 + seed % 7), config), config, seed).start()
    for robot in simulation.robots:
        robot.hardware.raise_pin()  # it catches only a shelf that stands over the robot
    return simulation


def run_corridors(seed: int, disturbed: bool = False, profile: str = "spec") -> CorridorReport:
    simulation = start_corridors(seed, profile)
    try:
        return drive_to_goals(simulation, seed, disturbed)
    finally:
        simulation.engine.close()


def drive_to_goals(
    simulation: Simulation, seed: int, disturbed: bool = False, time_limit: float = _TIME_LIMIT
) -> CorridorReport:
    robots, clock = simulation.robots, simulation.clock
    goals = _plain_locations(simulation.world)
    events = collections.deque(_schedule(np.random.default_rng([seed, 4]), goals, disturbed))
    collisions = _watch_collisions(simulation)
    while (events or any(each.commands.is_busy for each in robots)) and clock.time < time_limit:
        while events and events[0].time <= clock.time:
            event = events.popleft()
            simulation.apply(event.request, event.robot)
        simulation.advance()
    errors, misses = [], []
    for robot, goal in zip(robots, goals, strict=True):
        where = f"{robot.name} at ({robot.pose.x:.2f}, {robot.pose.y:.2f})"
        if robot.commands.is_busy or not robot.commands.history.value:
            errors.append(f"{where}: it has not arrived after {time_limit:g} s")
        elif (outcome := robot.commands.history.value[-1]).error:
            errors.append(f"{where}: {outcome.message}")
        elif miss := missed_by(robot.name, robot.pose, goal.pose, allowed_miss(robot.base.config)):
            misses.append(miss)
    return CorridorReport(len(robots), errors, misses, collisions, clock.time)


def _schedule(
    generator: np.random.Generator, goals: list[Location], disturbed: bool
) -> list[_Event]:
    events = []
    for robot, goal in enumerate(goals):
        is_late = disturbed and generator.random() < 0.3
        events.append(_Event(generator.uniform(1, 20) if is_late else 0.0, robot, _send_to(goal)))
    if disturbed:
        began, robot, go = events[generator.integers(len(goals))]
        stopped = began + generator.uniform(2, 20)
        resumed = stopped + generator.uniform(2, 20)
        if generator.random() < 0.5:
            events.append(_Event(stopped, robot, robot_api.cancel_command()))
        else:
            events.append(_Event(stopped, robot, robot_api.emergency_stop()))
            events.append(_Event(resumed, robot, press_power_button()))
        events.append(_Event(resumed, robot, go))
    return sorted(events, key=lambda event: event.time)


def run_busy(world: World, config: Config, seconds: float, seed: int = 0) -> BusyReport:
    """Each robot is always on its way to a free location or, if there is none, to its charger."""
    simulation, generator = Setup(world, config, seed).start(), np.random.default_rng([seed, 5])
    robots, places = simulation.robots, _plain_locations(world)
    chargers = world.ground.site.chargers
    goals, collisions = chargers[: len(robots)], _watch_collisions(simulation)
    outcomes: list[model.Outcome] = []
    for robot in robots:
        robot.commands.finished.listen(outcomes.append)
    started, rolling = time.perf_counter(), 0
    while simulation.clock.time < seconds:
        for index, robot in enumerate(robots):
            rolling += not robot.base.at_rest
            if not robot.commands.is_busy:
                free = [
                    place
                    for place in places
                    if all(place.pose.distance_to(goal.pose) > _APART for goal in goals)
                ]
                goal = free[generator.integers(len(free))] if free else chargers[index]
                if goal is not goals[index]:
                    goals[index] = goal
                    simulation.apply(press_power_button(), index)  # a collision may have paused it
                    simulation.apply(_send_to(goal), index)
        simulation.advance()
    speed = seconds / (time.perf_counter() - started)
    simulation.engine.close()
    failures = collections.Counter(outcome.message for outcome in outcomes if outcome.error)
    in_motion = rolling / len(robots) / simulation.clock.tick
    return BusyReport(speed, in_motion, len(outcomes) - failures.total(), failures, collisions)


def _plain_locations(world: World) -> list[Location]:
    return [each for each in world.ground.site.locations if each.type is LocationType.PLAIN]


def _send_to(goal: Location) -> Request[str]:
    return robot_api.start_command(model.Order(model.MoveToLocation(goal.id)))


def _watch_collisions(simulation: Simulation) -> list[str]:
    """A list that grows as they happen."""
    lines: list[str] = []

    def watch(robot: int) -> None:
        name, counter = simulation.robots[robot].name, simulation.robots[robot].hardware.collisions
        counter.collided.listen(
            lambda hit: lines.append(f"{name} hit {hit.other} at {hit.time:.1f} s")
        )

    for robot in range(len(simulation.robots)):
        watch(robot)
    return lines


def _print_corridors(seeds: range, disturbed: bool, profile: str) -> None:
    started, reports = time.perf_counter(), []
    for seed in seeds:
        reports.append(report := run_corridors(seed, disturbed, profile))
        if report.problems:
            print(f"seed {seed}, {report.robots} robots: {'; '.join(report.problems)}", flush=True)
    print(f"all arrived: {sum(not report.problems for report in reports)} of {len(reports)} sites")
    print(f"collisions: {sum(len(report.collisions) for report in reports)}")
    print(f"simulated time: {sum(report.seconds for report in reports):.0f} s")
    print(f"wall time: {time.perf_counter() - started:.0f} s")


def _print_busy(report: BusyReport) -> None:
    print(f"speed: {report.speed:.1f}× real time")
    print(f"in motion: {report.in_motion:.0%}")
    print(f"arrived: {report.arrived} of {report.arrived + report.failures.total()}")
    for message, count in report.failures.most_common():
        print(f"  {count} × {message}")
    print(f"collisions: {len(report.collisions)}", *report.collisions, sep="\n  ")


def main() -> None:
    parser = argparse.ArgumentParser(description="Run fleets through corridors and offices.")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--corridors", type=int, metavar="SITES")
    mode.add_argument("--busy", metavar="LAYOUT_FILE")
    mode.add_argument("--office", type=int, metavar="ROBOTS")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--disturbed", action="store_true", help="delay and interrupt some robots")
    parser.add_argument("--seconds", type=float, default=120, help="simulated, for a busy fleet")
    parser.add_argument("--profile", choices=PROFILES, default="spec")
    arguments = parser.parse_args()
    seed, config = arguments.first_seed, benchmark_config(arguments.profile)
    if arguments.corridors is not None:
        seeds = range(seed, seed + arguments.corridors)
        _print_corridors(seeds, arguments.disturbed, arguments.profile)
        return
    if arguments.busy:
        world = load_world(arguments.busy, config, WorldOptions())
    else:
        world = load_site(large_office(seed, arguments.office), config)
    _print_busy(run_busy(world, config, arguments.seconds, seed))


if __name__ == "__main__":
    main()
