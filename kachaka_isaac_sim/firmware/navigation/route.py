"""Shapes planned moves into what is driven: corners are rounded where the footprint has room."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kachaka_isaac_sim.firmware.navigation.fit import Fit, Move, line_poses, turn_poses
from kachaka_isaac_sim.firmware.navigation.kernels import ROOMY, STEP
from kachaka_isaac_sim.geometry import Floats, Pose, wrap_angle

_WIDEST_ARC = 1.5  # m of radius
_TIGHTEST_ARC = 0.1
_LAST_STRAIGHT = 0.2  # m kept before a stop, for the steering to settle
_WORTH_DRIVING = 0.2  # m
_ARC_CLEARANCE_SHARE = 0.75  # of the clearance of the sharp corner
_SCAN_LAG = 3  # poses that the robot drives before the front stop has seen its lane clear
_STEERING_ERROR = 0.012  # m
_SWING = 0.011  # m², over an arc's radius: how far a corner strays as the turn rate builds up


class Turn(NamedTuple):
    poses: Floats  # (n, 3); the yaw is not wrapped
    clearance: Floats


class Run(NamedTuple):
    """Driven without a stop."""

    poses: Floats  # (n, 3), at most STEP apart
    clearance: Floats
    reverse: bool
    muted: int = 0  # how many of the first poses it drives with the front stop muted


Route = list[Turn | Run]


def poses_of(route: Route) -> Floats:
    return np.concatenate([leg.poses for leg in route])


def distances_along(poses: Floats) -> Floats:
    return np.cumsum(np.hypot(*np.diff(poses[:, :2], axis=0, prepend=poses[:1, :2]).T))


def shape_route(fit: Fit, start: Pose, moves: Sequence[Move], end_yaw: float) -> Route:
    route: Route = []
    corners = [start]  # each has the heading with which the robot reaches it
    for move in moves:
        corners.append(move.end_pose(corners[-1]))

    pieces: list[Floats] = []
    position, first = start, 1  # where the pieces so far end, and the move that they begin with
    for index, move in enumerate(moves, 1):
        corner = corners[index]
        if not pieces:
            route.append(_turn(fit, position, corner.yaw))
        arc = None
        if index < len(moves) and moves[index].reverse == move.reverse:
            after = corner.distance_to(corners[index + 1])
            after = max(after - _LAST_STRAIGHT, after / 2) if index + 1 == len(moves) else after / 2
            room = min(position.distance_to(corner), after)
            arc = _rounded(fit, corner, corners[index + 1].yaw, room, move.reverse)
        if arc is None:
            poses = _without_repeats(np.concatenate((*pieces, line_poses(position, corner))))
            if len(poses) > 1:
                may_mute = first <= fit.moves_past_stop and not move.reverse
                held = np.flatnonzero(fit.held_by_stop(poses)).tolist() if may_mute else []
                muted = held[-1] + _SCAN_LAG if held else 0
                route.append(Run(poses, fit.clearance(poses), move.reverse, muted))
            pieces, position, first = [], corner, index + 1
        else:
            pieces += [line_poses(position, Pose(*arc[0].tolist())), arc]
            position = Pose(*arc[-1].tolist())
    return [*route, _turn(fit, position, end_yaw)]


def _turn(fit: Fit, start: Pose, yaw: float) -> Turn:
    poses = turn_poses(start, fit.turn(start, yaw)[0])
    return Turn(poses, fit.clearance(poses))


def _rounded(fit: Fit, corner: Pose, yaw: float, room: float, reverse: bool) -> Floats | None:
    """The widest arc that fits in place of a corner, starting at most `room` before it."""
    bend, way = wrap_angle(yaw - corner.yaw), -1 if reverse else 1
    if abs(bend) < 1e-6:
        return np.array([corner])
    tangent = math.tan(abs(bend) / 2)
    radius = min(room / tangent, _WIDEST_ARC)
    while radius >= _TIGHTEST_ARC:
        entry = corner.ahead(-way * radius * tangent)
        headings = np.linspace(0, bend, math.ceil(radius * abs(bend) / STEP) + 1) + corner.yaw
        arm = way * math.copysign(radius, bend)
        xs = entry.x + arm * (np.sin(headings) - math.sin(corner.yaw))
        ys = entry.y - arm * (np.cos(headings) - math.cos(corner.yaw))
        arc = np.stack((xs, ys, headings), axis=1)
        clearance, slack = fit.least(arc, forward=not reverse)
        sharp = fit.clearance(np.array([entry, corner, arc[-1]])).min()
        needed = max(_ARC_CLEARANCE_SHARE * sharp, _STEERING_ERROR + _SWING / radius)
        if slack >= 0 and clearance >= min(needed, ROOMY):
            return arc
        radius /= 2
    return None


def _without_repeats(poses: Floats) -> Floats:
    apart = np.hypot(*np.diff(poses[:, :2], axis=0).T) > 1e-4
    return np.asarray(poses[np.append(apart, True)])


def route_short_of(route: Route, crowded: Fit, standoff: float) -> Route:
    """The part that ends `standoff` before the first place where `crowded` has less room."""
    poses = poses_of(route)
    needed = np.minimum(np.concatenate([leg.clearance for leg in route]), ROOMY)
    driven = distances_along(poses)
    blocked = crowded.clearance(poses) < needed
    left = int(np.searchsorted(driven, driven[blocked].min(initial=driven[-1]) - standoff))
    if driven[max(left - 1, 0)] < _WORTH_DRIVING:
        return []
    short: Route = []
    for leg in route:
        if left >= len(leg.poses):
            short.append(leg)
        elif left > 1 and isinstance(leg, Run):
            short.append(leg._replace(poses=leg.poses[:left], clearance=leg.clearance[:left]))
        left -= len(leg.poses)
    return short
