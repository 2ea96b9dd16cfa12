"""Holds the end of a run against what its scenario expects."""

import math
from collections.abc import Iterator, Sequence

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.scenarios.model import RobotFigures
from kachaka_isaac_sim.testing.scenarios.schema import Expectations, Goal


def unmet(
    expect: Expectations, simulation: Simulation, figures: Sequence[RobotFigures]
) -> Iterator[str]:
    if (count := sum(each.collisions for each in figures)) > expect.collisions:
        yield f"collisions: {count}; at most {expect.collisions} expected"
    if expect.max_time and simulation.clock.time > expect.max_time:
        yield f"it took {simulation.clock.time:.1f} s; at most {expect.max_time:g} expected"
    for robot, each in zip(simulation.robots, figures, strict=True):
        battery, errors = robot.hardware.battery, [*map(int, robot.base.safety.errors.value)]
        clearance = math.inf if each.least_clearance is None else each.least_clearance
        if clearance < (expect.min_clearance or 0):
            yield f"{each.name} came within {clearance:.3f} m, under {expect.min_clearance:g} m"
        if battery.level < (expect.min_battery or 0):
            yield f"{each.name} ended at {battery.level:.1f} %, under {expect.min_battery:g} %"
        if expect.errors is not None and sorted(errors) != sorted(expect.errors):
            expected = [*map(int, expect.errors)]
            yield f"{each.name} ended with the errors {errors}; {expected} expected"
        if expect.charging not in (None, battery.charging):
            yield f"{each.name} is {'' if battery.charging else 'not '}charging"
    robots = {figures[number - 1].name: goal for number, goal in (expect.robots or {}).items()}
    tolerance = expect.tolerance
    if "tolerance" not in expect.model_fields_set:
        tolerance += simulation.config.localization.stopping_error[1]
    for name, goal in (robots | (expect.shelves or {})).items():
        miss = simulation.engine.pose_of(name).distance_to(_pose(goal, simulation))
        if miss > tolerance:
            yield f"{name} ended {miss:.2f} m from {goal if isinstance(goal, str) else list(goal)}"


def _pose(goal: Goal, simulation: Simulation) -> Pose:
    locations = {each.id: each.pose for each in simulation.first_world.ground.site.locations}
    return locations[goal] if isinstance(goal, str) else Pose(*goal)
