"""Poses over time."""

import math
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.geometry import Floats, Pose, as_complex, as_points, wrap_angle

_FRAME_ERROR = 0.0001  # m by which a motion may stray when it is seen from one that turns


class Motion(NamedTuple):
    """Between two poses, the position and the yaw change evenly. The yaw is not wrapped."""

    times: Floats  # (n,), rising
    poses: Floats  # (n, 3)

    @classmethod
    def standing(cls, pose: Pose, start: float, end: float) -> "Motion":
        return cls(np.array([start, end]), np.array([pose, pose]))

    @property
    def start(self) -> float:
        return float(self.times[0])

    @property
    def end(self) -> float:
        return float(self.times[-1])

    def at(self, time: float) -> Pose:
        """It stands at its first pose before it starts, and at its last ever after."""
        x, y, yaw = self.sampled(np.array([time])).poses[0].tolist()
        return Pose(x, y, wrap_angle(yaw))

    def sampled(self, times: Floats) -> "Motion":
        columns = [np.interp(times, self.times, column) for column in self.poses.T]
        return Motion(times, np.stack(columns, axis=1))

    def between(self, start: float, end: float) -> "Motion":
        inner = self.times[(self.times > start) & (self.times < end)]
        return self.sampled(np.concatenate(([start], inner, [end])))

    def then(self, later: "Motion") -> "Motion":
        poses = np.concatenate((self.poses, later.poses))
        turns = round((self.poses[-1, 2] - later.poses[0, 2]) / math.tau)
        poses[len(self.poses) :, 2] += turns * math.tau
        return Motion(np.concatenate((self.times, later.times)), poses)

    def distances(self) -> Floats:
        """How far it has come at each of `times`."""
        centres = as_complex(self.poses[:, :2])
        return np.concatenate(([0.0], np.cumsum(abs(centres[1:] - centres[:-1]))))

    def placed(self, frame: Pose) -> "Motion":
        """This motion, which is given in `frame`, in that frame's parent."""
        points = frame.points_to_parent(self.poses[:, :2])
        return Motion(self.times, np.column_stack((points, self.poses[:, 2] + frame.yaw)))

    def seen_from(self, other: "Motion") -> "Motion | None":
        """In the frame that moves with `other`, over the time that they share."""
        start, end = max(self.start, other.start), min(self.end, other.end)
        if start > end:
            return None
        times = np.union1d(self.between(start, end).times, other.between(start, end).times)
        offsets, turns = self._offsets(other, times)
        # Seen from a frame that turns, a straight line bends.
        turned, far = abs(np.diff(turns)), np.maximum(abs(offsets[1:]), abs(offsets[:-1]))
        bends = turned * (far * turned / 8 + abs(np.diff(offsets)) / 4)
        times = subdivided(times, np.sqrt(bends / _FRAME_ERROR))
        offsets, turns = self._offsets(other, times)
        yaws = np.interp(times, self.times, self.poses[:, 2]) - turns
        return Motion(times, np.column_stack((as_points(offsets * np.exp(-1j * turns)), yaws)))

    def _offsets(
        self, other: "Motion", times: Floats
    ) -> tuple[np.typing.NDArray[np.complex128], Floats]:
        """From `other` to this, along the parent's axes; and the yaw of `other`."""
        own, theirs = self.sampled(times).poses, other.sampled(times).poses
        return as_complex(own[:, :2] - theirs[:, :2]), theirs[:, 2]


def subdivided(values: Floats, parts: Floats) -> Floats:
    """Each gap between `values` is cut evenly into at least its number of `parts`."""
    marks = np.concatenate(([0.0], np.cumsum(np.maximum(np.ceil(parts), 1))))
    return np.interp(np.arange(marks[-1] + 1), marks, values)
