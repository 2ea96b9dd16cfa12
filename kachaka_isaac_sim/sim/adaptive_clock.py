"""Takes a control period in one step while nothing can happen in it."""

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.physics.engine import LeapingEngine
from kachaka_isaac_sim.scene.body import Kind, Patrol
from kachaka_isaac_sim.scene.maps.editing import paint
from kachaka_isaac_sim.scene.maps.occupancy import Cell, draw_map, with_bodies
from kachaka_isaac_sim.scene.outlines import reach_of
from kachaka_isaac_sim.scene.world import World

_CELL = 0.1  # m
_MARGIN = 0.05  # m
_DOCKING = 0.4  # m more around a parked shelf and a charger, so that all docking is fine-grained
_SETTLING = 1.0  # s of fine steps after the pin has moved or the robot was teleported
_LOOK_AGAIN = 3  # control periods, while something is near
_SLACK_SPEED = 0.2  # m/s on top of each top speed


class _FixedClearance:
    """The least distance from a place to anything fixed: a body, a drop or the floor's edge."""

    def __init__(self, world: World, height: float) -> None:
        fixed = [body for body in world.bodies if not body.can_move]
        plan = with_bodies(draw_map("", world.ground.floor, (), 0.0, _CELL), fixed, (0.0, height))
        plan.cells.flags.writeable = True
        for drop in world.ground.drops:
            paint(plan, Pose(), drop, _CELL, Cell.WALL)
        # Both the place and the surface may lie anywhere within their cells.
        cells = ndimage.distance_transform_edt(plan.cells == Cell.FREE) - 2
        self._metres: NDArray[np.float32] = (cells * _CELL).astype(np.float32)
        self._origin = plan.origin

    def at(self, x: float, y: float) -> float:
        row, column = (y - self._origin[1]) // _CELL, (x - self._origin[0]) // _CELL
        rows, columns = self._metres.shape
        inside = 0 <= row < rows and 0 <= column < columns
        return float(self._metres[int(row), int(column)]) if inside else 0.0


_fixed_clearance = functools.lru_cache(maxsize=2)(_FixedClearance)


class AdaptiveClock:
    """Make a new one whenever the engine has loaded a world."""

    def __init__(self, engine: LeapingEngine, robots: Sequence[Robot], config: Config) -> None:
        self._engine, self._robots, self._clock = engine, robots, robots[0].clock
        self._steps = config.clock.physics_rate // config.clock.control_rate
        world = engine.world
        self._fixed = _fixed_clearance(world, config.shelf.height)
        self._radius = max(
            robot_footprint(config, True).radius, math.hypot(*config.cliff.position[:2])
        )
        self._chargers = {body.name: body.pose for body in world.bodies_of(Kind.CHARGER)}
        self._reaches = {name: reach_of(world.body(name)) + _DOCKING for name in self._chargers}
        stride, mover_speed = config.people.stride, 0.0
        for body in world.bodies:
            if body.can_move and not body.owner:
                more = {Kind.SHELF: _DOCKING, Kind.PERSON: stride / 2}.get(body.kind, 0.0)
                self._reaches[body.name] = max(reach_of(body) + more, self._radius)
                if isinstance(body.motion, Patrol):
                    mover_speed = max(mover_speed, body.motion.speed)
                elif body.motion:
                    mover_speed = max(mover_speed, body.motion.width / config.door.travel_time)
        drive = config.drive
        own_speed = max(drive.max_linear_vel_auto, drive.max_linear_vel_towing) + _SLACK_SPEED
        self._own_travel = own_speed * self._clock.period
        self._closing_travel = (own_speed + max(own_speed, mover_speed)) * self._clock.period
        self._clear_until = self._fine_until = 0
        self.leaps = self.rollbacks = 0

    def unsettle(self, _: object = None) -> None:
        """Something was moved by decree, or a pin has moved."""
        self._clear_until, self._fine_until = 0, self._clock.deadline(_SETTLING)

    def wants_a_look(self) -> bool:
        return max(self._clear_until, self._fine_until) <= self._clock.tick

    def look(self, placed: Mapping[str, Placed]) -> None:
        """Find for how many periods nothing can be reached, however everything moves."""
        others = {name: (placed.get(name) or self._chargers[name]).planar for name in self._reaches}
        periods = min(self._free_periods(robot, others) for robot in self._robots)
        if periods >= 1:
            self._clear_until = self._clock.tick + int(periods)
        else:
            self._fine_until = self._clock.tick + _LOOK_AGAIN

    def leap(self) -> bool:
        """False if the period is still to be run, in fine steps."""
        if self._clock.tick >= self._clear_until:
            return False
        self._engine.leap(self._steps)
        for robot in self._robots:
            if robot.safety.has_news():
                self._engine.undo_leap()
                self.rollbacks += 1
                self.unsettle()
                return False
        self.leaps += 1
        return True

    def _free_periods(self, robot: Robot, others: Mapping[str, Pose]) -> float:
        (x, y, _), own = robot.truth.pose, (robot.name, robot.coupling.shelf_id.value)
        gaps = (
            math.hypot(other.x - x, other.y - y) - self._reaches[name]
            for name, other in others.items()
            if name not in own
        )
        needed = self._radius + _MARGIN
        return min(
            (self._fixed.at(x, y) - needed) / self._own_travel,
            (min(gaps) - needed) / self._closing_travel - _LOOK_AGAIN,  # far movers go in bounds
        )
