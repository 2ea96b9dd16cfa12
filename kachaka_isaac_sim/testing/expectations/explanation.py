"""Puts a problem into one sentence: what went wrong, to which robot, when and where."""

from collections.abc import Sequence
from typing import NamedTuple

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.world import Level, World
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.events import RunEvent, level_then
from kachaka_isaac_sim.testing.expectations.judging import Problem
from kachaka_isaac_sim.testing.picture import named

_AT, _NEAR = 0.3, 3.0  # m from a location
_SAME_TIME = 0.1  # s
# The keys of the problems that a failed command may have led to.
OUTCOMES = ("happens", "in_order", "charging", "position", "status")


class Explanation(NamedTuple):
    sentence: str
    event: RunEvent  # the moment to look at
    place: tuple[float, float]
    where: str  # that place, in words


def explain(problem: Problem, simulation: Simulation, events: Sequence[RunEvent]) -> Explanation:
    event, what = problem.event or _ending(problem, simulation, events), problem.text
    if problem.key == "collisions":
        what = f"it {event.text}"
    elif problem.key == "step" and (failed := _failure_at(event, events)):
        event, what = failed, failed.text
    elif problem.key.startswith("never") and event.is_trouble:
        what = f"{'it ' * (event.kind == 'collided')}{event.text}, which must not happen"
    elif problem.key.startswith(OUTCOMES) and (failed := _unmended(event, events)):
        event, what = failed, f"{failed.text}; {what}"
    place = event.place or (None if event.is_trouble else problem.place) or event.pose[:2]
    world = simulation.world
    level = level_then(event, events, world)
    sentence = f"At {event.time:.1f} s, with {event.robot} at {_in_words(event.pose, level, world)}"
    return Explanation(f"{sentence}, {what}.", event, place, _in_words(place, level, world))


def _in_words(point: Sequence[float], level: Level, world: World) -> str:
    """The coordinates, and the nearest location if there is one around."""
    x, y = (round(value, 2) + 0.0 for value in point[:2])  # which leaves no negative zero
    locations, pose = level.site.locations, Pose(x, y)
    nearest = min(locations, key=lambda each: each.pose.distance_to(pose))
    distance = nearest.pose.distance_to(pose)
    relation = "on" if distance <= _AT else f"{distance:.1f} m from"
    on_level = f" on {level.id}" * (len(world.levels) > 1)
    return f"({x:.2f}, {y:.2f}){on_level}" + f", {relation} {named(nearest)}" * (distance <= _NEAR)


def _ending(problem: Problem, simulation: Simulation, events: Sequence[RunEvent]) -> RunEvent:
    """With the robot that the problem names, or else the one that last had trouble."""
    robots = {robot.name: robot for robot in simulation.robots}
    last = max(events[::-1], key=lambda each: each.is_trouble, default=None)
    robot = robots[problem.robot or (last.robot if last else simulation.robots[0].name)]
    return RunEvent(simulation.clock.time, robot.name, "end", "", robot.pose)


def _failure_at(moment: RunEvent, events: Sequence[RunEvent]) -> RunEvent | None:
    then = (each for each in events[::-1] if abs(each.time - moment.time) <= _SAME_TIME)
    return next((e for e in then if (e.kind, e.robot) == ("failed", moment.robot)), None)


def _unmended(moment: RunEvent, events: Sequence[RunEvent]) -> RunEvent | None:
    """The robot's first failed command that no success of the same command made up for."""
    failed: dict[str, RunEvent] = {}
    for event in events:
        if event.robot == moment.robot and event.time <= moment.time and event.is_ordered:
            if event.kind == "failed":
                failed.setdefault(event.command, event)
            elif event.kind == "succeeded":
                failed.pop(event.command, None)
    return next(iter(failed.values()), None)
