"""Takes a control period in one step while nothing can happen in it."""

import functools
import math
from collections.abc import Mapping

import numpy as np
import scipy
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.physics.engine import LeapingEngine
from kachaka_isaac_sim.scene.body import Belt, Joint, Kind, Patrol, Sliding
from kachaka_isaac_sim.scene.maps.editing import paint
from kachaka_isaac_sim.scene.maps.occupancy import Cell, draw_map, with_bodies
from kachaka_isaac_sim.scene.outlines import reach_of
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.systems.robot.robots import Robots, SimulatedHardware
from kachaka_isaac_sim.systems.system import LiveWorld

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
        cells = scipy.ndimage.distance_transform_edt(plan.cells == Cell.FREE) - 2
        self._metres: NDArray[np.float32] = (cells * _CELL).astype(np.float32)
        self._origin = plan.origin

    def at(self, x: float, y: float) -> float:
        row, column = (y - self._origin[1]) // _CELL, (x - self._origin[0]) // _CELL
        rows, columns = self._metres.shape
        inside = 0 <= row < rows and 0 <= column < columns
        return float(self._metres[int(row), int(column)]) if inside else 0.0


_fixed_clearance = functools.lru_cache(maxsize=2)(_FixedClearance)


class AdaptiveClock:
    def __init__(self, live: LiveWorld) -> None:
        if not isinstance(live.engine, LeapingEngine):
            raise InputError(
                "--adaptive-clock needs an engine that can roll back; use --engine mujoco"
            )
        self._live, self._engine, self._clock = live, live.engine, live.clock
        self._hardware = live.system(Robots).hardware
        self._robots = list(self._hardware.values())
        self._steps = live.config.clock.physics_rate // live.config.clock.control_rate
        self._world: World | None = None
        self.leaps = self.rollbacks = 0
        self._unsettle(None)
        live.edited.listen(self._unsettle)
        for robot in self._robots:
            robot.shelf.listen(self._unsettle)

    def leap(self) -> bool:
        """False if the period is still to be run, in fine steps."""
        if max(self._clear_until, self._fine_until) <= self._clock.tick:
            self._look()
        if self._clock.tick >= self._clear_until:
            return False
        for name in self._engine.leap(self._steps):
            if self._hardware[name].has_news():
                self._engine.undo_leap()
                self.rollbacks += 1
                self._unsettle(None)
                return False
        self.leaps += 1
        return True

    def _unsettle(self, _: object) -> None:
        """Something was moved by decree, or a pin has moved."""
        self._clear_until, self._fine_until = 0, self._clock.deadline(_SETTLING)

    def _look(self) -> None:
        """Find for how many periods nothing can be reached, however everything moves."""
        if self._live.world is not self._world:
            self._survey(self._live.world, self._live.config)
        placed = self._live.placements()
        others = {name: (placed.get(name) or self._chargers[name]).planar for name in self._reaches}
        periods = min(self._free_periods(robot, others) for robot in self._robots)
        if self._needs_fine_steps:
            periods = 0
        if periods >= 1:
            self._clear_until = self._clock.tick + int(periods)
        else:
            self._fine_until = self._clock.tick + _LOOK_AGAIN

    def _survey(self, world: World, config: Config) -> None:
        self._world = world
        # The clearance is that of the lowest floor, and machines have no top speed to go by.
        self._needs_fine_steps = (
            len(world.levels) > 1
            or bool(world.ground.elevation)
            or any(
                isinstance(body.motion, Joint | Belt) or body.kind is Kind.FLOOR
                for body in world.bodies
            )
        )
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
                elif isinstance(body.motion, Sliding):
                    mover_speed = max(mover_speed, body.motion.width / config.door.travel_time)
        drive = config.drive
        own_speed = max(drive.max_linear_vel_auto, drive.max_linear_vel_towing) + _SLACK_SPEED
        self._own_travel = own_speed * self._clock.period
        self._closing_travel = (own_speed + max(own_speed, mover_speed)) * self._clock.period

    def _free_periods(self, robot: SimulatedHardware, others: Mapping[str, Pose]) -> float:
        (x, y, _), own = robot.truth.pose, (robot.name, robot.shelf.value)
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
