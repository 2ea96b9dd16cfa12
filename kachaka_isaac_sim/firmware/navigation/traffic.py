"""Keeps the robots of a fleet apart: each drives only over floor that it has claimed first."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.fleet import Broadcast
from kachaka_isaac_sim.firmware.navigation.follower import Follower
from kachaka_isaac_sim.firmware.navigation.footprint import Fit, robot_footprint
from kachaka_isaac_sim.firmware.navigation.grid_search import GridSearch
from kachaka_isaac_sim.firmware.navigation.navigator import Task
from kachaka_isaac_sim.firmware.teleop import STILL
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, Rect, as_complex

NEIGHBOURHOOD = 2.5  # m
PLANNING_BERTH = 0.1  # m: more than a robot's discs stick out of its outline, and than `_GAP`

_GAP = 0.03  # m between two robots' claims
_CLAIM_LENGTH = 1.0  # m: enough to stop in from top speed
_CLAIM_TIME = 0.8  # s for which a claim outlasts its renewal, while the robot brakes
_STANDOFF = 0.15  # m short of another's claim
_SEEN_AS_PEER = 0.05  # m around another robot, within which a scan's point is that robot
_NO_DISCS = np.empty((0, 3))

_FARTHEST = 10.0  # m
_SPARE = 0.02  # m beyond the room to spin

_WORTH_MOVING = 0.25  # m
_YIELD_RATE = 1.5  # m farther that a robot will go out of the way, for each try that has failed
_PASSED = 0.8  # m by which the other has drawn away again


class Traffic:
    """Discs are rows of x, y and radius, in the map frame."""

    def __init__(self, robot: MobileBase) -> None:
        self._robot = robot

    def neighbours(self, reach: float = NEIGHBOURHOOD) -> list[Broadcast]:
        x, y, _ = self._robot.localization.pose
        return [
            peer
            for peer in self._robot.peers
            if math.hypot(peer.pose.x - x, peer.pose.y - y) < reach
        ]

    def standing(self) -> Floats:
        """The robots to plan around. One that is only waiting, far off, may be gone in time."""
        near = self.neighbours()
        still = (peer for peer in self._robot.peers if not peer.intent.is_driving)
        bodies = [peer.discs for peer in still if peer in near or not peer.intent.underway]
        return np.concatenate([_NO_DISCS, *bodies])

    def are_peers(self, points: Floats, reach: float) -> NDArray[np.bool_]:
        """Which points of a scan, in the map frame and within `reach`, lie on other robots."""
        discs = np.concatenate([_NO_DISCS, *(peer.discs for peer in self.neighbours(reach + 0.5))])
        apart = (
            np.abs(as_complex(points[..., :2])[:, np.newaxis] - as_complex(discs[..., :2]))
            - discs[:, 2]
        )
        return np.asarray((apart < _SEEN_AS_PEER).any(axis=1))

    def claim(self, follower: Follower) -> Broadcast | None:
        """Claims the free part of the way ahead, and holds `follower` to it.

        Returns the robot that is in the way, if one is.
        """
        robot, poses = self._robot, follower.ahead()[0]
        driven = np.cumsum(
            np.abs(np.diff(as_complex(poses[..., :2]), prepend=as_complex(poses[:1, :2])))
        )
        poses = poses[: np.searchsorted(driven, _CLAIM_LENGTH + _STANDOFF) + 1]
        discs = robot.broadcast.discs_at(poses)
        free, hinderer = self._first_clash(discs, self.neighbours(2 * _CLAIM_LENGTH + 1))
        if hinderer:
            short = max(driven[free] - _STANDOFF, 0.0)
            free = min(free, int(np.searchsorted(driven, short, side="right")))
        follower.hold_after(free if hinderer else None)
        robot.intent.claim = discs[:free:2].reshape(-1, 3)
        robot.intent.claim_until = robot.clock.deadline(_CLAIM_TIME)
        return hinderer

    def _first_clash(
        self, discs: Floats, peers: Sequence[Broadcast]
    ) -> tuple[int, Broadcast | None]:
        """How many poses are free, of those that `discs` stand for; and who is at the next."""
        if not peers:
            return len(discs), None
        now, groups = self._robot.clock.tick, []
        for peer in peers:
            groups += [
                peer.discs,
                peer.intent.claim[: None if peer.intent.claim_until > now else 0],
            ]
        theirs, starts = np.concatenate(groups), np.cumsum([0, *map(len, groups)])[:-1:2]
        apart = np.abs(as_complex(discs[..., :2])[..., np.newaxis] - as_complex(theirs[:, :2]))
        gaps = np.minimum.reduceat(
            (apart - discs[..., 2:] - theirs[:, 2]).min(axis=1), starts, axis=1
        )
        # A robot that is too near already may still move off.
        clashes = np.argwhere(gaps < np.minimum(_GAP, gaps[0] - 0.002)).tolist()
        return (clashes[0][0], peers[clashes[0][1]]) if clashes else (len(discs), None)


def rival_of(robot: MobileBase, neighbours: Iterable[Broadcast]) -> Broadcast | None:
    """The nearest that is held up too, and for which the robot is free to step aside."""
    rivals = (
        peer
        for peer in neighbours
        if peer.intent.underway
        and peer.intent.held
        and len(peer.intent.route)
        and not (peer.intent.giving_way_to or robot.intent.giving_way_to)
    )
    here = robot.localization.pose
    return min(rivals, key=lambda peer: here.distance_to(peer.pose), default=None)


def refuge_from(robot: MobileBase, rival: Broadcast, fit: Fit, tries: int) -> Pose | None:
    here, theirs = robot.localization.pose, rival.intent.route
    theirs = theirs[np.hypot(*(theirs - rival.pose[:2]).T).argmin() :]
    width = robot_footprint(robot.config, bool(rival.carried)).half_width
    berth = fit.footprint.radius + width + 2 * PLANNING_BERTH + fit.margin
    refuge = _nearest_refuge(fit, here, theirs, berth)
    is_near = refuge and _WORTH_MOVING < here.distance_to(refuge) <= _YIELD_RATE * (tries + 1)
    return refuge if is_near else None


def await_passing(robot: MobileBase, rival: Broadcast) -> Task[None]:
    nearest, patience = math.inf, robot.config.navigation.patience
    robot.intent.held, deadline = True, robot.clock.deadline(patience)
    while rival.intent.underway and robot.clock.tick < deadline:
        away = robot.localization.pose.distance_to(rival.pose)
        if away > nearest + _PASSED:
            return
        if rival.intent.is_driving:
            deadline = robot.clock.deadline(patience)
        nearest = min(nearest, away)
        yield STILL


def _nearest_refuge(fit: Fit, here: Pose, their_route: Floats, berth: float) -> Pose | None:
    """The nearest place with room to turn that lies `berth` or more from their route."""
    field = fit.field.cropped(Rect(here.x, here.y, here.x, here.y).grown(_FARTHEST))
    grid = GridSearch(Fit(field, fit.footprint, fit.margin), 0.0, here, here, NO_POINTS)
    places, costs = grid.reachable()
    roomy = field.at(places) >= fit.spin_clearance + _SPARE
    places, costs = places[roomy], costs[roomy]
    clear = scipy.spatial.KDTree(their_route).query(places, distance_upper_bound=berth)[0] >= berth
    if not clear.any():
        return None
    refuge = Pose(*places[np.where(clear, costs, np.inf).argmin()].tolist())
    return refuge._replace(yaw=here.bearing_to(refuge))
