"""The built-in navigator: plans on the robot's map, and plans again for what the LiDAR finds."""

import math
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation import diagnosis, moves
from kachaka_isaac_sim.firmware.navigation.destination import Destination
from kachaka_isaac_sim.firmware.navigation.effort import at_once
from kachaka_isaac_sim.firmware.navigation.fit import line_poses
from kachaka_isaac_sim.firmware.navigation.journey import Journey, Parts, standing_by
from kachaka_isaac_sim.firmware.navigation.known_map import KnownMap
from kachaka_isaac_sim.firmware.navigation.navigator import Goal, Task
from kachaka_isaac_sim.firmware.navigation.obstacles import ObstacleMemory
from kachaka_isaac_sim.firmware.navigation.right_of_way import RightOfWay
from kachaka_isaac_sim.firmware.navigation.route import poses_of
from kachaka_isaac_sim.firmware.navigation.traffic import Traffic
from kachaka_isaac_sim.firmware.navigation.wayfinder import Crowd, Wayfinder
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose

_TRIES = 4  # at a goal that is missed by a little
_LOOK_TIME = 0.2  # s between looks at a lane that is taken


class BuiltinNavigator:
    def __init__(self, robot: MobileBase) -> None:
        self._robot, self._config = robot, robot.config.navigation
        self._obstacles, self._traffic = ObstacleMemory(robot), Traffic(robot)
        self._right_of_way = RightOfWay(robot, self._traffic)
        self.route = Feed(NO_POINTS)
        KnownMap(robot, [Pose()])  # the map's distances are worked out now, not in the first plan

    def reset(self) -> None:
        self._obstacles.clear()

    def obstacles(self) -> Floats:
        return self._obstacles.points

    def go_to(self, goals: Sequence[Goal]) -> Task[Goal]:
        robot = self._robot
        yield from moves.stop(robot)
        yield from moves.await_scan(robot)
        intent = robot.intent
        intent.underway = True
        try:
            return (yield from self._traffic.taking_part(self._travel(goals)))
        finally:
            intent.underway = False

    def arrive(self, goals: Sequence[Goal]) -> Task[Goal]:
        robot = self._robot
        if not (robot.localization.error or self._config.pushes_shelves):
            return (yield from self.go_to(goals))
        yield from moves.stop(robot)
        return (yield from Destination(robot, self, goals).reach())

    def check_way(self, start: Pose, goals: Sequence[Goal], shelf: str) -> Task[None]:
        finder = Wayfinder(self._robot, shelf, [start, *(goal.pose for goal in goals)])
        if not (yield from standing_by(finder.find(start, goals, Crowd()))):
            raise (yield from standing_by(diagnosis.ruled_out(self._robot, finder, start, goals)))

    def straight_on(self, distance: float, move: Task[None]) -> Task[None]:
        if not self._robot.peers:
            return move
        here = self._robot.localization.pose
        return self._traffic.taking_part(
            self._in_lane(line_poses(here, here.ahead(distance)), move)
        )

    def preview(self, start: Pose, goals: Sequence[Goal], shelf: str) -> tuple[Goal, Floats] | None:
        robot, here, seen = self._robot, self._robot.localization.pose, self._obstacles.copy()
        present = Wayfinder(robot, robot.carried, [here])
        known = present.field(here, Crowd())
        seen.set_out(known, present.footprint, self._config.obstacle_memory)
        if robot.at_rest:
            seen.take_in(robot.lidar.latest, known)
        crowd = Crowd(
            seen.points, self._traffic.obstacles(robot.peers), self._traffic.lanes(robot.peers)
        )
        finder = Wayfinder(robot, shelf, [start, *(goal.pose for goal in goals)])
        way = at_once(finder.find(start, goals, crowd))
        return way and (way.goal, poses_of(way.route))

    def _travel(self, goals: Sequence[Goal]) -> Task[Goal]:
        robot = self._robot
        parts = Parts(self._obstacles, self._traffic, self._right_of_way, self.route)
        for _ in range(_TRIES):
            way = yield from Journey(robot, parts, goals).run()
            goal, end = way.goal, Pose(*way.route[-1].poses[-1].tolist())  # perhaps beside it
            goals, miss = [goal], robot.localization.pose.distance_to(end)
            if miss <= self._config.position_tolerance:
                return goal
        raise diagnosis.no_way(f"it stopped {miss:.2f} m short of {{}}", goal.pose)

    def _in_lane(self, lane: Floats, move: Task[None]) -> Task[None]:
        """The robot cannot leave this lane, so it ranks before all that can go elsewhere."""
        robot, traffic, right_of_way = self._robot, self._traffic, self._right_of_way
        ranks = (peer.intent.rank for peer in robot.peers if peer.intent.underway)
        robot.intent.rank = math.floor(min(ranks, default=robot.intent.rank)) - 1
        while True:
            if hinderers := right_of_way.hinderers(lane):
                traffic.cancel()
                right_of_way.wish(lane, hinderers)
            else:
                traffic.book(lane)
                if not (hinderer := traffic.claim_whole(lane)):
                    break
                hinderers = [hinderer]
            if stalled := right_of_way.wait_for(hinderers):
                error = right_of_way.give_up_on(stalled)
                raise RobotError(ErrorCode.BLOCKED, error.detail, error.place)
            yield from moves.wait(robot, _LOOK_TIME)
        robot.intent.waits_turn = False
        with closing(move):
            for velocity in move:
                yield velocity
                here = robot.localization.pose
                robot.intent.route = lane[np.hypot(*(lane[:, :2] - here[:2]).T).argmin() :]
                traffic.hold_claim(robot.intent.route)
