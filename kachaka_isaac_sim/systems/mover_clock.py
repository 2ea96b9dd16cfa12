"""How often doors and walkers are moved: far from every robot, only once for each scan."""

import collections
import math
from collections.abc import Iterable, Mapping

from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Kind, Patrol
from kachaka_isaac_sim.scene.outlines import reach_of
from kachaka_isaac_sim.systems.system import LiveWorld, System

_NEAR = 1.2  # m


class MoverClock(System):
    """It comes after the doors and the walkers, and tells them of the next period."""

    def __init__(self, live: LiveWorld) -> None:
        super().__init__(live)
        self.disturbed: Event[str] = Event()  # something has moved near that robot
        self._stepped = -1  # the engine's periods when `_dynamic` was taken
        self._dynamic: dict[str, Pose] = {}
        live.edited.listen(self._forget_poses)

    def reset(self) -> None:
        config = self.live.config
        self._scan_periods = config.clock.control_rate // config.lidar.rate
        self._periods = 0
        self._near: list[tuple[str, str]] = []  # robots and movers
        self._before: Mapping[str, Pose] = {}
        self.bodies_changed()
        self._count()

    def bodies_changed(self) -> None:
        world = self.live.world
        self._forget_poses(None)
        self.robots = [body.name for body in world.bodies_of(Kind.ROBOT)]
        self.shelves = [body.name for body in world.bodies_of(Kind.SHELF)]
        self._movers = [body.name for body in world.movers if not body.owner]
        self._mover_levels = {body.name: world.level_at(body.z).id for body in world.movers}
        walkers = (body.name for body in world.movers if isinstance(body.motion, Patrol))
        self.passers = {*self.robots, *walkers}  # those that set off a door's sensor
        self.reach = {
            name: reach_of(world.body(name))
            for name in (*self.robots, *self.shelves, *self._movers)
            if self._movers
        }

    def before_physics(self) -> None:
        if self._movers and self.seconds:
            before, self._before = self._before, self.poses()
            self.advance(self._before)
            for robot, mover in self._near:
                if self._before[mover] != before.get(mover):
                    self.disturbed.emit(robot)
        elif self._movers:
            self._count()

    def poses(self) -> dict[str, Pose]:
        """Of the robots, the shelves, the doors and the walkers."""
        live, scripted = self.live, self.live.scripted
        if self._stepped != live.periods_stepped:
            self._dynamic = {n: live.engine.pose_of(n) for n in (*self.robots, *self.shelves)}
            self._stepped = live.periods_stepped
        return self._dynamic | {name: scripted[name].planar for name in self._movers}

    def _forget_poses(self, _: None) -> None:
        self._stepped = -1

    def by_level(self, poses: Mapping[str, Pose]) -> Iterable[Mapping[str, Pose]]:
        """Only those of one level can meet."""
        if len(self.live.world.levels) == 1:
            return [poses]
        groups = collections.defaultdict[str, dict[str, Pose]](dict)
        for name, pose in poses.items():
            groups[self._mover_levels.get(name) or self.live.level_of(name).id][name] = pose
        return groups.values()

    def advance(self, poses: Mapping[str, Pose]) -> None:
        """`poses` are needed only in a period in which the movers were due."""
        if self.seconds:
            self._near, robots = [], [(name, *poses[name][:2]) for name in self.robots]
            for mover in self._movers:
                if at := poses.get(mover):
                    reach = _NEAR + self.reach[mover]
                    for robot, x, y in robots:
                        if -reach < at[0] - x < reach and math.hypot(at[0] - x, at[1] - y) < reach:
                            self._near.append((robot, mover))
        self._count()

    def _count(self) -> None:
        self._periods += 1
        self.seconds = 0.0  # by which the movers advance in the coming period
        if self._near or self._periods >= self._scan_periods:
            self.seconds, self._periods = self._periods * self.live.clock.period, 0
