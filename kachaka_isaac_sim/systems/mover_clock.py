"""Moves a world's people, boxes and doors, and keeps them from running into anything."""

import copy
import functools
import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Placed, Pose
from kachaka_isaac_sim.physics.engine import Engine
from kachaka_isaac_sim.scene.body import Kind, Patrol, Sliding
from kachaka_isaac_sim.scene.models.gait import LIMBS, Gait
from kachaka_isaac_sim.scene.outlines import reach_of
from kachaka_isaac_sim.systems.doors import Door
from kachaka_isaac_sim.systems.walkers import Patroller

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
        """Call in each control period."""
        if not self.placed or not (seconds := self._due_seconds()):
            return
        poses, moved = self._loose_poses(), dict[str, Placed]()
        for name, pose in self._step(seconds, poses, self._speeds()):
            moved[name] = pose
            if name in self._people:
                walker = self.patrollers[name]
                limbs = self._gait.limbs(pose, walker.walked, walker.effort)
                moved.update(zip((f"{name}/{limb}" for limb in LIMBS), limbs, strict=True))
        self._place(moved)

    def forecast(
        self, names: Collection[str], moving: Collection[str], ahead: Sequence[Pose]
    ) -> dict[str, list[Pose]]:
        """Where those would be in each period, were a robot and its shelf to move by `ahead`."""
        twin, period = copy.copy(self), self._config.clock.control_period
        twin.doors = {name: copy.copy(door) for name, door in self.doors.items()}
        twin.patrollers = {n: copy.copy(each) for n, each in self.patrollers.items() if n in names}
        poses, speeds = self._loose_poses(), self._speeds()
        now = {name: self.placed[name].planar for name in names}
        tracks = {name: [now[name]] for name in names}
        for pose, following in itertools.pairwise(ahead):
            for name in moving:
                poses[name], speeds[name] = pose, following.relative_to(pose).x / period
            if seconds := twin._due_seconds():
                now.update(twin._step(seconds, poses, speeds))
            for name in names:
                tracks[name].append(now[name])
        return tracks

    def _due_seconds(self) -> float:
        """Counts a period. Far from every robot, things move only once for each scan."""
        self._periods += 1
        if self._periods < self._scan_periods and not self._is_near:
            return 0.0
        periods, self._periods = self._periods, 0
        return periods * self._config.clock.control_period

    def _loose_poses(self) -> dict[str, Pose]:
        return {name: self._engine.pose_of(name) for name in (*self._robots, *self._shelves)}

    def _speeds(self) -> dict[str, float]:
        robots = self._robots if self.patrollers else ()
        return {name: self._engine.chassis(name).state().forward_speed for name in robots}

    def _step(
        self, seconds: float, poses: Mapping[str, Pose], speeds: Mapping[str, float]
    ) -> Iterator[tuple[str, Pose]]:
        """Those that moved. `poses` are the robots' and the shelves'."""
        passers = [
            *map(poses.__getitem__, self._robots),
            *(p.pose for p in self.patrollers.values()),
        ]
        shelves = [poses[name] for name in self._shelves]
        for name, door in self.doors.items():
            if door.advance(seconds, passers, shelves):
                yield name, door.pose
        circles = self._things_to_avoid(poses, speeds) if self.patrollers else []
        for name, each in self.patrollers.items():
            if each.advance(seconds, functools.partial(_keeps_clear, circles, self._reach[name])):
                yield name, each.pose
        self._is_near = any(
            math.dist(poses[robot][:2], mover.pose[:2]) < _NEAR + self._reach[name]
            for movers in (self.doors, self.patrollers)
            for name, mover in movers.items()
            for robot in self._robots
        )

    def _place(self, moved: dict[str, Placed]) -> None:
        if moved:
            self.placed |= moved
            self._engine.move(moved)

    def _things_to_avoid(
        self, poses: Mapping[str, Pose], speeds: Mapping[str, float]
    ) -> list[Circle]:
        circles = []
        for name in self._robots:
            radius, lead = self._reach[name] + self._config.people.berth, speeds[name] * _FORESIGHT
            circles += [(*poses[name].ahead(lead * part)[:2], radius) for part in (0, 0.5, 1)]
        circles += [(*poses[name][:2], self._reach[name]) for name in self._shelves]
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
