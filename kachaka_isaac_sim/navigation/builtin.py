"""The built-in navigator: plans on the robot's map, and plans again for what the LiDAR finds."""

from contextlib import closing

import numpy as np

from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose
from kachaka_isaac_sim.navigation import motion
from kachaka_isaac_sim.navigation.clearance import ClearanceField
from kachaka_isaac_sim.navigation.fit import ROOMY, Fit, Move
from kachaka_isaac_sim.navigation.follower import Follower
from kachaka_isaac_sim.navigation.footprint import Footprint
from kachaka_isaac_sim.navigation.known_map import KnownMap
from kachaka_isaac_sim.navigation.navigator import Task
from kachaka_isaac_sim.navigation.obstacles import ObstacleMemory
from kachaka_isaac_sim.navigation.planner import Planner
from kachaka_isaac_sim.navigation.route import Route, route_short_of, shape_route
from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.robot.robot import Robot

_RETRY_TIME = 1.0  # s between looks at a blocked way
_PROGRESS = 0.5  # m of driving that renews the patience
_CLOSER_THAN_PLANNED = 0.02  # m by which a new obstacle must narrow the route to change it
_ROLLING = 0.1  # m/s above which a new route starts without a stop
_STANDOFF = 0.5  # m before a blocked place, where the robot waits
_NEARBY = 1.3  # m within which it goes around things on its way there
_TRIES = 4  # at a goal that is missed by a little


class BuiltinNavigator:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._config = robot, robot.config.navigation
        self._map, self._obstacles = KnownMap(robot), ObstacleMemory(robot)
        self.route = Feed(NO_POINTS)

    def reset(self) -> None:
        self._obstacles.forget_older_than(0.0)

    def go_to(self, goal: Pose, footprint: Footprint, speed_limit: float) -> Task[None]:
        robot, config = self._robot, self._config
        yield from motion.stop(robot)
        yield from motion.await_scan(robot)
        if not robot.memory.floor_plan.is_free(np.array(goal[:2])):
            raise RobotError(ErrorCode.UNREACHABLE, "it is not on the map's free floor")
        self._map.survey(goal)
        self._obstacles.set_out(self._known(footprint), footprint, config.obstacle_memory)
        for _ in range(_TRIES):
            yield from self._travel(goal, footprint, speed_limit)
            if (miss := robot.localization.pose.distance_to(goal)) <= config.position_tolerance:
                return
        raise RobotError(ErrorCode.UNREACHABLE, f"stopped {miss:.2f} m short")

    def _travel(self, goal: Pose, footprint: Footprint, speed_limit: float) -> Task[None]:
        """Plan and drive, as often as it takes to reach the end of a route."""
        robot, patience = self._robot, self._config.patience
        waited, doubted_memory, earlier = 0.0, False, NO_POINTS
        mapped: Route = []  # with no regard for the LiDAR
        while True:
            start, known = robot.localization.pose, self._known(footprint)
            self._obstacles.observe(known)
            crowded = known.with_obstacles((), self._obstacles.points, self._reach(footprint))
            route = yield from self._plan(crowded, goal, footprint, earlier)
            arrives, earlier = bool(route), NO_POINTS
            if not route:
                if self._map.widen():
                    continue
                mapped = mapped or (yield from self._plan(known, goal, footprint, NO_POINTS))
                if not mapped and not waited:
                    raise RobotError(ErrorCode.UNREACHABLE, "the map leaves no room")
                route = yield from self._approach(known, crowded, goal, footprint)
            if route:
                follower = Follower(robot, route, speed_limit)
                try:
                    if (yield from self._follow(follower, known, footprint)) and arrives:
                        return
                    earlier = follower.ahead()[0][:, :2] if arrives else NO_POINTS
                except RobotError:
                    waited += _RETRY_TIME
                    yield from motion.stop(robot)
                if robot.localization.pose.distance_to(start) > _PROGRESS:
                    waited = 0.0
            else:
                yield from self._watch(motion.wait(robot, _RETRY_TIME), known)
                waited += _RETRY_TIME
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
        field = known.with_obstacles((), nearby, self._reach(footprint))
        route = yield from self._plan(field, goal, footprint, NO_POINTS)
        route = route or (yield from self._plan(known, goal, footprint, NO_POINTS))
        return route and route_short_of(
            route, Fit(crowded, footprint, self._config.margin), _STANDOFF
        )

    def _follow(
        self, follower: Follower, known: ClearanceField, footprint: Footprint
    ) -> Task[bool]:
        self.route.publish(follower.ahead()[0][:, :2])
        try:
            return (yield from self._watch(follower.drive(), known, follower, footprint))
        finally:
            self.route.publish(NO_POINTS)

    def _known(self, footprint: Footprint) -> ClearanceField:
        return self._map.field(footprint, self._reach(footprint))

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
        yield from motion.stop(robot)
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

    def _watch(
        self,
        task: Task[None],
        known: ClearanceField,
        follower: Follower | None = None,
        footprint: Footprint | None = None,
    ) -> Task[bool]:
        """Run `task` while taking in scans. False if one showed the route to be in danger."""
        with closing(task):
            for velocity in task:
                yield velocity
                added = self._obstacles.observe(known)
                if len(added) and follower and footprint and _narrows(added, follower, footprint):
                    return False
        return True


def _narrows(points: Floats, follower: Follower, footprint: Footprint) -> bool:
    poses, planned = follower.ahead()
    offsets = (points[:, 0] + 1j * points[:, 1]) - (poses[:, :1] + 1j * poses[:, 1:2])
    near = np.abs(offsets).min(axis=1) < footprint.radius + ROOMY
    if not near.any():
        return False
    local = offsets[near] * np.exp(-1j * poses[near, 2:])
    room = footprint.distance_to(np.stack((local.real, local.imag), axis=-1)).min(axis=1)
    return bool((room < np.minimum(planned[near], ROOMY) - _CLOSER_THAN_PLANNED).any())
