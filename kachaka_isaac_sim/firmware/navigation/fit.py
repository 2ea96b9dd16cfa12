"""Whether a footprint fits at a pose, through a turn, or along a move."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.firmware.navigation import kernels
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint
from kachaka_isaac_sim.firmware.navigation.kernels import STEP, TURN_STEP
from kachaka_isaac_sim.geometry import Floats, Pose, wrap_angle


class Move(NamedTuple):
    """Turn in place as needed, then drive straight to a point."""

    x: float
    y: float
    reverse: bool = False

    def end_pose(self, start: Pose) -> Pose:
        bearing = math.atan2(self.y - start.y, self.x - start.x)
        return Pose(self.x, self.y, wrap_angle(bearing + math.pi) if self.reverse else bearing)


class Allowance(NamedTuple):
    """Less than the margin is enough near a place where the robot has to be."""

    x: float
    y: float
    clearance: float
    reach: float = 0.0  # m from the place, beyond which the margin is regained bit by bit


def line_poses(start: Pose, end: Pose) -> Floats:
    """From `start` to `end`, with the heading of `end`."""
    return _between((start.x, start.y, end.yaw), end, start.distance_to(end) / STEP)


def turn_poses(start: Pose, angle: float) -> Floats:
    return _between(start, (start.x, start.y, start.yaw + angle), abs(angle) / TURN_STEP)


def _between(first: Sequence[float], last: Sequence[float], steps: float) -> Floats:
    count = math.ceil(steps)
    share = np.arange(count + 1)[:, np.newaxis] / max(count, 1)
    return np.asarray(first + share * np.subtract(last, first))


class Fit:
    def __init__(
        self,
        field: ClearanceField,
        footprint: Footprint,
        margin: float,
        allowances: Sequence[Allowance] = (),
    ) -> None:
        self.field, self.footprint, self.margin = field, footprint, margin
        self.allowances = allowances
        self.moves_past_stop = 0  # the first of a plan, in which the front stop may be muted
        self.spin_clearance = footprint.radius + margin  # around the axle, to turn any way
        self.packed: kernels.Room = (
            field.packed,
            footprint.discs,
            footprint.stop_zone_edge,
            np.array(allowances, float).reshape(-1, len(Allowance._fields)),
            footprint.radius,
            float(margin),
            footprint.outline_discs,
        )

    def clearance(self, poses: Floats) -> Floats:
        """Between the footprint and the nearest obstacle, at each of the poses (n, 3)."""
        return np.asarray(self._measure(poses, forward=False)[0])

    def clearance_at(self, pose: Pose) -> float:
        return float(self.clearance(np.array([pose]))[0])

    def least(self, poses: Floats, forward: bool = False) -> tuple[float, float]:
        """The least clearance, and the least room to spare: negative if a pose does not fit."""
        clearance, slack = self._measure(poses, forward).min(axis=1).tolist()
        return clearance, slack

    def held_by_stop(self, poses: Floats) -> NDArray[np.bool_]:
        """At which the footprint fits, but the front stop would not let it go forward."""
        standing, driving = (self._measure(poses, forward)[1] for forward in (False, True))
        return np.asarray((driving < 0) & (standing >= 0))

    def turn(self, start: Pose, yaw: float) -> tuple[float, tuple[float, float]]:
        """The angle to turn by, the short way unless the long way has more room, and `least`."""
        short = wrap_angle(yaw - start.yaw)
        room = self.least(turn_poses(start, short))
        if room[1] >= 0:
            return short, room
        long = short - math.copysign(math.tau, short)
        long_room = self.least(turn_poses(start, long))
        return (long, long_room) if long_room[1] > room[1] else (short, room)

    def along(
        self, start: Pose, moves: Sequence[Move], end_yaw: float | None
    ) -> tuple[float, float]:
        """`least` over every turn and move. With no `end_yaw` there is no last turn."""
        rooms = []
        for move in moves:
            end = move.end_pose(start)
            line = self.least(line_poses(start, end), forward=not move.reverse)
            rooms += [line, self.turn(start, end.yaw)[1]]
            start = end
        if end_yaw is not None:
            rooms.append(self.turn(start, end_yaw)[1])
        return min(room[0] for room in rooms), min(room[1] for room in rooms)

    def _measure(self, poses: Floats, forward: bool) -> Floats:
        out = np.empty((2, len(poses)))
        kernels.fit(self.packed, np.ascontiguousarray(poses, float), forward, out)
        return out
