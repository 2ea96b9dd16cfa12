"""Says what a robot would hit first on some legs. It changes nothing."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.collision.motion import Motion
from kachaka_isaac_sim.collision.sweep import Contact, first_contact
from kachaka_isaac_sim.firmware.legs import Dock, Follow, KeepOn, Leg, Straight
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.sim.gate.obstacles import (
    Course,
    Obstacle,
    counted_pieces,
    obstacles_on,
    visible_pieces,
)
from kachaka_isaac_sim.sim.gate.prediction import predict
from kachaka_isaac_sim.sim.gate.report import Hit
from kachaka_isaac_sim.sim.gate.solids import Solids
from kachaka_isaac_sim.sim.simulation import Robot, Simulation

_AT_HAND = 0.6  # m of a route that the robot sets out on, whatever it may see later
_AS_EXPECTED = 0.04  # m


class Verdict(NamedTuple):
    hit: Hit | None
    motion: Motion | None  # of a whole move that the robot will drive exactly as it was judged


class _Found(NamedTuple):
    contact: Contact
    obstacle: Obstacle


class Judge:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._config = simulation, simulation.config
        self._solids: Solids | None = None
        self.admitted: dict[str, Motion] = {}  # by robot

    @property
    def solids(self) -> Solids:
        if self._solids is None or self._solids.world is not self._simulation.engine.world:
            self._solids = Solids(self._simulation)
        return self._solids

    def judge(self, robot: Robot, legs: Iterable[Leg]) -> Verdict:
        now, shelf, is_exact = robot.base.clock.time, robot.base.carried, True
        so_far = Motion.standing(robot.pose, now, now)
        for leg in legs:
            if isinstance(leg, Straight) and leg.leaves_shelf:
                shelf = ""
            start = so_far.at(so_far.end)
            if isinstance(leg, Dock) and not self._is_where_expected(leg, start):
                return Verdict(None, None)  # the robot will see that, and do something else
            motion = predict(robot, leg, start, so_far.end)
            so_far = so_far.then(motion)
            course = Course(robot, leg, shelf, motion, so_far)
            obstacles = [*obstacles_on(course, self._simulation, self.solids, self.admitted)]
            if found := self._first(course, obstacles):
                is_sure = not isinstance(leg, Follow) or self._will_get_to(found, course, obstacles)
                return Verdict(self._hit(course, found, touches=True) if is_sure else None, None)
            # Where the robot steers by its sensors, its own planner keeps the margin.
            is_steered = isinstance(leg, Dock | Follow)
            margin = self._config.sweep_gate.margin / (2 if isinstance(leg, KeepOn) else 1)
            if not is_steered and (found := self._first(course, obstacles, margin)):
                return Verdict(self._hit(course, found, touches=False), None)
            is_exact &= not (is_steered or isinstance(leg, KeepOn))
            shelf = leg.shelf if isinstance(leg, Dock) else shelf
        return Verdict(None, so_far if is_exact else None)

    def _is_where_expected(self, leg: Dock, start: Pose) -> bool:
        engine, expected = self._simulation.engine, start.compose(leg.target)
        chargers = [body.pose for body in engine.world.bodies_of(Kind.CHARGER)]
        places = [engine.pose_of(leg.shelf)] if leg.shelf else chargers
        return min(map(expected.distance_to, places)) < _AS_EXPECTED

    def _first(
        self,
        course: Course,
        obstacles: Sequence[Obstacle],
        margin: float = 0.0,
        visible: bool = False,
    ) -> _Found | None:
        mover, found = self.solids.of(course.robot.name, course.shelf), []
        ends_at_rest = not isinstance(course.leg, KeepOn)  # where another may then run into it
        for obstacle in obstacles:
            solid, theirs, motion = *obstacle, course.motion
            if ends_at_rest and isinstance(theirs, Motion) and theirs.end > motion.end:
                motion = motion.between(motion.start, theirs.end)
            among = counted_pieces(solid, course.leg, course.robot)
            if visible:
                among = visible_pieces(solid, self._config)
            if contact := first_contact(mover, motion, solid, theirs, margin=margin, among=among):
                found.append(_Found(contact, obstacle))
        return min(found, key=lambda each: each.contact.time, default=None)

    def _will_get_to(self, found: _Found, course: Course, obstacles: Sequence[Obstacle]) -> bool:
        """Whether a route holds as far as that. It is given up once the LiDAR shows it blocked."""
        blocked = self._first(course, obstacles, visible=True)
        if blocked is None:
            return True
        times = [found.contact.time, blocked.contact.time]
        hit_at, blocked_at = np.interp(times, course.so_far.times, course.so_far.distances())
        noticed_at = blocked_at - self._config.navigation.obstacle_range
        return bool(hit_at < min(max(noticed_at, _AT_HAND), blocked_at))

    def _hit(self, course: Course, found: _Found, touches: bool) -> Hit:
        (contact, obstacle), robot = found, course.robot
        mover, struck = self.solids.of(robot.name, course.shelf), obstacle.solid
        source = struck.sources[contact.obstacle_piece]
        return Hit(
            after=contact.time - robot.base.clock.time,
            pose=contact.pose,
            touches=touches,
            moving=mover.sources[contact.piece],
            struck=source,
            struck_pose=obstacle.pose_at(contact.time) if obstacle.motion else source.body.pose,
            ghost=tuple(
                self.solids.world.body(name) for name in (robot.name, course.shelf) if name
            ),
        )
