"""Runs a seeded mix of commands on one hard site, and judges each against ground truth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.navigation.layouts import load_site
from benchmarks.navigation.sites import hard_site
from benchmarks.navigation.way import State, WayCheck
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, wrap_angle
from kachaka_isaac_sim.scene.site import LocationType, Site
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.controls.simulator import press_power_button
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.sim.simulation import Simulation

COMMANDS_PER_SITE = 20
_NEAR, _NEAR_ANGLE = 0.05, 0.1  # m and rad by which a success may miss
_TAKEN = 0.6  # m from a parked shelf, within which a location is not worth asking for


class Record(NamedTuple):
    seed: int
    number: int  # of the command on its site, from 0
    command: model.Command
    before: State
    failure: str  # empty on success
    had_way: bool  # only checked after a failure
    miss: str  # what is wrong with a success
    collisions: tuple[str, ...]  # what was hit
    seconds: float  # simulated

    @property
    def problem(self) -> str:
        """A line to print, or nothing if the robot did right."""
        problems = [f"FAILED WITH A WAY: {self.failure}"] if self.failure and self.had_way else []
        problems += [f"WRONG SUCCESS: {self.miss}"] if self.miss else []
        problems += [f"HIT {', '.join(self.collisions)}"] if self.collisions else []
        start = ", ".join(f"{value:.3f}" for value in self.before.pose)
        towing = f" towing {self.before.carried}" if self.before.carried else ""
        where = f"seed {self.seed} #{self.number} {self.command} from ({start}){towing}"
        return f"{where}: {'; '.join(problems)}" if problems else ""


def benchmark_config(profile: str = "spec") -> Config:
    return load_config(settings=["auto_homing.enabled=false"], profile=profile)


def start_site(seed: int, profile: str = "spec") -> Simulation:
    """The caller closes its engine."""
    config = benchmark_config(profile)
    return Setup(load_site(hard_site(seed), config), config, seed).start()


def run_site(seed: int, profile: str = "spec", count: int = COMMANDS_PER_SITE) -> list[Record]:
    simulation = start_site(seed, profile)
    try:
        return list(run_commands(simulation, seed, count))
    finally:
        simulation.engine.close()


def run_commands(
    simulation: Simulation, seed: int, count: int = COMMANDS_PER_SITE
) -> Iterator[Record]:
    """Each command runs only when its record is asked for."""
    robot, site = simulation.robots[0], simulation.world.ground.site
    check = WayCheck(simulation.world, simulation.config)
    hit: list[str] = []
    near = allowed_miss(simulation.config)
    robot.hardware.collisions.collided.listen(lambda collision: hit.append(collision.other))
    simulation.advance()  # the robot feels its charger
    for number in range(count):
        before, began = State.of(simulation), simulation.clock.time
        command = choose_command(np.random.default_rng([seed, 1, number]), site, before)
        hit.clear()
        if robot.base.safety.paused:
            simulation.apply(press_power_button())
        simulation.apply(robot_api.start_command(model.Order(command)))
        while robot.commands.is_busy:
            simulation.advance()
        outcome, seconds = robot.commands.history.value[-1], simulation.clock.time - began
        failure = (outcome.message or outcome.error.name) if outcome.error else ""
        had_way = not failure or check.has_way(before, command)
        miss = "" if failure else _wrong_end(site, command, before, State.of(simulation), near)
        yield Record(seed, number, command, before, failure, had_way, miss, tuple(hit), seconds)


def choose_command(generator: np.random.Generator, site: Site, state: State) -> model.Command:
    def free_location(moved: str) -> str:
        taken = [pose for name, pose in state.shelves.items() if name not in (moved, state.carried)]
        free = [
            location.id
            for location in site.locations
            if location.type is LocationType.PLAIN
            and location.pose.distance_to(state.pose) > _NEAR
            and all(location.pose.distance_to(pose) > _TAKEN for pose in taken)
        ]
        return str(generator.choice(free)) if free else ""

    at = {location.id: location.pose for location in site.locations}
    away = [s.id for s in site.shelves if state.shelves[s.id].distance_to(at[s.home_id]) > _NEAR]
    shelf = str(generator.choice(list(state.shelves)))
    options: list[tuple[float, model.Command]] = [
        (0.01 if state.charging else 1, model.ReturnHome())
    ]
    if location := free_location(state.carried):
        options.append((3, model.MoveToLocation(location)))
    if location := free_location(shelf):
        options += [(2, model.MoveShelf(shelf, location, undock)) for undock in (False, True)]
    if state.carried:
        options += [(2, model.UndockShelf()), (2, model.ReturnShelf())]
    elif away:
        options.append((1.5 * len(away), model.ReturnShelf(str(generator.choice(away)))))
    weights = np.array([weight for weight, _ in options], float)
    return options[generator.choice(len(options), p=weights / weights.sum())][1]


def allowed_miss(config: Config) -> float:
    return _NEAR + config.localization.stopping_error[1]


def missed_by(name: str, pose: Pose, goal: Pose, near: float, with_yaw: bool = True) -> str:
    """Empty if it is near enough."""
    distance, angle = pose.distance_to(goal), abs(wrap_angle(pose.yaw - goal.yaw))
    if distance <= near and (angle <= _NEAR_ANGLE or not with_yaw):
        return ""
    return f"{name} is {distance:.3f} m and {angle:.3f} rad off"


def _wrong_end(site: Site, command: model.Command, before: State, after: State, near: float) -> str:
    at = {location.id: location.pose for location in site.locations}
    homes = {shelf.id: at[shelf.home_id] for shelf in site.shelves}
    goal, carried = None, ""
    shelves = {before.carried: homes[before.carried]} if before.carried else {}
    match command:
        case model.MoveToLocation(location):
            goal, carried, shelves = at[location], before.carried, {}
        case model.MoveShelf(shelf, location, undock):
            shelves[shelf] = at[location]
            goal, carried = (None, "") if undock else (at[location], shelf)
        case model.ReturnShelf(shelf) if shelf:
            shelves[shelf] = homes[shelf]
        case model.UndockShelf():
            shelves = {before.carried: before.shelves[before.carried]}
        case model.ReturnHome():
            goal = site.charger.pose
    misses = [missed_by(name, after.shelves[name], to, near, False) for name, to in shelves.items()]
    misses += [missed_by("the robot", after.pose, goal, near)] if goal else []
    misses += [f"it carries {after.carried or 'nothing'}"] if after.carried != carried else []
    return ", ".join(filter(None, misses))
