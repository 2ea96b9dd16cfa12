"""Keeps the robots of a fleet apart: each drives only over floor that it has claimed first."""

import math

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.geometry import Floats, Pose, as_complex
from kachaka_isaac_sim.navigation.fit import place
from kachaka_isaac_sim.navigation.follower import Follower
from kachaka_isaac_sim.robot.robot import Robot
from kachaka_isaac_sim.world.bodies import robot_outline, shelf_outline

NEIGHBOURHOOD = 2.5  # m
PLANNING_BERTH = 0.1  # m: more than a robot's discs stick out of its outline, and than `_GAP`

_GAP = 0.03  # m between two robots' claims
_CLAIM_LENGTH = 1.0  # m: enough to stop in from top speed
_CLAIM_TIME = 0.8  # s for which a claim outlasts its renewal, while the robot brakes
_STANDOFF = 0.15  # m short of another's claim
_SEEN_AS_PEER = 0.05  # m around another robot, within which a scan's point is that robot
_NO_DISCS = np.empty((0, 3))


class Traffic:
    """Discs are rows of x, y and radius, in the map frame."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        body, shelf = robot_outline(robot.config.body), shelf_outline(robot.config.shelf)
        third, (depth, width) = body.size[0] / 3, shelf.size
        radius = math.hypot(third, body.size[1]) / 2
        alone = [(body.x_min + (index + 0.5) * third, 0.0, radius) for index in range(3)]
        sides = [(0.0, side * width / 4, math.hypot(depth, width / 2) / 2) for side in (1, -1)]
        self._shapes = {False: np.array(alone), True: np.array([alone[-1], *sides])}  # by towing

    def neighbours(self, reach: float = NEIGHBOURHOOD) -> list[Robot]:
        x, y, _ = self._robot.localization.pose
        return [
            peer
            for peer in self._robot.peers
            if math.hypot(peer.localization.pose.x - x, peer.localization.pose.y - y) < reach
        ]

    def standing(self) -> Floats:
        """The robots to plan around. One that is only waiting, far off, may be gone in time."""
        near = self.neighbours()
        still = (peer for peer in self._robot.peers if not peer.intent.is_driving)
        bodies = [self._body(peer) for peer in still if peer in near or not peer.intent.underway]
        return np.concatenate([_NO_DISCS, *bodies])

    def are_peers(self, points: Floats, reach: float) -> NDArray[np.bool_]:
        """Which points of a scan, in the map frame and within `reach`, lie on other robots."""
        discs = np.concatenate([_NO_DISCS, *map(self._body, self.neighbours(reach + 0.5))])
        apart = (
            np.abs(as_complex(points[..., :2])[:, np.newaxis] - as_complex(discs[..., :2]))
            - discs[:, 2]
        )
        return np.asarray((apart < _SEEN_AS_PEER).any(axis=1))

    def claim(self, follower: Follower) -> Robot | None:
        """Claims the free part of the way ahead, and holds `follower` to it.

        Returns the robot that is in the way, if one is.
        """
        robot, now = self._robot, self._robot.clock.tick
        poses = follower.ahead()[0]
        driven = np.cumsum(
            np.abs(np.diff(as_complex(poses[..., :2]), prepend=as_complex(poses[:1, :2])))
        )
        poses = poses[: np.searchsorted(driven, _CLAIM_LENGTH + _STANDOFF) + 1]
        discs, free, hinderer = self._discs(robot, poses), len(poses), None
        for peer in self.neighbours(2 * _CLAIM_LENGTH + 1):
            theirs = self._body(peer)
            if peer.intent.claim_until > now:
                theirs = np.concatenate((theirs, peer.intent.claim))
            apart = np.abs(
                as_complex(discs[..., :2])[..., np.newaxis] - as_complex(theirs[..., :2])
            )
            gaps = (apart - discs[..., 2:] - theirs[:, 2]).min(axis=(1, 2))
            # A robot that is too near already may still move off.
            clashes = np.flatnonzero(gaps < min(_GAP, gaps[0] - 0.002))
            if len(clashes) and clashes[0] < free:
                free, hinderer = int(clashes[0]), peer
        if hinderer:
            short = max(driven[free] - _STANDOFF, 0.0)
            free = min(free, int(np.searchsorted(driven, short, side="right")))
        follower.hold_after(free if hinderer else None)
        robot.intent.claim = discs[:free:2].reshape(-1, 3)
        robot.intent.claim_until = robot.clock.deadline(_CLAIM_TIME)
        return hinderer

    def _body(self, robot: Robot) -> Floats:
        pose: Pose = robot.localization.pose
        discs: Floats = self._discs(robot, np.array([pose]))[0]
        return discs

    def _discs(self, robot: Robot, poses: Floats) -> Floats:
        shape = self._shapes[robot.coupling.towing]
        discs = np.empty((len(poses), len(shape), 3))
        discs[..., :2], discs[..., 2] = place(poses, shape[:, :2]), shape[:, 2]
        return discs
