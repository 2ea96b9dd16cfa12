"""Faults of the world around the robot."""

import contextlib
import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from kachaka_isaac_sim.config.values import Position, Positive
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, validate_pose
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.sim.faults.fault import Lasting, Undo
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.props import Props

_OUT_OF_SIGHT = (2.5, 3.0, 3.5, 2.0, 1.5, 1.0)  # m from a shelf's place, the best first
_BEARINGS = 16
_WAY_ROUND = 0.3  # m of floor around a shelf that is put aside
_BARRIER_DEPTH, _BARRIER_HEIGHT = 0.1, 0.5  # m
_FURTHER = (0.0, 0.3, 0.6, 0.9)  # m, if something stands where the barrier should


class ShelfMoved(Lasting):
    """Someone has pushed a shelf elsewhere, unknown to the robot. With `seconds`, it comes back."""

    shelf: str | None = None
    to: Position | None = None

    stacks: ClassVar[bool] = True

    def start(self, simulation: Simulation, robot: Robot) -> Undo | None:
        memory = robot.base.memory
        shelves = [each.id for each in memory.shelves_here()]
        shelves += [body.name for body in simulation.world.unregistered_shelves]
        shelf = self.shelf or next(iter(shelves), "")
        if shelf not in shelves:
            memory.shelf(shelf)  # raises, and lists those that it knows
        before = simulation.engine.pose_of(shelf)
        self._push(shelf, simulation, robot)
        aside = simulation.engine.pose_of(shelf)

        def put_back() -> None:
            is_there = any(body.name == shelf for body in simulation.world.bodies)
            if is_there and simulation.engine.pose_of(shelf).distance_to(aside) < _WAY_ROUND:
                simulation.run(Props.move(shelf, *before), robot)

        return put_back if self.seconds else None

    def _push(self, shelf: str, simulation: Simulation, robot: Robot) -> None:
        if self.to:
            validate_pose(*self.to)
            simulation.run(Props.move(shelf, *self.to), robot)
            return None
        for pose in _places_aside(simulation, shelf):
            try:
                return simulation.run(Props.move(shelf, *pose), robot)
            except RobotError as error:
                if error.code is not ErrorCode.PLACE_TAKEN:
                    raise
        raise RobotError(ErrorCode.PLACE_TAKEN, f"there is no room near {shelf}; say where with to")


def _places_aside(simulation: Simulation, shelf: str) -> Iterator[Pose]:
    """On open floor, and clear of the places that robots are sent to."""
    level, start = simulation.level_of(shelf), simulation.engine.pose_of(shelf)
    outline = shelf_outline(simulation.config.shelf).grown(_WAY_ROUND)
    grid = np.stack(np.meshgrid(*np.linspace(outline[:2], outline[2:], 30).T), axis=-1)
    taken = [each.pose for each in level.site.locations]
    taken += [robot.pose for robot in simulation.robots]
    for distance, turn in itertools.product(_OUT_OF_SIGHT, range(_BEARINGS)):
        pose = (
            start._replace(yaw=math.tau * turn / _BEARINGS).ahead(distance)._replace(yaw=start.yaw)
        )
        if level.floor_plan.is_free(pose.points_to_parent(grid)).all() and min(
            map(pose.distance_to, taken)
        ) > max(outline.size):
            yield pose


class BlockedPath(Lasting):
    """A barrier appears across the robot's way."""

    ahead: Annotated[Positive, Field(ge=0.5, le=1000)] = 1.2  # m along its route
    width: Annotated[Positive, Field(ge=0.01, le=1000)] | None = None  # m; None: right across

    stacks: ClassVar[bool] = True

    def start(self, simulation: Simulation, robot: Robot) -> Undo:
        world, level = simulation.world, simulation.level_of(robot.name)
        taken = {body.name for body in world.bodies}
        name = next(name for n in itertools.count(1) if (name := f"barrier_{n}") not in taken)
        size = (
            _BARRIER_DEPTH,
            self.width or 2 * math.hypot(*level.floor.size),
            _BARRIER_HEIGHT,
        )
        *nearer, farthest = (
            Props.place_box(name, *_along_route(robot, self.ahead + further), size, level.id)
            for further in _FURTHER
        )
        for box in nearer:
            with contextlib.suppress(RobotError):
                simulation.run(box, robot)
                break
        else:
            simulation.run(farthest, robot)
        return functools.partial(_remove_if_there, name, simulation, robot)


def _remove_if_there(name: str, simulation: Simulation, robot: Robot) -> None:
    with contextlib.suppress(RobotError):
        simulation.run(Props.remove(name), robot)


def _along_route(robot: Robot, distance: float) -> Pose:
    """Straight ahead, if the robot has no route that long."""
    here, route = robot.pose, robot.firmware.navigator.route.value
    if len(route):
        route = route[np.hypot(*(route - here[:2]).T).argmin() :]
        for x, y in route.tolist():
            if here.distance_to(Pose(x, y)) >= distance:
                return Pose(x, y, here.bearing_to(Pose(x, y)))
    return here.ahead(distance)


class WheelSlip(Lasting):
    """The floor has turned slippery."""

    grip: Annotated[Positive, Field(le=1)] = 0.05  # share of the usual friction

    def start(self, simulation: Simulation, robot: Robot) -> Undo:
        def set_grip(grip: float) -> None:
            world, name = simulation.engine.world, robot.name
            simulation.set_bodies(
                dataclasses.replace(b, grip=grip) if b.name == name else b for b in world.bodies
            )

        set_grip(self.grip)
        return functools.partial(set_grip, 1.0)
