"""Remembers what the LiDAR has seen that the map does not explain."""

import math

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.compiled import READ_VALUES, compiled
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint
from kachaka_isaac_sim.firmware.navigation.kernels import unexplained
from kachaka_isaac_sim.geometry import NO_POINTS, Floats
from kachaka_isaac_sim.hardware import Scan
from kachaka_isaac_sim.scene.zones import inside

_CAPACITY = 4000  # points; beyond it, those seen longest ago go
_SPACING = 0.015  # m between the points that are kept
_ERROR, _ERROR_PER_METRE = 0.014, 0.012  # m by which a return may miss its surface on the map
_CLOSER = 0.7  # of the range from which a point was seen; from there, a new return replaces it
_SEEN_THROUGH = 0.08  # m by which rays must pass a point to erase it
_ON_A_PEER = 0.09  # m around another robot, whose pose is a period old
_PEER_REACH = 0.5  # m from its centre, within which that can be
_OWN_OUTLINE = (0.01, 0.025)  # m beyond the footprint, for the errors: alone, and with a shelf
_SIGHT_ON_A_SLOPE = 0.8  # m; from farther, the scan may meet the slope itself
_RECALLED = 0.5  # m around a blind move

_X, _Y, _RANGE, _TICK = range(4)  # the columns of a point


class ObstacleMemory:
    """A point fades after a while, but is forgotten only when its place is seen to be free."""

    def __init__(self, robot: MobileBase) -> None:
        self._robot, self._range = robot, robot.config.navigation.obstacle_range
        self._last_scan: Scan | None = None
        self._rows: Floats = np.empty((0, 4))
        self._faded_until = -1  # tick

    @property
    def points(self) -> Floats:
        """Those that have not faded, in the map frame."""
        return np.asarray(self._rows[self._rows[:, _TICK] > self._faded_until, :2])

    def copy(self) -> "ObstacleMemory":
        twin = ObstacleMemory(self._robot)
        twin._rows, twin._faded_until = self._rows.copy(), self._faded_until
        return twin

    def clear(self) -> None:
        self._rows, self._last_scan, self._faded_until = np.empty((0, 4)), None, -1

    def observe(self, known: ClearanceField) -> Floats:
        """Take in the latest scan, if it is new. Returns the points that it added."""
        scan = self._robot.lidar.latest
        if scan is self._last_scan or scan.time != self._robot.clock.time:
            return NO_POINTS  # an older scan was taken from another pose
        return self.take_in(scan, known)

    def take_in(self, scan: Scan, known: ClearanceField) -> Floats:
        """As if it had been taken from where the robot is now."""
        self._last_scan, robot = scan, self._robot
        if len(self._rows):
            laser = robot.localization.pose.compose(robot.lidar.mount)
            count = _erase_seen_through(self._rows, scan.ranges, scan.masked, *laser)
            self._rows = self._rows[:count]
        return self._add(scan.points, known, self._range)

    def set_out(self, known: ClearanceField, footprint: Footprint, max_age: float) -> None:
        """Before a journey: let what is old fade, and recall what stands in the blind sector."""
        robot = self._robot
        self._faded_until = robot.clock.tick - robot.clock.ticks_in(max_age)
        self._last_scan = None
        self.observe(known)
        self._add(robot.surroundings.points(robot.localization.local_pose), known, doubt=1.0)
        # What was seen where the robot now stands has left, or is the shelf that it tows.
        local = robot.localization.pose.points_from_parent(self._rows[:, :2])
        self._rows = self._rows[footprint.distance_to(local) >= _OWN_OUTLINE[robot.towing]]

    def recall_near(self, poses: Floats) -> bool:
        """Before the robot backs along them. Returns whether any point had faded."""
        rows = self._rows
        faded = np.flatnonzero(rows[:, _TICK] <= self._faded_until)
        offsets = rows[faded, np.newaxis, :2] - poses[::4, :2]
        near = faded[(np.hypot(offsets[..., 0], offsets[..., 1]) < _RECALLED).any(axis=1)]
        rows[near, _TICK] = self._faded_until + 1
        return bool(len(near))

    def _add(
        self, points: Floats, known: ClearanceField, reach: float = math.inf, doubt: float = 0.0
    ) -> Floats:
        """`points` are in the robot's frame; `doubt` is metres more that they were seen from."""
        robot = self._robot
        numbers = (*robot.localization.pose, reach, doubt, _ERROR, _ERROR_PER_METRE)
        hits, ranges = unexplained(known.packed, points, numbers)
        if len(hits) and (slopes := robot.memory.zones.slopes):
            is_real = (ranges < _SIGHT_ON_A_SLOPE) | ~inside(slopes, hits)
            hits, ranges = hits[is_real], ranges[is_real]
        if not len(hits):
            return NO_POINTS
        boxes = [
            (*peer.pose, *rect)
            for peer in robot.peers_near(hits, _PEER_REACH)
            if peer.pose.distance_to(robot.localization.pose) < self._range + 0.5
            for rect in peer.rects
        ]
        rows = np.concatenate((self._rows, np.empty((len(hits), 4))))
        peers, now = np.array(boxes, float).reshape(-1, 7), robot.clock.tick
        count, added = _merge(rows, hits, ranges, peers, now, self._faded_until)
        self._rows = rows[:count]
        if count > _CAPACITY:
            self._rows = self._rows[np.argsort(self._rows[:, _TICK], kind="stable")[-_CAPACITY:]]
        return hits[:added]


@compiled("(f8[:, ::1], f8[:, ::1], f8[::1], f8[:, ::1], i8, i8)")
def _merge(
    rows: Floats, hits: Floats, ranges: Floats, peers: Floats, now: int, faded_until: int
) -> tuple[int, int]:
    """`rows` ends with room for `hits`. Returns how many are in use, and how many hits were news.

    Those are moved to the front of `hits`. A row of `peers` is a pose and a rectangle in it.
    """
    count, added = len(rows) - len(hits), 0
    for hit in range(len(hits)):
        x, y, is_wanted = hits[hit, 0], hits[hit, 1], True
        for peer in peers:
            dx, dy = x - peer[0], y - peer[1]
            if dx * dx + dy * dy < _PEER_REACH**2:
                cos, sin = math.cos(peer[2]), math.sin(peer[2])
                ahead, left = cos * dx + sin * dy, cos * dy - sin * dx
                outside = max(peer[3] - ahead, peer[4] - left, ahead - peer[5], left - peer[6])
                is_wanted &= outside > _ON_A_PEER
        if not is_wanted:
            continue
        index, is_known = 0, False
        while index < count:
            dx, dy = rows[index, _X] - x, rows[index, _Y] - y
            if dx * dx + dy * dy < 0.01:
                apart, earlier = math.hypot(dx, dy), rows[index, _RANGE]
                if ranges[hit] < _CLOSER * earlier and apart < _ERROR + _ERROR_PER_METRE * earlier:
                    count -= 1
                    for column in range(4):
                        rows[index, column] = rows[count, column]
                    continue
                if apart < _SPACING:
                    is_known |= rows[index, _TICK] > faded_until
                    rows[index, _TICK], is_wanted = now, False
            index += 1
        if is_wanted:
            rows[count, _X], rows[count, _Y] = x, y
            rows[count, _RANGE], rows[count, _TICK] = ranges[hit], now
            count += 1
        if not is_known:
            hits[added, 0], hits[added, 1] = x, y
            added += 1
    return count, added


@compiled(f"(f8[:, ::1], {READ_VALUES}, b1[::1], f8, f8, f8)")
def _erase_seen_through(
    rows: Floats, ranges: Floats, masked: NDArray[np.bool_], x: float, y: float, yaw: float
) -> int:
    """Moves the rows that stay to the front, and returns their count. The pose is the laser's."""
    count, last = 0, len(ranges) - 1
    for index in range(len(rows)):
        dx, dy = rows[index, _X] - x, rows[index, _Y] - y
        middle = round((math.atan2(dy, dx) - yaw + math.pi) * last / math.tau)
        beyond, is_through = math.sqrt(dx * dx + dy * dy) + _SEEN_THROUGH, True
        # The rays on both sides must agree, or the edge of a leg would flicker.
        for ray in range(middle - 1, middle + 2):
            reach = ranges[ray % last]
            is_through &= reach > beyond or (reach == 0 and not masked[ray % last])
        if not is_through:
            for column in range(4):
                rows[count, column] = rows[index, column]
            count += 1
    return count
