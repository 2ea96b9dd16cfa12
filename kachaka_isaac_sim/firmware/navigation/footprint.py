"""What the robot covers of the floor, alone or with a shelf, and whether that fits somewhere."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.navigation.clearance import ClearanceField
from kachaka_isaac_sim.geometry import Floats, Pose, Rect, place_points, wrap_angle
from kachaka_isaac_sim.scene.models.bodies import robot_outline, shelf_outline

_SPACING = 0.03  # m between the points that stand for an outline
_INNER_SPACING = 0.08  # m
_CORNER_INSETS = (0.045, 0.11)  # m

STEP = 0.03  # m between the poses that stand for a move
ROOMY = 0.15  # m: a clearance above this is only bounded from below

_TURN_STEP = 0.08  # rad
_ALLOWANCE_FADE = 0.05  # m of margin regained for each metre from a cramped start or goal


class Footprint:
    """A union of rectangles in the robot's frame."""

    def __init__(self, rects: tuple[Rect, ...], stop_zone: Rect) -> None:
        """`stop_zone` is what the front stop needs empty to let the robot go forward."""
        self.rects = rects
        shape = shapely.union_all([shapely.box(*rect) for rect in rects])
        self.polygon: Floats = np.array(shape.simplify(0).exterior.coords[:-1])
        self.radius = float(np.hypot(*self.polygon.T).max())  # of the circle that a spin sweeps
        self.half_width = float(np.abs(self.polygon[:, 1]).max())
        self.inner_radius = float(shape.exterior.distance(shapely.Point(0, 0)))

        # Discs that cover the shape: points along the outline, and wider ones in its corners
        # and down its middle, which notice a speck that the outline would pass around.
        outline = np.array(shape.exterior.segmentize(_SPACING).coords[:-1])
        xs = np.arange(self.polygon[:, 0].min(), self.polygon[:, 0].max(), _INNER_SPACING)[1:]
        middle = np.stack((xs, np.zeros_like(xs)), axis=1)
        corners = [
            shapely.get_coordinates(shape.buffer(-inset, join_style="mitre").simplify(0))[:-1]
            for inset in _CORNER_INSETS
        ]
        self.disc_centres: Floats = np.concatenate((outline, middle, *corners))
        self.disc_radii: Floats = shape.exterior.distance(shapely.points(self.disc_centres))
        across = np.linspace(stop_zone.y_min, stop_zone.y_max, 9)
        self.stop_zone_edge: Floats = np.stack((np.full_like(across, stop_zone.x_max), across), 1)

    def distance_to(self, points: Floats) -> Floats:
        """From points of shape (..., 2) in the robot's frame; negative inside."""
        return np.asarray(np.min([rect.signed_distance(points) for rect in self.rects], axis=0))


def robot_footprint(config: Config, towing: bool) -> Footprint:
    body, stop = robot_outline(config.body), config.front_stop
    zone = Rect(body.x_max, -stop.lane_width / 2, body.x_max + stop.margin, stop.lane_width / 2)
    return Footprint((body, shelf_outline(config.shelf)) if towing else (body,), zone)


class Move(NamedTuple):
    """Turn in place as needed, then drive straight to a point."""

    x: float
    y: float
    reverse: bool = False

    def end_pose(self, start: Pose) -> Pose:
        bearing = math.atan2(self.y - start.y, self.x - start.x)
        return Pose(self.x, self.y, wrap_angle(bearing + math.pi) if self.reverse else bearing)


class Allowance(NamedTuple):
    """Less than the margin is enough near a pose that the robot has to be in."""

    pose: Pose
    clearance: float


def line_poses(start: Pose, end: Pose) -> Floats:
    """From `start` to `end`, with the heading of `end`."""
    count = math.ceil(start.distance_to(end) / STEP) + 1
    return np.linspace((start.x, start.y, end.yaw), end, count)


def turn_poses(start: Pose, angle: float) -> Floats:
    count = math.ceil(abs(angle) / _TURN_STEP) + 1
    return np.linspace(start, (start.x, start.y, start.yaw + angle), count)


class Fit:
    def __init__(
        self,
        field: ClearanceField,
        footprint: Footprint,
        margin: float,
        allowances: Sequence[Allowance] = (),
    ) -> None:
        self.field, self.footprint, self.margin = field, footprint, margin
        self._allowances = [each for each in allowances if each.clearance < margin]
        self.spin_clearance = footprint.radius + margin  # around the axle, to turn any way

    def clearance(self, poses: Floats) -> Floats:
        """Between the footprint and the nearest obstacle, at each of the poses (n, 3)."""
        footprint = self.footprint
        clearance = self.field.at(poses[:, :2]) - footprint.radius
        near = clearance < max(ROOMY, self.margin)
        if near.any():
            discs = self.field.at(place_points(poses[near], footprint.disc_centres))
            clearance[near] = (discs - footprint.disc_radii).min(axis=1)
        return clearance

    def slack(self, poses: Floats, clearance: Floats, forward: bool | Sequence[bool]) -> Floats:
        """How much room there is to spare at each pose; negative where it does not fit."""
        required = np.full(len(poses), self.margin)
        for pose, allowed in self._allowances:
            away = np.hypot(poses[:, 0] - pose.x, poses[:, 1] - pose.y)
            required = np.minimum(required, allowed + _ALLOWANCE_FADE * away)
        slack: Floats = clearance - required
        stoppable = (clearance < ROOMY) & forward
        if stoppable.any():
            zone = self.field.at(place_points(poses[stoppable], self.footprint.stop_zone_edge))
            slack[stoppable] = np.minimum(slack[stoppable], zone.min(axis=1))
        return slack

    def least_slack(self, poses: Floats, forward: bool = False) -> float:
        return float(self.slack(poses, self.clearance(poses), forward).min())

    def turn(self, start: Pose, yaw: float) -> tuple[float, float]:
        """The angle to turn by, the short way unless the long way has more room, and its slack."""
        short = wrap_angle(yaw - start.yaw)
        slack = self.least_slack(turn_poses(start, short))
        if slack >= 0:
            return short, slack
        long = short - math.copysign(math.tau, short)
        long_slack = self.least_slack(turn_poses(start, long))
        return (long, long_slack) if long_slack > slack else (short, slack)

    def allows(self, start: Pose, moves: Sequence[Move], end_yaw: float | None) -> bool:
        """Whether every turn and move fits. With no `end_yaw` there is no last turn."""
        for move in moves:
            end = move.end_pose(start)
            if self.least_slack(line_poses(start, end), forward=not move.reverse) < 0:
                return False
            if self.turn(start, end.yaw)[1] < 0:
                return False
            start = end
        return end_yaw is None or self.turn(start, end_yaw)[1] >= 0
