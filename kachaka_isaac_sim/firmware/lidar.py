"""What stands close around the robot, the LiDAR's blind sector included."""

import collections

import numpy as np

from kachaka_isaac_sim.geometry import Floats, Pose, Rect
from kachaka_isaac_sim.systems.robot.lidar import Scan

REACH = 0.8  # m
_KEPT_SCANS = 10
_SPACING = 0.1  # m driven between kept scans


class Surroundings:
    """Keeps the scans of the last metre driven, in which what is now behind was still ahead.

    Poses are in the local frame.
    """

    def __init__(self) -> None:
        self._kept: collections.deque[tuple[Pose, Floats]] = collections.deque(maxlen=_KEPT_SCANS)

    def note(self, pose: Pose, scan: Scan) -> None:
        if not self._kept or pose.distance_to(self._kept[-1][0]) >= _SPACING:
            self._kept.append((pose, scan.points))

    def start_from(self, pose: Pose, all_around: Floats) -> None:
        """A robot that was placed by decree knows as much as one that drove there."""
        self._kept.clear()
        self._kept.append((pose, all_around))

    def erase(self, pose: Pose, outline: Rect) -> None:
        """Forget a thing that is about to leave its place."""
        for index, (taken_at, points) in enumerate(list(self._kept)):
            outside = outline.signed_distance(pose.relative_to(taken_at).points_from_parent(points))
            self._kept[index] = (taken_at, points[outside > 0])

    def points(self, pose: Pose) -> Floats:
        """Those within REACH of `pose`, in its frame."""
        points = np.concatenate(
            [taken_at.relative_to(pose).points_to_parent(seen) for taken_at, seen in self._kept]
        )
        return np.asarray(points[np.hypot(*points.T) < REACH])
