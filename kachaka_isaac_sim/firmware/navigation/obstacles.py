"""What the navigator plans around: the map, the parked shelves, and what the LiDAR has seen."""

import cmath
import itertools
import math

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint
from kachaka_isaac_sim.firmware.navigation.traffic import Traffic
from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, Rect, as_complex, as_points
from kachaka_isaac_sim.hardware import Scan
from kachaka_isaac_sim.scene.models.bodies import shelf_legs, shelf_outline

_FIRST_DETOUR = 8.0  # m around the start and the goal in which a way is first sought
_WIDENING = 4

_CELL = 0.025  # m: one point is kept for each square of this size
_EXPLAINED = 0.035  # m from a known obstacle
_SEEN_THROUGH = 0.08  # m by which rays must pass a point to erase it
_THREE_RAYS = np.array([[-1], [0], [1]])
_OWN_OUTLINE = 0.01  # m beyond the footprint, for the noise of the scan


class KnownMap:
    """Looks at no more of the map than a journey needs, as a site can be vast."""

    def __init__(self, robot: MobileBase) -> None:
        self._robot, self._window = robot, Rect(0, 0, 0, 0)
        self._detour = _FIRST_DETOUR
        self._crop()

    def survey(self, start: Pose, goal: Pose) -> None:
        ends = np.array([start[:2], goal[:2]])
        self._window, self._detour = Rect(*ends.min(axis=0), *ends.max(axis=0)), _FIRST_DETOUR
        self._crop()

    def widen(self) -> bool:
        """False if the whole map is in view already."""
        if self._field.values.shape == self._whole.values.shape:
            return False
        self._detour *= _WIDENING
        self._crop()
        return True

    def field(self, footprint: Footprint, reach: float, pose: Pose, carried: str) -> ClearanceField:
        """For a robot that stands at `pose` and tows the shelf `carried`, if any."""
        robot, shelf_config = self._robot, self._robot.config.shelf
        outline = shelf_outline(shelf_config)
        body = pose.points_to_parent(footprint.disc_centres)
        rects: list[tuple[Pose, Rect]] = []
        towed = {carried, *(peer.carried for peer in robot.peers)}
        for shelf in robot.memory.shelves.value:
            if shelf.id not in towed:
                # A shelf counts whole, unless the robot has to get out from under it.
                under = outline.signed_distance(shelf.pose.points_from_parent(body)).min() < 0
                pieces = shelf_legs(shelf_config) if under else [outline]
                rects += [(shelf.pose, piece) for piece in pieces]
        return self._field.with_obstacles(rects, np.empty((0, 2)), reach)

    def _crop(self) -> None:
        self._whole = ClearanceField.of_map(self._robot.memory.floor_plan)
        self._field = self._whole.cropped(self._window.grown(self._detour))


class ObstacleMemory:
    def __init__(self, robot: MobileBase, traffic: Traffic) -> None:
        self._robot, self._traffic = robot, traffic
        self._range = robot.config.navigation.obstacle_range
        self._last_scan: Scan | None = None
        self._seen: dict[tuple[int, int], int] = {}  # the cell of each point: when last seen
        self.points: Floats = NO_POINTS  # map frame

    def copy(self) -> "ObstacleMemory":
        twin = ObstacleMemory(self._robot, self._traffic)
        twin._seen, twin.points = dict(self._seen), self.points
        return twin

    def observe(self, known: ClearanceField) -> Floats:
        """Take in the latest scan, if it is new. Returns the points that it added."""
        scan = self._robot.lidar.scan.value
        if scan is self._last_scan or scan.time != self._robot.clock.time:
            return NO_POINTS  # an older scan was taken from another pose
        return self.take_in(scan, known)

    def take_in(self, scan: Scan, known: ClearanceField) -> Floats:
        """As if it had been taken from where the robot is now."""
        self._last_scan, pose = scan, self._robot.localization.pose
        if self._seen:
            self._erase_seen_through(scan, pose.compose(self._robot.lidar.mount))
        added = self._add(scan.points, known, self._range)
        return np.array(added) if added else NO_POINTS

    def set_out(self, known: ClearanceField, footprint: Footprint, max_age: float) -> None:
        """Before a journey: drop what is old, and recall what stands in the blind sector."""
        robot = self._robot
        self.forget_older_than(max_age)
        self.observe(known)
        self._add(robot.surroundings.points(robot.localization.local_pose), known)
        # What was seen where the robot now stands has left, or is the shelf that it tows.
        local = robot.localization.pose.points_from_parent(self.points)
        self._drop(footprint.distance_to(local) < _OWN_OUTLINE)

    def forget_older_than(self, seconds: float) -> None:
        oldest = self._robot.clock.tick - self._robot.clock.ticks_in(seconds)
        self._drop(np.array(list(self._seen.values())) <= oldest)
        self._last_scan = None

    def _add(
        self, points: Floats, known: ClearanceField, reach: float = math.inf
    ) -> list[tuple[float, float]]:
        """`points` are in the robot's frame. Returns those of cells that were empty."""
        (x, y, yaw), now, added = self._robot.localization.pose, self._robot.clock.tick, []
        local = as_complex(points)
        hits = local[abs(local) < reach] * cmath.rect(1, yaw) + complex(x, y)
        hits = hits[known.at_complex(hits) > _EXPLAINED]
        if self._robot.peers and len(hits):
            hits = hits[~self._traffic.are_peers(as_points(hits), self._range)]
        for hit in hits.tolist():
            x, y = hit.real, hit.imag
            cell = (math.floor(x / _CELL), math.floor(y / _CELL))
            if cell not in self._seen:
                added.append((x, y))
            self._seen[cell] = now
        if added:
            self.points = np.concatenate((self.points, added))
        return added

    def _drop(self, gone: NDArray[np.bool_]) -> None:
        """`gone` has a flag for each of `points`."""
        if np.count_nonzero(gone):
            for cell in list(itertools.compress(self._seen, gone)):
                del self._seen[cell]
            self.points = self.points[~gone]

    def _erase_seen_through(self, scan: Scan, laser: Pose) -> None:
        points = (as_complex(self.points) - complex(*laser[:2])) * cmath.rect(1, -laser.yaw)
        last = len(scan.ranges) - 1
        bearings = np.arctan2(points.imag, points.real)
        # The rays on both sides must agree, or the edge of a leg would flicker.
        rays = (np.rint((bearings + math.pi) * (last / math.tau)).astype(int) + _THREE_RAYS) % last
        reach = scan.ranges[rays]
        has_no_echo = (reach == 0) & ~scan.masked[rays]
        is_through = (reach > abs(points) + _SEEN_THROUGH) | has_no_echo
        self._drop(is_through[0] & is_through[1] & is_through[2])
