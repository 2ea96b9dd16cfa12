"""The built-in navigator: plans on the robot's map, and plans again for what the LiDAR finds."""

import importlib.util
from contextlib import closing

import numpy as np

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.legs import Follow
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.follower import Follower
from kachaka_isaac_sim.firmware.navigation.footprint import (
    ROOMY,
    Fit,
    Footprint,
    Move,
    robot_footprint,
)
from kachaka_isaac_sim.firmware.navigation.navigator import Task
from kachaka_isaac_sim.firmware.navigation.obstacles import KnownMap, ObstacleMemory
from kachaka_isaac_sim.firmware.navigation.planner import Planner
from kachaka_isaac_sim.firmware.navigation.route import Route, route_short_of, shape_route
from kachaka_isaac_sim.firmware.navigation.traffic import (
    PLANNING_BERTH,
    Traffic,
    await_passing,
    refuge_from,
    rival_of,
)
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, as_complex

_RETRY_TIME = 1.0  # s between looks at a blocked way
_PROGRESS = 0.5  # m of driving that renews the patience
_CLOSER_THAN_PLANNED = 0.02  # m by which a new obstacle must narrow the route to change it
_ROLLING = 0.1  # m/s above which a new route starts without a stop
_STANDOFF = 0.5  # m before a blocked place, where the robot waits
_NEARBY = 1.3  # m within which it goes around things on its way there
_IN_TRAFFIC = 4  # times the patience, while other robots are trying to get by
_CLAIM_TICKS = 3  # between claims
_CLAIMS_BEFORE_DETOUR = 4
_TRIES = 4  # at a goal that is missed by a little


class BuiltinNavigator:
    def __init__(self, robot: MobileBase) -> None:
        self._robot, self._config = robot, robot.config.navigation
        self._traffic = Traffic(robot)
        self._map, self._obstacles = KnownMap(robot), ObstacleMemory(robot, self._traffic)
        self._footprints = {flag: robot_footprint(robot.config, flag) for flag in (False, True)}
        self.route = Feed(NO_POINTS)
        # SciPy loads its parts on first use. That keeps `ctl` quick, but would stall a plan.
        importlib.import_module("scipy.sparse.csgraph")

    def reset(self) -> None:
        self._obstacles.forget_older_than(0.0)

    def go_to(self, goal: Pose, footprint: Footprint, speed_limit: float) -> Task[None]:
        robot, config = self._robot, self._config
        yield from moves.stop(robot)
        yield from moves.await_scan(robot)
        if not robot.memory.floor_plan.is_free(np.array(goal[:2])):
            raise RobotError(ErrorCode.UNREACHABLE, "it is not on the map's free floor")
        self._map.survey(robot.localization.pose, goal)
        self._obstacles.set_out(self._known(footprint), footprint, config.obstacle_memory)
        intent = robot.intent
        intent.underway, intent.held = True, False
        try:
            for _ in range(_TRIES):
                yield from self._travel(goal, footprint, speed_limit)
                if (miss := robot.localization.pose.distance_to(goal)) <= config.position_tolerance:
                    return
        finally:
            intent.underway, intent.giving_way_to = False, ""
        raise RobotError(ErrorCode.UNREACHABLE, f"stopped {miss:.2f} m short")

    def preview(self, start: Pose, goal: Pose, shelf: str) -> Floats:
        robot, config, known = self._robot, self._config, KnownMap(self._robot)
        here, carried = robot.localization.pose, robot.carried
        present, footprint = self._footprints[bool(carried)], self._footprints[bool(shelf)]
        known.survey(here, here)
        field, seen = (
            known.field(present, self._reach(present), here, carried),
            self._obstacles.copy(),
        )
        seen.set_out(field, present, config.obstacle_memory)
        if robot.at_rest:
            seen.take_in(robot.lidar.scan.value, field)
        known.survey(start, goal)
        while robot.memory.floor_plan.is_free(np.array(goal[:2])):
            field = known.field(footprint, self._reach(footprint), start, shelf)
            crowded = self._crowded(field, footprint, seen.points)
            planner = Planner(crowded, footprint, config.margin, config.preferred_clearance)
            if plan := planner.plan(start, goal):
                return np.concatenate(
                    [leg.poses for leg in shape_route(plan[1], start, plan[0], goal.yaw)]
                )
            if not known.widen():
                break
        return np.empty((0, 3))

    def _travel(self, goal: Pose, footprint: Footprint, speed_limit: float) -> Task[None]:
        """Plan and drive, as often as it takes to reach the end of a route."""
        robot, patience = self._robot, self._config.patience
        tries, waited, doubted_memory, earlier = 0, 0.0, False, NO_POINTS
        mapped: Route = []  # with no regard for the LiDAR
        stops: list[Pose] = []
        while True:
            stops.append(start := robot.localization.pose)
            since, known = robot.clock.time, self._known(footprint)
            self._obstacles.observe(known)
            crowded = self._crowded(known, footprint, self._obstacles.points)
            route = yield from self._plan(crowded, goal, footprint, earlier)
            arrives, earlier, hindered = bool(route), NO_POINTS, True
            if arrives:
                robot.intent.route = _points_of(route)
            elif self._map.widen():
                continue
            else:
                mapped = mapped or (yield from self._plan(known, goal, footprint, NO_POINTS))
                if not mapped and not tries:
                    raise RobotError(ErrorCode.UNREACHABLE, "the map leaves no room")
                robot.intent.route = _points_of(mapped)
                if (yield from self._give_way(crowded, footprint, speed_limit, tries)):
                    tries, mapped = 0, []
                    continue
                route = yield from self._approach(known, crowded, goal, footprint)
            if route:
                follower = Follower(robot, route, speed_limit)
                try:
                    if (yield from self._follow(follower, known, footprint)) and arrives:
                        return
                    earlier = follower.ahead()[0][:, :2] if arrives else NO_POINTS
                    hindered = follower.is_held
                except RobotError:
                    yield from moves.stop(robot)
            else:
                robot.intent.held = True
                yield from self._watch(moves.wait(robot, _RETRY_TIME), known)
            here = robot.localization.pose
            moved = here.distance_to(start) > _PROGRESS
            # Pacing up and down before a long obstacle is waiting too.
            if moved and (arrives or min(map(here.distance_to, stops)) > _PROGRESS):
                tries, waited = 0, 0.0
            elif moved or hindered:
                spent = robot.clock.time - since if moved else _RETRY_TIME
                in_traffic = any(peer.intent.underway for peer in self._traffic.neighbours())
                tries, waited = tries + 1, waited + spent / (_IN_TRAFFIC if in_traffic else 1)
            if waited > patience:
                if doubted_memory:
                    raise RobotError(ErrorCode.UNREACHABLE, "the way stays blocked")
                # What blocked the way may have left while it was out of sight.
                self._obstacles.set_out(known, footprint, max_age=2 * _RETRY_TIME)
                waited, doubted_memory = patience, True

    def _approach(
        self, known: ClearanceField, crowded: ClearanceField, goal: Pose, footprint: Footprint
    ) -> Task[Route]:
        """A route up to what is in the way: a door may then open, or a person make room."""
        points, here = self._obstacles.points, self._robot.localization.pose
        nearby = points[np.hypot(*(points - here[:2]).T) < _NEARBY]
        field = self._crowded(known, footprint, nearby)
        route = yield from self._plan(field, goal, footprint, NO_POINTS)
        route = route or (yield from self._plan(known, goal, footprint, NO_POINTS))
        return route and route_short_of(
            route, Fit(crowded, footprint, self._config.margin), _STANDOFF
        )

    def _give_way(
        self, crowded: ClearanceField, footprint: Footprint, speed_limit: float, tries: int
    ) -> Task[bool]:
        """Step aside for a robot that has no way either."""
        robot, fit = self._robot, Fit(crowded, footprint, self._config.margin)
        rival = rival_of(robot, self._traffic.neighbours())
        if not rival or not (refuge := refuge_from(robot, rival, fit, tries)):
            return False
        robot.intent.giving_way_to = rival.name
        try:
            yield from self._travel(refuge, footprint, speed_limit)
            yield from await_passing(robot, rival)
        except RobotError:
            return False
        finally:
            robot.intent.giving_way_to = ""
        return True

    def _follow(
        self, follower: Follower, known: ClearanceField, footprint: Footprint
    ) -> Task[bool]:
        """False if the route must change: for what a scan shows, or for a robot on it."""
        robot, held_claims = self._robot, 0
        robot.announce(Follow(follower.ahead()[0], follower.speed_limit))
        self.route.publish(follower.ahead()[0][:, :2])
        robot.intent.held = False
        if robot.peers:
            self._traffic.claim(follower)
        try:
            with closing(follower.drive()) as drive:
                for velocity in drive:
                    yield velocity
                    added = self._obstacles.observe(known)
                    if len(added) and _narrows(added, follower, footprint):
                        return False
                    if robot.peers and robot.clock.tick % _CLAIM_TICKS == 0:
                        hinderer = self._traffic.claim(follower)
                        robot.intent.held = follower.is_held
                        stuck = follower.is_held and hinderer and not hinderer.intent.is_driving
                        held_claims = held_claims + 1 if stuck else 0
                        if held_claims > _CLAIMS_BEFORE_DETOUR:
                            return False
            return True
        finally:
            self.route.publish(NO_POINTS)

    def _crowded(self, known: ClearanceField, footprint: Footprint, seen: Floats) -> ClearanceField:
        reach = self._reach(footprint)
        field = known.with_obstacles((), seen, reach)
        for x, y, radius in self._traffic.standing().tolist():
            field.add_disc(x, y, radius + PLANNING_BERTH, reach)
        return field

    def _known(self, footprint: Footprint) -> ClearanceField:
        pose, carried = self._robot.localization.pose, self._robot.carried
        return self._map.field(footprint, self._reach(footprint), pose, carried)

    def _reach(self, footprint: Footprint) -> float:
        return footprint.radius + max(self._config.preferred_clearance, self._config.margin, ROOMY)

    def _plan(
        self, field: ClearanceField, goal: Pose, footprint: Footprint, earlier: Floats
    ) -> Task[Route]:
        """Empty if there is no way. A small detour from the `earlier` route is tried first."""
        robot, config = self._robot, self._config
        planners = [
            Planner(field, footprint, config.margin, config.preferred_clearance, along)
            for along in ([earlier, NO_POINTS] if len(earlier) else [NO_POINTS])
        ]
        if robot.drive.linear > _ROLLING and (route := self._plan_rolling(planners[0], goal)):
            return route
        yield from moves.stop(robot)
        start = robot.localization.pose
        plan = next(filter(None, (planner.plan(start, goal) for planner in planners)), None)
        return [] if plan is None else shape_route(plan[1], start, plan[0], goal.yaw)

    def _plan_rolling(self, planner: Planner, goal: Pose) -> Route | None:
        """A route that begins by going straight on for as far as it takes to stop."""
        robot, start = self._robot, self._robot.localization.pose
        lead = start.ahead(robot.drive.linear**2 / (2 * robot.config.drive.linear_acceleration))
        plan = planner.plan(lead, goal)
        if plan is None:
            return None
        moves, fit = plan
        strict = Fit(fit.field, fit.footprint, fit.margin)
        if not strict.allows(start, [Move(lead.x, lead.y)], end_yaw=None):
            return None
        return shape_route(fit, start, [Move(lead.x, lead.y), *moves], goal.yaw)

    def _watch(self, task: Task[None], known: ClearanceField) -> Task[None]:
        """Run `task` while taking in scans."""
        for velocity in task:
            yield velocity
            self._obstacles.observe(known)


def _points_of(route: Route) -> Floats:
    return np.concatenate([NO_POINTS, *(leg.poses[:, :2] for leg in route)])


def _narrows(points: Floats, follower: Follower, footprint: Footprint) -> bool:
    poses, planned = follower.ahead()
    offsets = as_complex(points) - as_complex(poses[:, :2])[:, np.newaxis]
    distances = abs(offsets)
    if distances.min() >= footprint.radius + ROOMY:
        return False
    near = distances.min(axis=1) < footprint.radius + ROOMY
    local = offsets[near] * np.exp(-1j * poses[near, 2:])
    room = footprint.distance_to(np.stack((local.real, local.imag), axis=-1)).min(axis=1)
    return bool((room < np.minimum(planned[near], ROOMY) - _CLOSER_THAN_PLANNED).any())
