"""The shelves, for RViz. They are not part of the robot's description."""

from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.robot import frames
from kachaka_isaac_sim.robot.cameras import Exposure
from kachaka_isaac_sim.ros import messages
from kachaka_isaac_sim.ros.link import Link
from kachaka_isaac_sim.world.bodies import shelf_body
from kachaka_isaac_sim.world.materials import MATERIALS

_Placed = dict[str, tuple[str, Pose]]  # by id: the frame, and the pose in it


class ShelfMarkers:
    def __init__(self, link: Link) -> None:
        self._robot, self._own_frame = link.robot, link.frame(frames.FOOTPRINT)
        self._parts = [p for p in shelf_body(link.config.shelf, "", Pose()).parts if p.collides]
        self._publisher = link.node.create_publisher(
            MarkerArray, "/shelf_markers", messages.LATCHED
        )
        self._shown: _Placed | None = None

    def publish(self, exposure: Exposure) -> None:
        """A towed shelf is fixed to the robot's frame, so it needs no news until it is let go."""
        towed, placed = self._robot.coupling.shelf_id.value, {}
        for shelf in self._robot.memory.shelves.value:
            if shelf.id == towed:
                placed[shelf.id] = (self._own_frame, Pose())
            elif pose := exposure.poses.get(shelf.id):
                placed[shelf.id] = (frames.MAP, Pose(*(round(value, 3) for value in pose)))
        if placed == self._shown:
            return
        self._shown = placed
        markers = [Marker(action=Marker.DELETEALL)]
        for shelf_id, (frame, pose) in placed.items():
            for index, part in enumerate(self._parts):
                red, green, blue = (channel / 255 for channel in MATERIALS[part.material].colour)
                marker = Marker(
                    header=messages.header(0.0, frame),  # time 0 means the latest transform
                    ns=shelf_id,
                    id=index,
                    type=Marker.CUBE,
                    pose=messages.pose_message(
                        pose.compose(Pose(*part.centre[:2])), part.centre[2]
                    ),
                    scale=messages.vector(part.size),
                    color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
                    frame_locked=True,
                )
                markers.append(marker)
        self._publisher.publish(MarkerArray(markers=markers))
