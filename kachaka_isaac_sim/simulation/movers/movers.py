"""Moves a world's people, boxes and doors, and keeps them from running into anything."""

import functools
import math
from collections.abc import Sequence

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.engine import Engine
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.simulation.movers.doors import Door
from kachaka_isaac_sim.simulation.movers.patrols import Patroller
from kachaka_isaac_sim.world.gait import LIMBS, Gait
from kachaka_isaac_sim.world.motion import Patrol, Sliding
from kachaka_isaac_sim.world.outlines import reach_of
from kachaka_isaac_sim.world.parts import Kind

_FORESIGHT = 0.8  # s of a robot's motion that a person keeps out of
_NEAR = 1.2  # m
_OPEN_ENOUGH = 0.9  # of a door's travel

Circle = tuple[float, float, float]  # x, y, radius


class Movers:
    """Make a new one whenever the engine has loaded a world."""

    def __init__(self, engine: Engine, config: Config) -> None:
        self._engine, self._config, self._gait = engine, config, Gait(config.people)
        world = engine.world
        self.doors: dict[str, Door] = {}
        self.patrollers: dict[str, Patroller] = {}
        for body in world.bodies:
            if isinstance(body.motion, Sliding):
                self.doors[body.name] = Door(body.pose, body.motion, config.door)
            elif isinstance(body.motion, Patrol):
                turns, patience = body.kind is Kind.PERSON, config.people.patience
                self.patrollers[body.name] = Patroller(body.pose, body.motion, turns, patience)
        self._people = {body.name for body in world.bodies_of(Kind.PERSON)}
        self._robots = [body.name for body in world.bodies_of(Kind.ROBOT)]
        self._shelves = [body.name for body in world.bodies_of(Kind.SHELF)]
        self._reach = {
            name: reach_of(world.body(name))
            for name in (*self._robots, *self._shelves, *self.doors, *self.patrollers)
        }
        self.placed: dict[str, Placed] = {body.name: body.pose for body in world.movers}
        self._scan_periods = config.clock.control_rate // config.lidar.rate
        self._periods, self._is_near = 0, False

    def advance(self) -> None:
        """Call in each control period. Far from every robot, things move once for each scan."""
        self._periods += 1
        if not self.placed or (self._periods < self._scan_periods and not self._is_near):
            return
        seconds, self._periods = self._periods * self._config.clock.control_period, 0
        robots, shelves = (
            [*map(self._engine.pose_of, names)] for names in (self._robots, self._shelves)
        )
        moved: dict[str, Placed] = {}
        passers = [*robots, *(each.pose for each in self.patrollers.values())]
        for name, door in self.doors.items():
            if door.advance(seconds, passers, shelves):
                moved[name] = door.pose
        circles = self._things_to_avoid(robots, shelves) if self.patrollers else []
        for name, each in self.patrollers.items():
            if each.advance(seconds, functools.partial(_keeps_clear, circles, self._reach[name])):
                moved[name] = each.pose
                if name in self._people:
                    limbs = self._gait.limbs(each.pose, each.walked, each.effort)
                    moved.update(zip((f"{name}/{limb}" for limb in LIMBS), limbs, strict=True))
        self._place(moved)
        self._is_near = any(
            math.dist(robot[:2], self.placed[name][:2]) < _NEAR + self._reach[name]
            for name in (*self.doors, *self.patrollers)
            for robot in robots
        )

    def _place(self, moved: dict[str, Placed]) -> None:
        if moved:
            self.placed |= moved
            self._engine.move(moved)

    def _things_to_avoid(self, robots: Sequence[Pose], shelves: Sequence[Pose]) -> list[Circle]:
        circles = []
        for name, pose in zip(self._robots, robots, strict=True):
            radius = self._reach[name] + self._config.people.berth
            speed = self._engine.chassis(name).state().forward_speed
            circles += [
                (*pose.ahead(speed * _FORESIGHT * part)[:2], radius) for part in (0, 0.5, 1)
            ]
        for name, pose in zip(self._shelves, shelves, strict=True):
            circles.append((pose.x, pose.y, self._reach[name]))
        for name, door in self.doors.items():
            if door.opening < _OPEN_ENOUGH:
                circles.append((*door.shut[:2], self._reach[name]))
        return circles


def _keeps_clear(circles: Sequence[Circle], own_reach: float, start: Pose, end: Pose) -> bool:
    """A step may end too near to something only if it leads away from it."""
    return not any(
        (away := math.hypot(end.x - x, end.y - y)) < radius + own_reach
        and away < math.hypot(start.x - x, start.y - y)
        for x, y, radius in circles
    )
