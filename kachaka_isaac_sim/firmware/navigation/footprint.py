"""What the robot covers of the floor, alone or with a shelf."""

import functools

import numpy as np
import shapely

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.navigation.kernels import ZONE_STEP
from kachaka_isaac_sim.geometry import Floats, Rect
from kachaka_isaac_sim.scene.models.bodies import robot_outline, shelf_outline

_SPACING = 0.03  # m between the points that stand for an outline
_INNER_SPACING = 0.08  # m
_CORNER_INSETS = (0.045, 0.11)  # m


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
        radii = shape.exterior.distance(shapely.points(self.disc_centres))
        self.discs: Floats = np.column_stack((self.disc_centres, radii))
        self.outline_discs = len(outline)  # they come first
        edge = shapely.LineString(stop_zone.corners()).segmentize(ZONE_STEP)
        self.stop_zone_edge: Floats = np.array(edge.coords)

    @functools.cached_property
    def without_stop_zone(self) -> "Footprint":
        return Footprint(self.rects, Rect.centred(0, 0, ZONE_STEP, ZONE_STEP))

    def distance_to(self, points: Floats) -> Floats:
        """From points of shape (..., 2) in the robot's frame; negative inside."""
        return np.asarray(np.min([rect.signed_distance(points) for rect in self.rects], axis=0))


def robot_footprint(config: Config, towing: bool) -> Footprint:
    body, stop = robot_outline(config.body), config.front_stop
    lidar_x, half_lane = config.lidar.position[0], stop.lane_width / 2
    zone = Rect(lidar_x, -half_lane, body.x_max + stop.margin, half_lane)
    return _footprint((body, shelf_outline(config.shelf)) if towing else (body,), zone)


_footprint = functools.cache(Footprint)
