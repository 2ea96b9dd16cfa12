"""Settles who moves first among robots that stand in each other's way, and cannot book.

Each tells the way that it wishes for. A robot of lower rank is never shut out by one of higher
rank: that one parks off its way, or clears it. To clear it, it borrows the rank that it needs to
have others make room in turn. Goals on each other's ways are ranked so that all are reached.
"""

import math
from collections.abc import Sequence

import numpy as np

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.fleet import NO_POSES, Broadcast
from kachaka_isaac_sim.firmware.navigation.conflicts import Sweep, meets
from kachaka_isaac_sim.firmware.navigation.diagnosis import no_way
from kachaka_isaac_sim.firmware.navigation.effort import Effort, Search, at_once
from kachaka_isaac_sim.firmware.navigation.fit import Fit
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.firmware.navigation.grid_search import FINE, GridSearch, Leanings
from kachaka_isaac_sim.firmware.navigation.navigator import Goal
from kachaka_isaac_sim.firmware.navigation.traffic import BODY_GAP, Traffic, body_of
from kachaka_isaac_sim.firmware.navigation.wayfinder import Crowd, Way, Wayfinder
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose

_WISH_GAP = 2 * BODY_GAP  # m that a robot keeps from another's wish
_BERTH = 0.12  # m between the circles in which two robots turn, where one waits for the other
_SPARE = 0.025  # m beyond the room to spin
_PAST = 0.8  # m from a parked robot, at which another is clear of it
_JUST_BEHIND, _AHEAD = 1 / 1024, 1 / 4  # of a rank
_SAME_TIME = 30.0  # s within which journeys are put in order, so that no goal blocks another


class RightOfWay:
    def __init__(self, robot: MobileBase, traffic: Traffic) -> None:
        self._robot, self._own, self._traffic = robot, robot.broadcast, traffic
        self._radius = robot_footprint(robot.config, towing=True).radius
        self._overtakes, self._counted_since = 0, -math.inf  # since its last progress, in ticks

    def hinderers(self, poses: Floats) -> list[Broadcast]:
        """Those that keep the robot from booking a route, or from keeping one."""
        traffic, end = self._traffic, Sweep(poses[-1:], self._own.shape)
        found = traffic.standing_on(poses)
        for peer in self._seniors(traffic.near(end.poses)):
            if any(meets(end, Sweep(way, peer.shape), _WISH_GAP) for way in _needs_of(peer)):
                found.append(peer)
        return found if self._own.intent.ticket else found + traffic.passing_through()

    def head_for(self, poses: Floats, finder: Wayfinder) -> None:
        """Tells the way to its goal, and takes a rank before those that would park on it."""
        traffic, intent = self._traffic, self._own.intent
        idle = [peer for peer in traffic.standing_on(poses) if not traffic.is_active(peer)]
        self._own.cover(poses)
        intent.errand, intent.is_held_up = NO_POSES if idle else poses, True
        if intent.progress_at != self._counted_since:
            self._overtakes, self._counted_since = 0, intent.progress_at
        # An order that exists is found in a round for each peer. After that, they go in a circle.
        if self._overtakes <= len(self._robot.peers):
            before = intent.rank
            self._overtake_parkers(poses, finder)
            self._overtakes += intent.rank < before

    def _overtake_parkers(self, poses: Floats, finder: Wayfinder) -> None:
        traffic, intent, shape = self._traffic, self._own.intent, self._own.shape
        own, goal = Sweep(intent.errand, shape), Sweep(poses[-1:], shape)
        # Later journeys get no say, or one could wait at its goal for ever.
        since = intent.set_out_at - self._robot.clock.ticks_in(_SAME_TIME)
        for peer in filter(traffic.is_active, traffic.near(poses)):
            errand, rank = Sweep(peer.intent.errand, peer.shape), peer.intent.rank
            their_goal = Sweep(errand.poses[-1:], peer.shape)
            if rank > intent.rank or peer.intent.set_out_at < since or not len(errand.poses):
                continue
            if not meets(own, their_goal, BODY_GAP) or meets(goal, their_goal, BODY_GAP):
                continue
            if (
                not meets(errand, goal, BODY_GAP)
                or self._is_behind(poses, peer, finder)
                or (_closes(peer, poses, finder) and not _closes(self._own, errand.poses, finder))
            ):
                intent.rank = rank - _AHEAD

    def wish(self, poses: Floats, hinderers: Sequence[Broadcast]) -> None:
        """Asks the others to clear that way, if they can."""
        can_clear = all(map(self._traffic.is_active, hinderers))
        self._own.cover(poses)
        self._own.intent.wish = poses if can_clear else NO_POSES

    def wait_for(self, hinderers: Sequence[Broadcast]) -> Broadcast | None:
        """Call while it stands for them. Returns one that has got nowhere for too long."""
        robot, intent, now = self._robot, self._own.intent, self._robot.clock.tick

        def progress_of(peer: Broadcast) -> float:
            return now if peer.is_paused else peer.intent.progress_at

        slowest = min(hinderers, key=progress_of)
        intent.last_wait = now, slowest
        intent.progress_at = max(intent.progress_at, progress_of(slowest))
        is_stalled = now - intent.progress_at > robot.clock.ticks_in(robot.config.fleet.patience)
        intent.waits_turn = not is_stalled and all(map(self._traffic.is_active, hinderers))
        return slowest if is_stalled else None

    def give_up_on(self, peer: Broadcast) -> RobotError:
        return no_way(f"{peer.name} stands in the way at {{}}", peer.pose)

    def pusher(self) -> Broadcast | None:
        """The robot of lowest rank on whose wish this one stands."""
        body = body_of(self._own)
        pushers = (
            peer
            for peer in self._seniors(self._traffic.near(body.poses))
            if meets(body, Sweep(peer.intent.wish, peer.shape), _WISH_GAP)
        )
        return min(pushers, key=lambda peer: peer.intent.rank, default=None)

    def way_aside(self, pusher: Broadcast, finder: Wayfinder, seen: Floats) -> Search[Way | None]:
        """To the nearest place off its wish. It takes the rank that it needs to get there."""
        traffic, intent, peers = self._traffic, self._own.intent, self._robot.peers
        here, rank, seniors = (
            self._robot.localization.pose,
            pusher.intent.rank,
            self._seniors(peers),
        )
        foremost = [peer for peer in seniors if peer.intent.rank <= rank]
        idle = [peer for peer in peers if not traffic.is_active(peer)]
        fixed = [peer for peer in peers if peer in idle or peer.intent.rank <= rank]
        # Whom it goes around, whose ways it ends off, and its rank.
        attempts = [
            (peers, seniors, intent.rank),
            (peers, foremost, rank + _JUST_BEHIND),
            (fixed, foremost, rank + _JUST_BEHIND),
            (idle, foremost, rank - _AHEAD),
        ]
        for obstacles, wishers, needed in attempts[len(seniors) == len(foremost) :]:
            ways = [way[::3, :2] for peer in wishers for way in _needs_of(peer)]
            crowd = Crowd(seen, traffic.obstacles(obstacles), traffic.stands())
            refuge = yield from self._refuge(
                here, finder, crowd, np.concatenate([NO_POINTS, *ways])
            )
            if not len(pusher.intent.wish):
                return None
            if way := refuge and (yield from finder.find(here, [Goal(refuge)], crowd)):
                intent.rank = min(intent.rank, needed)
                return way
        intent.rank = rank - _AHEAD  # there is no such place, so it must go first
        return None

    def _seniors(self, peers: Sequence[Broadcast]) -> list[Broadcast]:
        """Those of lower rank that are waiting for a way."""
        rank = self._own.intent.rank
        return [
            peer
            for peer in peers
            if peer.intent.rank < rank and _needs_of(peer) and self._traffic.is_active(peer)
        ]

    def _is_behind(self, poses: Floats, peer: Broadcast, finder: Wayfinder) -> bool:
        """Whether the end of that way lies in a dead end which the other's goal closes."""
        goal, theirs = Pose(*poses[-1].tolist()), Pose(*peer.intent.errand[-1].tolist())
        crowd = Crowd(robots=[(theirs, rect) for rect in peer.rects])
        field = finder.field(goal, crowd)
        grid = GridSearch(Fit(field, finder.footprint, 0.0), Leanings(), (goal,), FINE, Effort())
        has_room_for_two = grid.clearance >= 2 * self._radius
        return at_once(grid.path_to_nearest(has_room_for_two, goal)) is None

    def _refuge(
        self, here: Pose, finder: Wayfinder, crowd: Crowd, wishes: Floats
    ) -> Search[Pose | None]:
        """The nearest place with room to turn that lies off the wishes."""
        berth = finder.footprint.radius + self._radius + _BERTH
        while True:
            field = finder.field(here, crowd, under_shelves=False)
            fit = Fit(field, finder.footprint, finder.least_margin)
            grid = GridSearch(fit, Leanings(), (here,), FINE, Effort())
            roomy = finder.footprint.radius + self._robot.config.navigation.margin + _SPARE
            is_off = grid.distances_to(wishes, berth + FINE).values >= berth
            path = yield from grid.path_to_nearest(is_off & (grid.clearance >= roomy), here)
            if path is not None:
                (x, y), (from_x, from_y) = path[0].tolist(), path[:5][-1].tolist()
                return Pose(x, y, math.atan2(y - from_y, x - from_x))
            if not finder.map.widen():
                return None


def _closes(parker: Broadcast, way: Floats, finder: Wayfinder) -> bool:
    """Whether that robot, once at its goal, leaves no way around it for one on `way`."""
    if not len(parker.intent.errand):
        return False
    parked = Pose(*parker.intent.errand[-1].tolist())
    clear = way[np.hypot(*(way[:, :2] - parked[:2]).T) > _PAST]
    if len(clear) < 2:
        return False
    start, end = (Pose(*pose) for pose in clear[[0, -1]].tolist())
    field = finder.field(start, Crowd(robots=[(parked, rect) for rect in parker.rects]))
    fit = Fit(field, finder.footprint, finder.least_margin)
    return (
        at_once(GridSearch(fit, Leanings(), (start, end), FINE, Effort()).path(start, end)) is None
    )


def _needs_of(robot: Broadcast) -> list[Floats]:
    """The ways that it has not booked, and that no one of higher rank may park on."""
    intent = robot.intent
    return [
        way for way in (intent.wish, intent.errand[: None if intent.is_held_up else 0]) if len(way)
    ]
