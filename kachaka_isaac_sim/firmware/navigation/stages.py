"""Divides a route between a remote navigator, which needs room, and the robot's own short moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.firmware.navigation.fit import Fit
from kachaka_isaac_sim.firmware.navigation.route import Route, Run, distances_along, poses_of
from kachaka_isaac_sim.geometry import Floats, Pose, wrap_angle

_ROOM_TO_TURN = 0.1  # m beyond the circle of a spin, as Nav2 stops several centimetres off
_NARROW = 0.08  # m beside the footprint, with which Nav2 does not steer exactly enough
_LEAD = 1.0  # m before and after a tight place, in which the robot lines up and gets clear
_WORTH_HANDING_OVER = 0.6  # m
_HELP_RANGE = 3.0  # m, from which Nav2 sees a closed door and finds no path
_LEAST_HELP = 1.0  # m, which frees Nav2 from a spot at which its map is wrong


class Stage(NamedTuple):
    end: Pose
    is_tight: bool  # the robot drives it by itself


class Help(NamedTuple):
    """A stretch that the robot drives by itself, after Nav2 has given up."""

    end: Pose
    left: float  # m of the route beyond it
    is_cramped: bool  # if not, the robot sees no reason for Nav2 to fail there


def stages_of(route: Route, fit: Fit) -> list[Stage]:
    poses = poses_of(route)
    driven, cramped = distances_along(poses), _is_cramped(poses, fit)
    tight = np.concatenate(
        [(leg.clearance < _NARROW) | (isinstance(leg, Run) and leg.reverse) for leg in route]
    )
    tight[[0, -1]] = True  # Nav2 turns on the spot at both ends
    places = driven[tight & cramped]
    own = cramped & (abs(driven[:, np.newaxis] - places) < _LEAD).any(axis=1)
    if own.any():
        for first, last in _spans(~own):
            own[first : last + 1] = driven[last] - driven[first] < _WORTH_HANDING_OVER
    ends = [(min(last + 1, len(poses) - 1), True) for _, last in _spans(own)]
    ends += [(last, False) for _, last in _spans(~own)]
    return [Stage(_pose(poses[index]), is_tight) for index, is_tight in sorted(ends)]


def way_past(route: Route, fit: Fit) -> Help:
    """To the open floor beyond all cramped places that are near: any may have stopped Nav2."""
    poses = poses_of(route)
    driven = distances_along(poses)
    ends = [
        last + 1 for first, last in _spans(_is_cramped(poses, fit)) if driven[first] < _HELP_RANGE
    ]
    index = min(max([int(np.searchsorted(driven, _LEAST_HELP)), *ends]), len(poses) - 1)
    return Help(_pose(poses[index]), float(driven[-1] - driven[index]), bool(ends))


def length_of(route: Route) -> float:
    return float(distances_along(poses_of(route))[-1])


def _is_cramped(poses: Floats, fit: Fit) -> NDArray[np.bool_]:
    return fit.field.at(poses[:, :2]) < fit.footprint.radius + _ROOM_TO_TURN


def _spans(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first and the last index of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [(first, end - 1) for first, end in edges.tolist()]


def _pose(row: Floats) -> Pose:
    x, y, yaw = row.tolist()
    return Pose(x, y, wrap_angle(yaw))
