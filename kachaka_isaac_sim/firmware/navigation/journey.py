"""One trip of the built-in navigator: plans and drives, as often as it takes to reach a goal."""

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.fleet import NO_POSES
from kachaka_isaac_sim.firmware.legs import Follow
from kachaka_isaac_sim.firmware.navigation import diagnosis, moves
from kachaka_isaac_sim.firmware.navigation.effort import Search
from kachaka_isaac_sim.firmware.navigation.follower import Follower
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint
from kachaka_isaac_sim.firmware.navigation.kernels import ROOMY
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, T, Task
from kachaka_isaac_sim.firmware.navigation.obstacles import ObstacleMemory
from kachaka_isaac_sim.firmware.navigation.right_of_way import RightOfWay
from kachaka_isaac_sim.firmware.navigation.route import Route, Run, poses_of, route_short_of
from kachaka_isaac_sim.firmware.navigation.traffic import Traffic
from kachaka_isaac_sim.firmware.navigation.wayfinder import Crowd, Way, Wayfinder
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, as_complex

_RETRY_TIME = 1.0  # s between looks at a blocked way
_PROGRESS = 0.5  # m of driving that renews the patience
_CLOSER_THAN_PLANNED = 0.02  # m by which a new obstacle must narrow the route to change it
_TOO_CLOSE = 0.025  # m: below this, any narrowing does
_ROLLING = 0.1  # m/s above which a new route starts without a stop
_STANDOFF = 0.5  # m before a blocked place, where the robot waits
_NEARBY = 1.3  # m within which it goes around things on its way there
_CLAIM_TICKS = 3  # between claims
_CHECK_TICKS = 4 * _CLAIM_TICKS  # between looks at whether a booking holds, or can be made
_WISH_TIME = 3.0  # s after which a robot that cannot book plans again


class Parts(NamedTuple):
    """What a navigator keeps from one journey to the next."""

    obstacles: ObstacleMemory
    traffic: Traffic
    right_of_way: RightOfWay
    route: Feed[Floats]


class Journey:
    def __init__(self, robot: MobileBase, parts: Parts, goals: Sequence[Goal]) -> None:
        self._robot, self._goals, self._config = robot, goals, robot.config.navigation
        self._obstacles, self._traffic, self._right_of_way, self._route = parts
        self._finder = Wayfinder(robot, robot.carried, [self._here, *(goal.pose for goal in goals)])
        self._known = self._finder.field(self._here, Crowd())  # what explains a scan's points
        self._obstacles.set_out(self._known, self._finder.footprint, self._config.obstacle_memory)
        self._mapped = NO_POSES  # a route with no regard for the LiDAR or other robots
        self._stops: list[Pose] = []
        self._waited, self._has_doubted = 0.0, False  # s, since it last got on

    @property
    def _here(self) -> Pose:
        return self._robot.localization.pose

    def run(self) -> Task[Way]:
        """Returns the way by which it arrived."""
        robot, goals = self._robot, self._goals
        while True:
            self._traffic.cancel()
            way = yield from self._plan(goals, crowd := self._crowd())
            if not (way or len(crowd.seen) or crowd.robots or len(self._mapped)):
                raise (yield from self._ruled_out())
            if not way and robot.peers:
                way = yield from self._plan_through_robots()
            if not way:
                robot.intent.errand = NO_POSES
                yield from self._endure()
                continue
            if (yield from self._await_turn(way, is_errand=True)):
                robot.intent.is_held_up = False
                if driven := (yield from self._drive(way)):
                    return driven
                robot.intent.is_held_up = True

    def _crowd(self) -> Crowd:
        traffic, peers = self._traffic, self._finder.map.peers_in_view()
        return Crowd(self._obstacles.points, traffic.obstacles(peers), traffic.lanes(peers))

    def _plan(self, goals: Sequence[Goal], crowd: Crowd) -> Task[Way | None]:
        """From rest. What has faded from memory counts again where the robot would back up."""
        yield from self._watch(moves.stop(self._robot))
        self._known = self._finder.field(self._here, Crowd())
        way = yield from self._think(self._finder.find(self._here, goals, crowd))
        if way and len(crowd.seen) >= len(self._obstacles.points) and self._recalls(way.route):
            return (yield from self._plan(goals, crowd._replace(seen=self._obstacles.points)))
        return way

    def _recalls(self, route: Route) -> bool:
        blind = [leg.poses for leg in route if isinstance(leg, Run) and leg.reverse]
        return bool(blind) and self._obstacles.recall_near(np.concatenate(blind))

    def _plan_through_robots(self) -> Task[Way | None]:
        """A way that others will have to clear. It shuns those that have no command to move."""
        traffic, seen = self._traffic, self._obstacles.points
        idle = [peer for peer in self._robot.peers if not traffic.is_active(peer)]
        crowd = Crowd(seen, traffic.obstacles(idle), traffic.stands())
        way = None
        if len(idle) < len(self._robot.peers):
            way = yield from self._plan(self._goals, crowd)
        if idle and not way:
            way = yield from self._plan(self._goals, crowd._replace(robots=()))
        return way

    def _await_turn(self, way: Way, is_errand: bool) -> Task[bool]:
        """Whether the way can be booked now. If not, the robot has waited or moved aside."""
        robot, right_of_way, poses = self._robot, self._right_of_way, poses_of(way.route)
        since = robot.clock.time
        while True:
            if is_errand:
                right_of_way.head_for(poses, self._finder)
            if not (hinderers := right_of_way.hinderers(poses)):
                return True
            is_pushed = is_errand and right_of_way.pusher()
            # After a wait it plans first, as a way of its own may have opened.
            if is_pushed and (robot.clock.time > since or (yield from self._give_way())):
                return False
            if robot.clock.time - since > _WISH_TIME:
                return False
            right_of_way.wish(poses, hinderers)
            if stalled := right_of_way.wait_for(hinderers):
                raise right_of_way.give_up_on(stalled)
            yield from self._watch(moves.wait(robot, _CHECK_TICKS * robot.clock.period))

    def _give_way(self) -> Task[bool]:
        """Clears the way for a robot that has the right to it. False if it did not try."""
        if not (pusher := self._right_of_way.pusher()):
            return False
        intent = self._robot.intent
        intent.wish, own_rank = NO_POSES, intent.rank
        search = self._right_of_way.way_aside(pusher, self._finder, self._obstacles.points)
        if not (way := (yield from self._think(search))):
            return False
        if (yield from self._await_turn(way, is_errand=False)):
            yield from self._drive(way)
        intent.rank = own_rank
        return True

    def _endure(self) -> Task[None]:
        """There is no way. Fail if the map has none; or else go up to what blocks it, and wait."""
        robot, finder, start = self._robot, self._finder, self._here
        robot.intent.wish, since = NO_POSES, robot.clock.time
        mapped = yield from self._think(finder.find(start, self._goals, Crowd()))
        if not mapped and not len(self._mapped):
            raise (yield from self._ruled_out())
        if mapped:
            self._mapped = poses_of(mapped.route)
        if (yield from self._give_way()):
            return
        if route := mapped and (yield from self._approach(mapped)):
            self._traffic.book(poses_of(route))
            with suppress(RobotError):
                yield from self._follow(Follower(robot, route, robot.drive.top_speed))
        else:
            yield from self._watch(moves.wait(robot, _RETRY_TIME))
        # Pacing up and down before a long obstacle is waiting too.
        self._stops.append(start)
        if min(map(self._here.distance_to, self._stops)) > _PROGRESS:
            self._waited = 0.0
        else:
            self._lose_patience(max(robot.clock.time - since, _RETRY_TIME), self._mapped)

    def _ruled_out(self) -> Task[RobotError]:
        return self._think(diagnosis.ruled_out(self._robot, self._finder, self._here, self._goals))

    def _approach(self, mapped: Way) -> Task[Route]:
        """A route up to what is in the way: a door may then open, or a person make room."""
        crowd, here = self._crowd(), self._here
        nearby = crowd.seen[np.hypot(*(crowd.seen - here[:2]).T) < _NEARBY]
        search = self._finder.find(here, [mapped.goal], crowd._replace(seen=nearby))
        way = (yield from self._think(search)) or mapped
        route = route_short_of(way.route, self._finder.fit(here, crowd), _STANDOFF)
        if route and (self._recalls(route) or self._right_of_way.hinderers(poses_of(route))):
            return []
        return route

    def _lose_patience(self, seconds: float, route: Floats) -> None:
        self._waited += seconds
        if self._waited > self._config.patience:
            if self._has_doubted:
                raise diagnosis.blocked(route, self._obstacles.points, self._here)
            # What blocked the way may have left while it was out of sight.
            self._obstacles.set_out(self._known, self._finder.footprint, max_age=2 * _RETRY_TIME)
            self._waited, self._has_doubted = self._config.patience, True

    def _drive(self, way: Way) -> Task[Way | None]:
        """Books the way and follows it. Returns its last detour, or None if no way is left."""
        robot, found = self._robot, way
        while True:
            start, follower = self._here, Follower(robot, found.route, robot.drive.top_speed)
            self._traffic.book(follower.ahead()[0])
            try:
                if (yield from self._follow(follower)):
                    return found
                hindered = False
            except RobotError:
                hindered = True
            if self._here.distance_to(start) > _PROGRESS:
                self._waited = 0.0
            elif hindered:
                self._lose_patience(_RETRY_TIME, follower.ahead()[0])
            if hindered:
                yield from self._watch(moves.stop(robot))
            if not robot.intent.ticket:
                return None
            detour = yield from self._detour(way.goal, follower.ahead()[0][:, :2])
            if not detour or self._right_of_way.hinderers(poses_of(detour.route)):
                return None
            found = detour

    def _detour(self, goal: Goal, along: Floats) -> Task[Way | None]:
        """A small one is tried first, and without a stop if there is time for that."""
        robot, finder = self._robot, self._finder
        if robot.drive.linear > _ROLLING:
            lead = robot.drive.linear**2 / (2 * robot.config.drive.linear_acceleration)
            search = finder.detour(self._here, goal, self._crowd(), along, lead)
            try:
                next(search)
            except StopIteration as end:
                way: Way | None = end.value
                if way and not self._recalls(way.route):
                    return way
        yield from self._watch(moves.stop(robot))
        way = yield from self._think(finder.detour(self._here, goal, self._crowd(), along))
        if way and not self._recalls(way.route):
            return way
        return (yield from self._plan([goal], self._crowd())) if robot.peers else None

    def _follow(self, follower: Follower) -> Task[bool]:
        """False if the route must change: for what a scan shows, or for a robot on it."""
        robot = self._robot
        robot.announce(Follow(follower.ahead()[0], follower.speed_limit))
        self._route.publish(follower.ahead()[0][:, :2])
        if robot.peers:
            self._traffic.claim(follower)
        try:
            with closing(follower.drive()) as drive:
                for ticks, velocity in enumerate(drive, 1):
                    yield velocity
                    added = self._obstacles.observe(self._known)
                    if len(added) and _narrows(added, follower, self._finder.footprint):
                        return False
                    if robot.peers and not self._keeps_turn(follower, ticks):
                        return False
            return True
        finally:
            robot.intent.waits_turn = False
            self._route.publish(NO_POINTS)

    def _keeps_turn(self, follower: Follower, ticks: int) -> bool:
        if not self._robot.intent.ticket:  # it has lapsed
            return False
        if ticks % _CLAIM_TICKS:
            return True
        hinderer, self._robot.intent.waits_turn = self._traffic.claim(follower), False
        if hinderer and follower.is_held and self._right_of_way.wait_for([hinderer]):
            self._traffic.cancel()
            return False
        return bool(ticks % _CHECK_TICKS) or not self._right_of_way.hinderers(follower.ahead()[0])

    def _think(self, search: Search[T]) -> Task[T]:
        return self._watch(standing_by(search))

    def _watch(self, task: Task[T]) -> Task[T]:
        """Run `task` while taking in scans."""
        while True:
            try:
                velocity = next(task)
            except StopIteration as end:
                result: T = end.value
                return result
            yield velocity
            self._obstacles.observe(self._known)


def standing_by(search: Search[T]) -> Task[T]:
    """The robot stands for as many control periods as the search takes."""
    while True:
        try:
            next(search)
        except StopIteration as end:
            result: T = end.value
            return result
        yield STILL


def _narrows(points: Floats, follower: Follower, footprint: Footprint) -> bool:
    poses, planned = follower.ahead()
    offsets = as_complex(points) - as_complex(poses[:, :2])[:, np.newaxis]
    distances = abs(offsets)
    if distances.min() >= footprint.radius + ROOMY:
        return False
    near = distances.min(axis=1) < footprint.radius + ROOMY
    local = offsets[near] * np.exp(-1j * poses[near, 2:])
    room = footprint.distance_to(np.stack((local.real, local.imag), axis=-1)).min(axis=1)
    planned = np.minimum(planned[near], ROOMY)
    needed = np.maximum(planned - _CLOSER_THAN_PLANNED, np.minimum(planned, _TOO_CLOSE))
    return bool((room < needed).any())
