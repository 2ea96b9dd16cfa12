"""The end of a trip as a real robot makes it: a little off the mark, and against a parked shelf."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.legs import Spin, Straight
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.fit import Fit, line_poses
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, Navigator, Task
from kachaka_isaac_sim.firmware.navigation.wayfinder import Crowd, Wayfinder
from kachaka_isaac_sim.firmware.pose_error import PoseError, missed_by
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import Pose, wrap_angle
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.scene.site import Shelf

_DRAWS = 12  # of a bias, to find one for which there is room
_SHARES = (1.0, 0.5)  # of it: walls close by sharpen the pose
_ENOUGH_ROOM = 0.12  # m of clearance, which a miss may use up all but
_LANE = (-0.6, -0.3, 0.0, 0.3, 0.6)  # m ahead of a shelf, where it is left and fetched
_BEARINGS = 12  # from which a shelf may be approached


class Destination:
    """For one trip. Each of `goals` is where the robot should report itself to be at its end."""

    def __init__(self, robot: MobileBase, navigator: Navigator, goals: Sequence[Goal]) -> None:
        self._robot, self._navigator, self._goals = robot, navigator, goals
        self._ends = [robot.localization.pose, *(goal.pose for goal in goals)]
        self._finder = Wayfinder(robot, robot.carried, self._ends)

    def reach(self) -> Task[Goal]:
        robot, first = self._robot, self._goals[0]
        error, here = robot.localization.error, robot.localization.pose
        shelves = self._shelves_on(first.pose)
        if error is None:
            aims, bias = {goal: goal for goal in self._goals}, 0j
        elif self._is_there_already(error):
            aims, error, bias = self._aims(error.removed_from), None, 0j
        else:
            bias = self._new_bias(error, first.pose)
            aims = self._aims(functools.partial(missed_by, bias=bias))
            error.set_out(here, missed_by(first.pose, bias), bias)
        try:
            if shelves:
                yield from self._push(reached := next(iter(aims)), shelves)
            else:
                reached = yield from self._navigator.go_to(list(aims))
        finally:
            if error:
                error.end_trip()
        if error:
            error.end_trip(0j if reached == aims[reached] else bias)
        return aims[reached]

    @functools.cached_property
    def _fit(self) -> Fit:
        """A shelf that it will push is no obstacle."""
        finder = self._finder
        if self._shelves_on(self._goals[0].pose):
            return Fit(finder.map.bare, finder.footprint, finder.least_margin)
        return finder.fit(self._ends[0], Crowd(self._navigator.obstacles()))

    def _shelves_on(self, pose: Pose) -> list[Shelf]:
        robot, finder = self._robot, self._finder
        if robot.towing or not robot.config.navigation.pushes_shelves:
            return []
        return finder.map.shelves_over(finder.footprint, pose, "")

    def _is_there_already(self, error: PoseError) -> bool:
        """Or so nearly that the error which it has now will hold."""
        most, goal = self._robot.config.localization.stopping_error[1], self._goals[0].pose
        miss = error.removed_from(goal).distance_to(goal)
        return self._ends[0].distance_to(goal) < 2 * most and miss <= most

    def _new_bias(self, error: PoseError, goal: Pose) -> complex:
        draws = [error.draw_bias() for _ in range(_DRAWS)]
        biases = (share * bias for share, bias in itertools.product(_SHARES, draws))
        return next((each for each in biases if self._has_room(missed_by(goal, each), goal)), 0j)

    def _aims(self, miss: Callable[[Pose], Pose]) -> dict[Goal, Goal]:
        """The goal that each stands for. A goal itself comes after its miss, which may be taken."""
        aims = {}
        for goal in self._goals:
            if self._has_room(missed := miss(goal.pose), goal.pose):
                aims[goal._replace(pose=missed)] = goal
            aims[goal] = goal
        return aims

    def _has_room(self, missed: Pose, goal: Pose) -> bool:
        """A miss is never what makes a goal tight, nor what brings a barred one within reach."""
        lane = _LANE if self._robot.towing else (0.0,)
        off, on = (
            self._fit.clearance(np.array([pose.ahead(each) for each in lane]))
            for pose in (missed, goal)
        )
        return bool(self._fit.clearance_at(goal) > 0 and (off >= on.clip(max=_ENOUGH_ROOM)).all())

    def _push(self, goal: Goal, shelves: Sequence[Shelf]) -> Task[None]:
        """Its planner sees only a shelf's thin legs, so it drives on as if nothing stood there."""
        robot, end = self._robot, goal.pose
        starts = self._run_ups(end, shelves)
        start = (yield from self._navigator.go_to([Goal(each) for each in starts] or [goal])).pose
        line = Pose(end.x, end.y, start.yaw)
        lane = line_poses(start, line)
        seen = (self._navigator.obstacles(), robot.lidar.latest.points)
        points = np.concatenate((seen[0], robot.localization.pose.points_to_parent(seen[1])))
        outline = shelf_outline(robot.config.shelf).grown(robot.config.navigation.margin)
        for shelf in shelves:
            points = points[outline.signed_distance(shelf.pose.points_from_parent(points)) > 0]
        for pose in map(Pose._make, lane):
            if (self._finder.footprint.distance_to(pose.points_from_parent(points)) < 0).any():
                raise RobotError(ErrorCode.UNREACHABLE, "something stands by the shelf", pose[:2])
        robot.announce(leg := Straight(start.distance_to(end), robot.config.docking.speed))
        yield from self._navigator.straight_on(leg.distance, self._shove(leg, end.yaw))
        for shelf in shelves:
            if now := robot.hardware.see_shelf(shelf.id):
                robot.memory.remember_shelf_at(shelf.id, robot.localization.pose.compose(now))

    def _run_ups(self, end: Pose, shelves: Sequence[Shelf]) -> list[Pose]:
        """Poses clear of the shelves that face `end`, the straightest way first."""
        config, fit = self._robot.config, self._fit
        corner = math.hypot(*shelf_outline(config.shelf).size) / 2
        far = max(end.distance_to(each.pose) for each in shelves) + corner + fit.spin_clearance
        bearing = self._ends[0].bearing_to(end)
        turns = sorted(range(-_BEARINGS // 2, _BEARINGS // 2), key=abs)
        lines = (end._replace(yaw=wrap_angle(bearing + math.tau * n / _BEARINGS)) for n in turns)
        return [
            line.ahead(-far)
            for line in lines
            if fit.least(line_poses(line.ahead(-far), line))[1] >= 0
            and fit.turn(line, end.yaw)[1][1] >= 0
        ]

    def _shove(self, leg: Straight, yaw: float) -> Task[None]:
        robot = self._robot
        try:
            with robot.front_stop.muted():
                yield from moves.drive_straight(robot, leg.distance, leg.speed)
            angle = self._fit.turn(robot.localization.pose, yaw)[0]
            robot.announce(Spin(angle))
            yield from moves.turn(robot, angle, robot.config.drive.max_angular_vel / 2)
            yield from moves.stop(robot)
        except RobotError:  # the shelf does not yield, and the command just stays RUNNING
            while True:
                yield STILL
