"""The lane through a shelf: how to line up with it, and whether there is room in it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.legs import Straight
from kachaka_isaac_sim.geometry import Floats, Pose, Rect
from kachaka_isaac_sim.scene.models.bodies import shelf_legs, shelf_outline

SHUT_IN = 2  # the rank of a pose with no way out

_STEP = 0.01  # m
_SPARE = 0.02  # m around the body
_NEARER = (1.0, 0.7, 0.3)  # of the usual approach; the last is between the legs already
_LINED_UP_OFFSET = (0.012, 0.04)  # m from the shelf's axis: under it, and from the usual approach
_LINED_UP_ANGLE = 0.12  # rad
_OVERSHOOT = 0.1  # m beyond an approach from which the robot still drives straight in
_PEER_RADIUS = 0.35  # m
_DRAWN = 1.5  # cells from an outline within which the map may show it


class Entry(NamedTuple):
    """A way of driving under a shelf."""

    docked: Pose  # the robot's, centred under the shelf
    tail_first: bool
    distance: float  # m that it drives

    @property
    def approach(self) -> Pose:
        return self.docked.ahead(self.distance if self.tail_first else -self.distance)

    def is_like(self, other: "Entry") -> bool:
        """From the same end and the same way round, wherever the shelf was thought to be."""
        return self.tail_first == other.tail_first and heads_like(self.docked, other.docked)


def heads_like(pose: Pose, other: Pose) -> bool:
    return math.cos(pose.yaw - other.yaw) > 0


class ShelfLane:
    """Each pose is the robot's, centred under the shelf."""

    def __init__(self, robot: MobileBase, fetched: str = "") -> None:
        """The shelf `fetched` will have left its place, and so is in no lane's way."""
        self._robot, self._config, self._fetched = robot, robot.config, fetched
        body, margin = robot.config.body, robot.config.navigation.margin
        self._half_depth = half_depth = robot.config.shelf.depth / 2
        self._half_lane = robot.config.front_stop.lane_width / 2
        self._half_body = body.width / 2 + _SPARE
        self._nose, self._tail = body.front + robot.config.front_stop.margin, _SPARE - body.rear
        # How far to drive to be clear of the shelf, and to have room to spin as well.
        self._clear_ahead, self._clear_behind = half_depth + self._tail, half_depth + self._nose
        self._free_to_spin = half_depth + math.hypot(body.front, body.width / 2) + 2 * margin

    def entries(self, shelf: Pose, here: Pose) -> list[Entry]:
        """Those for which the map has room, the best first for a robot that is `here`."""
        usual = self._config.docking.shelf_approach
        found = []
        for docked in (shelf, shelf.flipped()):
            ahead = self._known_room(docked, usual + self._nose, self._half_body)
            behind = self._known_room(docked.flipped(), usual + self._tail, self._half_body)
            # The tail does not stick out beyond the shelf, but the nose does.
            nose_fits = self._known_room(docked, self._nose, self._half_lane) >= self._nose
            for distance in (share * usual for share in _NEARER):
                if nose_fits and behind >= distance + self._tail:
                    found.append(Entry(docked, False, distance))
                if ahead >= distance + self._config.body.front:
                    found.append(Entry(docked, True, distance))
        return sorted(
            found, key=lambda e: (-e.distance, e.tail_first, here.distance_to(e.approach))
        )

    def views(self, place: Pose, here: Pose) -> list[Pose]:
        """Poses from which a shelf that stands about there is seen, the best first."""
        views = []
        for share in _NEARER[:2]:
            back = share * self._config.docking.shelf_approach
            for across in (0.0, math.pi / 2):
                side = place.compose(Pose(yaw=across))
                ends = (each for each in (side, side.flipped()) if self._has_sight(each, back))
                views += sorted(
                    (each.flipped().ahead(-back) for each in ends), key=here.distance_to
                )
        return views

    def is_lined_up(self, entry: Entry, here: Pose) -> bool:
        along, offset, angle = here.relative_to(entry.docked)
        to_go = along if entry.tail_first else -along
        # The farther it has to go, the more it can steer out.
        tolerance = np.interp(to_go, (0.0, self._config.docking.shelf_approach), _LINED_UP_OFFSET)
        is_near = -self._half_depth < to_go < entry.distance + _OVERSHOOT
        return is_near and abs(offset) < float(tolerance) and abs(angle) < _LINED_UP_ANGLE

    def is_blocked(self, entry: Entry, seen: Floats) -> bool:
        """By any of those points of the map."""
        body, (near, far) = (
            self._config.body,
            sorted((0.0, entry.approach.relative_to(entry.docked).x)),
        )
        front = body.front if entry.tail_first else self._nose - _STEP
        swept = Rect(near + body.rear, -body.width / 2, far + front, body.width / 2).grown(_STEP)
        return bool((swept.signed_distance(entry.docked.points_from_parent(seen)) < 0).any())

    def exit_rank(self, pose: Pose) -> int:
        """0 if the map lets the robot out forward, 1 if only somehow, and else SHUT_IN."""
        for rank, under_shelves in enumerate((False, True)):
            if self._room_ahead(pose, under_shelves) >= self._clear_ahead + _SPARE * (1 - rank):
                return rank
        may_back_out = self._config.docking.exit_either_way
        return (
            1 if may_back_out and self._room_behind(pose, True) >= self._clear_behind else SHUT_IN
        )

    def way_out(self, seen: Floats) -> Straight:
        """Out of the carried shelf, from where the robot stands. `seen` are points of the map."""
        robot, pose = self._robot, self._robot.localization.pose
        around = robot.surroundings.points(robot.localization.local_pose)
        x, y = self._without_passers_by(robot.lidar.latest.points).T
        ahead = x[(x > self._half_depth) & (np.abs(y) <= self._half_lane)].min(initial=math.inf)
        x, y = self._without_passers_by(np.concatenate((around, pose.points_from_parent(seen)))).T
        behind = -x[(x < -self._half_depth) & (np.abs(y) < self._half_body)].max(initial=-math.inf)
        # It leaves one shelf by driving under the next only if it must.
        for under_shelves in (False, True):
            room = min(ahead - self._nose - _SPARE, self._room_ahead(pose, under_shelves))
            if room >= self._clear_ahead:
                return Straight(float(room), self._config.docking.speed, leaves_shelf=True)
            room = min(behind - self._tail, self._room_behind(pose, under_shelves))
            if self._config.docking.exit_either_way and room >= self._clear_behind:
                return Straight(-float(room), self._config.docking.speed, leaves_shelf=True)
        free = min(ahead, self._known_room(pose, self._clear_ahead + self._nose, self._half_lane))
        x, y, _ = pose.ahead(free)
        problem = f"there is no room to drive out of the shelf at ({x:.2f}, {y:.2f})"
        raise RobotError(ErrorCode.BLOCKED, problem, (x, y))

    def _without_passers_by(self, points: Floats) -> Floats:
        """Those, in the robot's frame, that are not on a robot which can be waited for."""
        here = self._robot.localization.pose
        for peer in self._robot.peers:
            if peer.intent.underway:
                points = points[
                    np.hypot(*(points - peer.pose.relative_to(here)[:2]).T) > _PEER_RADIUS
                ]
        return points

    def _room_ahead(self, pose: Pose, under_shelves: bool) -> float:
        far = self._free_to_spin + self._nose
        return self._known_room(pose, far, self._half_lane, under_shelves, _STEP) - self._nose

    def _room_behind(self, pose: Pose, under_shelves: bool) -> float:
        far = self._free_to_spin + self._tail
        return self._known_room(pose.flipped(), far, self._half_body, under_shelves) - self._tail

    def _has_sight(self, pose: Pose, far: float) -> bool:
        return self._known_room(pose, far, _SPARE) >= far

    def _known_room(
        self,
        pose: Pose,
        far: float,
        half_width: float,
        under_shelves: bool = True,
        spare: float = 0.0,
    ) -> float:
        """How far ahead, up to `far`, the map and the other shelves leave a lane free."""
        along = np.arange(self._half_depth, far + spare + _STEP, _STEP)
        across = np.linspace(-half_width, half_width, math.ceil(half_width / _STEP) + 1)
        lane = pose.points_to_parent(np.stack(np.meshgrid(along, across, indexing="ij"), axis=-1))
        blocked = self._is_on_map(lane, pose, far + half_width)
        config = self._config.shelf
        for shelf in self._robot.memory.shelves_here():
            is_near = self._half_depth < shelf.pose.distance_to(pose) < far + config.width
            if is_near and shelf.id not in (self._robot.carried, self._fetched):
                local = shelf.pose.points_from_parent(lane)
                for piece in shelf_legs(config) if under_shelves else [shelf_outline(config)]:
                    blocked |= piece.signed_distance(local) < 0
        first = along[blocked.any(axis=1).argmax()] - _STEP - spare if blocked.any() else far
        return min(float(first), far)

    def _is_on_map(self, points: Floats, near: Pose, reach: float) -> NDArray[np.bool_]:
        """Whether something fixed is at each. They lie within `reach` of `near`."""
        plan, nearest = self._robot.memory.floor_plan, np.full(points.shape[:-1], math.inf)
        for frame, rect in self._robot.memory.outlines:
            if frame.distance_to(near) < reach + math.hypot(*rect.size) / 2:
                nearest = np.minimum(
                    nearest, rect.signed_distance(frame.points_from_parent(points))
                )
        return np.where(nearest < _DRAWN * plan.resolution, nearest < 0, ~plan.is_free(points))
