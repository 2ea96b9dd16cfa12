"""What changes seldom: the map, the layout, the fixed transforms and the robot's description."""

from typing import Any

from geometry_msgs.msg import Pose2D
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from kachaka_interfaces import msg as kachaka
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.frontends.ros import messages
from kachaka_isaac_sim.frontends.ros.description import robot_urdf
from kachaka_isaac_sim.frontends.ros.messages import LATCHED, grid_message
from kachaka_isaac_sim.frontends.ros.robot_node import Pump, RobotNode
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.site import Location, Shelf, default_location_id


def publish_layout(handle: RobotNode, pump: Pump) -> None:
    memory, clock, publisher = (
        handle.base.memory,
        handle.simulation.clock,
        handle.node.create_publisher,
    )
    publisher(String, "robot_description", LATCHED).publish(String(data=robot_urdf(handle.config)))
    grid = publisher(OccupancyGrid, "mapping/map", LATCHED)
    locations = publisher(kachaka.LocationList, "layout/locations/list", LATCHED)
    shelves = publisher(kachaka.ShelfList, "layout/shelves/list", LATCHED)
    static_tf = publisher(TFMessage, "/tf_static", LATCHED)
    listing = memory.listing

    def publish_transforms(_: object) -> None:
        layout = frames.layout_transforms(listing.locations.value, listing.shelves.value)
        body = handle.own(frames.body_transforms(handle.config))
        static_tf.publish(messages.tf_message(clock.time, body + layout * handle.is_first))

    pump.follow(memory.map, lambda occupancy: grid.publish(grid_message(occupancy, clock.time)))
    pump.follow(listing.locations, lambda each: locations.publish(_location_list(each)))
    pump.follow(listing.shelves, lambda each: shelves.publish(_shelf_list(each)))
    pump.follow(listing.locations, publish_transforms)
    pump.follow(listing.shelves, publish_transforms)


def _pose_2d(pose: Pose) -> Any:
    return Pose2D(x=float(pose.x), y=float(pose.y), theta=float(pose.yaw))


def _location_list(locations: tuple[Location, ...]) -> Any:
    entries = [
        kachaka.Location(id=each.id, name=each.name, type=int(each.type), pose=_pose_2d(each.pose))
        for each in locations
    ]
    return kachaka.LocationList(
        locations=entries, default_location_id=default_location_id(locations)
    )


def _shelf_list(shelves: tuple[Shelf, ...]) -> Any:
    entries = [
        kachaka.Shelf(
            id=shelf.id,
            name=shelf.name,
            pose=_pose_2d(shelf.pose),
            size=kachaka.ShelfSize(width=shelf.size[0], depth=shelf.size[1]),
            home_location_id=shelf.home_id,
            speed_mode=shelf.speed_mode,  # as the official bridge: normal is 2, with no constant
        )
        for shelf in shelves
    ]
    return kachaka.ShelfList(shelves=entries)
