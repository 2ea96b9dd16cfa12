"""Tells Nav2 what its sensors cannot: the footprint, the speed limit, the map and the shelves."""

import array
from collections.abc import Sequence

import numpy as np
import shapely
from geometry_msgs.msg import Point32, Polygon
from nav2_msgs.msg import SpeedLimit
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2, PointField

from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.firmware.navigation.footprint import robot_footprint
from kachaka_isaac_sim.frontends.ros import messages
from kachaka_isaac_sim.frontends.ros.messages import LATCHED, SENSOR
from kachaka_isaac_sim.frontends.ros.robot_node import Pump, RobotNode
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.hardware import Scan
from kachaka_isaac_sim.scene.body import Sliding, Swinging
from kachaka_isaac_sim.scene.maps.merging import merged_map
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.scene.site import Shelf

_COSTMAPS = ("local_costmap", "global_costmap")
_NO_LIMIT = 0.0
_SPACING = 0.024  # m between a shelf's points: just under a costmap's cell
_FIELDS = [
    PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
    for index, name in enumerate("xyz")
]


class Costmaps:
    def __init__(self, handle: RobotNode, pump: Pump) -> None:
        self._handle, node = handle, handle.node
        self._footprints = [
            node.create_publisher(Polygon, f"/{name}/footprint", LATCHED) for name in _COSTMAPS
        ]
        self._clears = [
            node.create_client(ClearEntireCostmap, f"/{name}/clear_entirely_{name}")
            for name in _COSTMAPS
        ]
        self._speed_limit = node.create_publisher(SpeedLimit, "/speed_limit", LATCHED)
        self._shelves = node.create_publisher(PointCloud2, "sim/parked_shelves", SENSOR)
        self._map = node.create_publisher(OccupancyGrid, messages.NAVIGATION_MAP, LATCHED)
        self._cells = np.empty((0, 0), np.uint8)  # of the last map sent
        self._shelf_places: set[Pose] = set()  # at which a mapper may have seen legs
        x_min, y_min, x_max, y_max = self._outline = shelf_outline(handle.config.shelf)
        spans = (
            np.linspace(low, high, int((high - low) / _SPACING) + 2)
            for low, high in ((x_min, x_max), (y_min, y_max))
        )
        self._shelf_points = np.stack(np.meshgrid(*spans), axis=-1).reshape(-1, 2)

        pump.follow(handle.hardware.shelf, lambda _: self.describe_robot())
        pump.follow(handle.base.memory.shelves, self._note_shelves)
        pump.follow(handle.base.memory.map, self._publish_map)
        pump.follow(handle.base.lidar.scan, self._publish_shelves)
        pump.relay(handle.firmware.was_reset, lambda _: self.clear())

    def describe_robot(self) -> None:
        config, shelf_id = self._handle.config, self._handle.hardware.shelf.value
        footprint = robot_footprint(config, bool(shelf_id))
        outline, half = shapely.Polygon(footprint.polygon), footprint.half_width
        # The planner knows only the inscribed circle, so that must be as wide as the shelf.
        for publisher, shape in zip(
            self._footprints,
            (outline, outline | shapely.box(-half, -half, half, half)),
            strict=True,
        ):
            corners = shape.convex_hull.exterior.coords[:-1]
            publisher.publish(Polygon(points=[Point32(x=x, y=y) for x, y in corners]))
        limit = self._handle.base.top_speed_with(shelf_id) if shelf_id else _NO_LIMIT
        self._speed_limit.publish(SpeedLimit(percentage=False, speed_limit=limit))

    def clear(self) -> None:
        for client in self._clears:
            if client.service_is_ready():
                client.call_async(ClearEntireCostmap.Request())

    def _note_shelves(self, shelves: Sequence[Shelf]) -> None:
        self._shelf_places |= {Pose(*(round(part, 1) for part in each.pose)) for each in shelves}

    def _publish_map(self, mapped: OccupancyMap) -> None:
        handle = self._handle
        # A saved map may show shelves that an earlier run left at locations.
        places = self._shelf_places | {each.pose for each in handle.base.memory.locations.value}
        passing = [(pose, self._outline) for pose in places]
        passing += [
            (body.pose, body.motion.doorway)
            for body in handle.simulation.world.bodies
            if isinstance(body.motion, Sliding | Swinging)
        ]
        merged = merged_map(handle.base.memory.floor_plan, mapped, passing)
        if not np.array_equal(merged.cells, self._cells):  # Nav2 inflates each new map whole
            self._cells = merged.cells
            self._map.publish(messages.grid_message(merged, handle.simulation.clock.time))

    def _publish_shelves(self, scan: Scan) -> None:
        """As a second sensor that sees each shelf whole, but not one that the robot is under."""
        robot = self._handle.base
        here = np.array(robot.localization.pose[:2])
        parked = [
            shelf.pose.points_to_parent(self._shelf_points)
            for shelf in robot.memory.shelves_here()
            if shelf.id != robot.carried
            and self._outline.signed_distance(shelf.pose.points_from_parent(here)) > 0
        ]
        points = np.concatenate([np.empty((0, 2)), *parked])
        heights = np.full((len(points), 1), self._handle.config.lidar.position[2])
        cloud = PointCloud2(
            header=messages.header(scan.time, frames.MAP),
            height=1,
            width=len(points),
            fields=_FIELDS,
            point_step=12,
            row_step=12 * len(points),
            data=array.array("B", np.hstack((points, heights)).astype("<f4").tobytes()),
            is_dense=True,
        )
        self._shelves.publish(cloud)
