"""Keeps a fleet's robots apart, and moving: prioritised planning with a fixed order of passage.

A robot books a whole route and takes the next ticket. The route avoids the place where each other
robot will stand when its turn comes. It never enters what is left of a route with an earlier
ticket, so the earliest waits for no one, and each in turn becomes the earliest. No step of this
depends on timing. Apart from all that, a robot drives only over floor that it has claimed.
"""

import functools
import math
from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np

from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.fleet import NO_POSES, Broadcast
from kachaka_isaac_sim.firmware.navigation.conflicts import (
    Sweep,
    conflicts,
    distances_driven,
    first_conflict,
    meets,
    separation,
)
from kachaka_isaac_sim.firmware.navigation.follower import Follower
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.firmware.navigation.navigator import T, Task
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, Rect
from kachaka_isaac_sim.scene.maps.occupancy import Outline

# Gaps in metres. Each leaves room for the one before it, so no two rules can hold each other.
BODY_GAP = 0.025  # from a robot that stands
_CLAIM_GAP = 0.045  # from another's claim
_BERTH = 0.06  # that plans add around a robot, besides their margin
_ROUTE_GAP = 0.1  # from a route with an earlier ticket

_LEASE = 2.0  # s of silence after which a robot counts as standing, whatever it had booked
_CLAIM_LENGTH = 1.0  # m: enough to stop in from top speed
_CLAIM_TIME = 0.8  # s for which a claim outlasts its renewal, while the robot brakes
_STANDOFF = 0.15  # m short of what is in the way
_WIDEST = 0.7  # m that two robots' centres can be apart while they conflict

# A pose of a route takes about as long to drive as to turn through, so counts stand for times.
_LONGEST_CROSSING = 300  # poses
_HEAD_START = 30  # poses by which a robot must be over a crossing before the other gets there
_CLEAR_POSES = 5  # in which a robot can stop after a crossing
_TRAFFIC_SPACING = 6  # poses

_grown = functools.lru_cache(maxsize=16)(Rect.grown)  # all but the nearest get the same berth


class Traffic:
    def __init__(self, robot: MobileBase) -> None:
        self._robot, self._own = robot, robot.broadcast
        self._lease = robot.clock.ticks_in(_LEASE)
        self._conflict_range = 2 * (robot_footprint(robot.config, towing=True).radius + _ROUTE_GAP)
        self._granted = 0  # poses of the follower's route

    def is_active(self, peer: Broadcast) -> bool:
        return self._robot.clock.tick - peer.intent.heard_at <= self._lease

    def is_booked(self, peer: Broadcast) -> bool:
        return bool(peer.intent.ticket) and self.is_active(peer)

    def near(self, poses: Floats) -> list[Broadcast]:
        """The only ones whose bodies or ways can conflict with those poses."""
        return self._robot.peers_near(poses, self._conflict_range)

    def taking_part(self, task: Task[T]) -> Task[T]:
        """Runs a task in which the robot books, waits or gives way. It ranks behind all others."""
        robot, intent = self._robot, self._own.intent
        intent.heard_at = intent.set_out_at = intent.progress_at = robot.clock.tick
        intent.rank = math.floor(max((peer.intent.rank for peer in robot.peers), default=0)) + 1
        self._own.cover(intent.claim, afresh=True)
        try:
            with closing(task):
                while True:
                    velocity = next(task)
                    yield velocity
                    if not self.is_active(self._own):
                        self.cancel()
                    intent.heard_at = robot.clock.tick
        except StopIteration as end:
            result: T = end.value
            return result
        finally:
            self.cancel()
            intent.heard_at, intent.wish, intent.errand = -math.inf, NO_POSES, NO_POSES

    def book(self, poses: Floats) -> None:
        """A robot that has a ticket keeps it, so its new route must end where the old one did."""
        intent, self._granted = self._own.intent, 0
        tickets = (peer.intent.ticket for peer in self._robot.peers)
        intent.ticket = intent.ticket or max(tickets, default=0) + 1
        self._own.cover(poses)
        intent.route, intent.wish = poses, NO_POSES

    def cancel(self) -> None:
        intent = self._own.intent
        intent.ticket, intent.route, intent.waits_turn = 0, NO_POSES, False

    def stand_of(self, peer: Broadcast) -> Sweep:
        """Where it will be when this robot's turn comes."""
        intent = peer.intent
        if self.is_booked(peer):
            if self._goes_first(peer):
                return Sweep(intent.route[-1:], peer.shape)
            if len(claim := self._claim_of(peer)):
                return Sweep(claim[-1:], peer.shape)
        return body_of(peer)

    def obstacles(self, peers: Iterable[Broadcast]) -> list[Outline]:
        """Those robots, as a plan must avoid them."""
        outlines, body = [], body_of(self._own)
        for peer in peers:
            stand = self.stand_of(peer)
            pose = Pose(*stand.poses[0].tolist())
            # A berth that reached this robot would count as a collision from the start.
            apart = separation(body.poses, 0, body.rects, stand.poses, 0, stand.rects)
            berth = min(_BERTH, max(apart - 2 * BODY_GAP, BODY_GAP / 2))
            outlines += [(pose, _grown(rect, berth)) for rect in peer.rects]
        return outlines

    def stands(self) -> Floats:
        """The points at which the others will be when this robot's turn comes."""
        return np.concatenate([self.stand_of(peer).poses[:, :2] for peer in self._robot.peers])

    def lanes(self, peers: Iterable[Broadcast]) -> Floats:
        """Points where other robots will pass or stand, which a route had better keep off."""
        points = [NO_POINTS]
        for peer in peers:
            if self.is_booked(peer):
                points.append(peer.intent.route[::-_TRAFFIC_SPACING, :2])
            elif self.is_active(peer):
                points.append(np.array([peer.pose[:2]]))
        return np.concatenate(points)

    def standing_on(self, poses: Floats) -> list[Broadcast]:
        """Those that will be in the way when this robot's turn comes."""
        own = Sweep(poses, self._own.shape)
        peers = self.near(poses)
        return [peer for peer in peers if meets(own, self.stand_of(peer), BODY_GAP, -math.inf)]

    def passing_through(self) -> list[Broadcast]:
        """Those whose bookings count on this robot's leaving. They will soon plan again."""
        body = body_of(self._own)
        booked = filter(self.is_booked, self.near(body.poses))
        return [peer for peer in booked if meets(route_of(peer), body, BODY_GAP, -math.inf)]

    def claim(self, follower: Follower) -> Broadcast | None:
        """Claims the free part of the way ahead, and holds `follower` to it.

        Returns the robot that is in the way, if one is.
        """
        poses, intent = follower.ahead()[0], self._own.intent
        intent.route, granted = poses, max(self._granted - follower.passed, 0)
        driven = distances_driven(poses[: _LONGEST_CROSSING + 1])
        count = min(max(int(driven.searchsorted(_CLAIM_LENGTH + _STANDOFF)), granted), len(driven))

        free, hinderer = self._in_order(poses[:count], granted)
        if hinderer and (crossing := self._crossing(poses[: len(driven)], driven, free)):
            count, free, hinderer = crossing, crossing, None
        elif hinderer:
            free = max(_short_of(driven, free), granted)
        clash, nearest = self._first_clash(poses[:count], driven[count - 1])
        if nearest and _short_of(driven, clash) < free:
            free, hinderer = _short_of(driven, clash), nearest
        follower.hold_after(free if free < len(poses) else None)
        if self._robot.at_rest and follower.must_wait():
            free = 0  # or others would plan around a place that it never quite gets to
        self._granted = follower.passed + free
        self.hold_claim(poses[:free])
        return hinderer

    def claim_whole(self, poses: Floats) -> Broadcast | None:
        """For a booked move that cannot stop on its way. Returns who keeps it from starting."""
        hinderer = self._in_order(poses, 0, _CLAIM_GAP)[1]
        hinderer = hinderer or self._first_clash(poses, math.dist(poses[0], poses[-1]))[1]
        if not hinderer:
            self.hold_claim(poses)
        return hinderer

    def hold_claim(self, poses: Floats) -> None:
        intent = self._own.intent
        intent.claim, intent.claim_until = poses, self._robot.clock.deadline(_CLAIM_TIME)

    def _goes_first(self, peer: Broadcast) -> bool:
        return peer.intent.ticket < (self._own.intent.ticket or math.inf)

    def _earlier(self, poses: Floats) -> Iterator[Broadcast]:
        return (
            each for each in self.near(poses) if self.is_booked(each) and self._goes_first(each)
        )

    def _claim_of(self, peer: Broadcast) -> Floats:
        return peer.intent.claim if peer.intent.claim_until > self._robot.clock.tick else NO_POSES

    def _in_order(
        self, poses: Floats, granted: int, gap: float = _ROUTE_GAP
    ) -> tuple[int, Broadcast | None]:
        """How many poses come before an earlier robot's route, and whose that is."""
        first = max(granted - 1, 0)
        free, hinderer, own = len(poses), None, Sweep(poses[first:], self._own.shape)
        for peer in self._earlier(poses):
            if (count := first + first_conflict(own, route_of(peer), gap, BODY_GAP)) < free:
                free, hinderer = count, peer
        return free, hinderer

    def _crossing(self, poses: Floats, driven: Floats, first: int) -> int:
        """How many poses to claim at once, to cross earlier routes well before their robots come.

        It is 0 if that cannot be done. The claim ends off those routes, so it is soon over.
        """
        own, earlier = Sweep(poses, self._own.shape), list(self._earlier(poses))
        marks = [conflicts(own, route_of(peer), _ROUTE_GAP) for peer in earlier]
        # It cannot stop within a turn, so a turn is no way off them.
        is_off = ~np.any(marks, axis=0) & (np.diff(driven, prepend=0.0) > 0)
        runs = np.convolve(is_off[first:], np.ones(_CLEAR_POSES, int))[: len(poses) - first]
        if runs.max(initial=0) < _CLEAR_POSES:
            return 0
        count = first + int(runs.argmax()) + 1
        own = Sweep(poses[:count], self._own.shape)
        for peer, marked in zip(earlier, marks, strict=True):
            is_coming = marked[:count].any() and not peer.intent.waits_turn
            if is_coming and first_conflict(route_of(peer), own, _ROUTE_GAP) < count + _HEAD_START:
                return 0
        return 0 if self._first_clash(own.poses, driven[count - 1])[1] else count

    def _first_clash(self, poses: Floats, length: float) -> tuple[int, Broadcast | None]:
        """How many poses are free of other robots and their claims, and who is at the next."""
        free, hinderer, own = len(poses), None, Sweep(poses, self._own.shape)
        here = self._own.pose
        for peer in self.near(poses):
            count = free
            if peer.pose.distance_to(here) < length + _WIDEST:
                count = first_conflict(own, body_of(peer), BODY_GAP, -math.inf)
            if len(claim := self._claim_of(peer)):
                claimed = first_conflict(own, Sweep(claim, peer.shape), _CLAIM_GAP, 0.0)
                count = min(count, claimed)
            if count < free:
                free, hinderer = count, peer
        return free, hinderer


def body_of(robot: Broadcast) -> Sweep:
    return Sweep(np.array([robot.pose], float), robot.shape)


def route_of(robot: Broadcast) -> Sweep:
    return Sweep(robot.intent.route, robot.shape)


def _short_of(driven: Floats, index: int) -> int:
    """How many poses lie `_STANDOFF` or more before that one."""
    short = max(driven[index] - _STANDOFF, 0.0)
    return min(index, int(np.searchsorted(driven, short, side="right")))
