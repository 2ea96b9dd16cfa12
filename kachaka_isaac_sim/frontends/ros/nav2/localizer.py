"""Takes the pose and the map from slam_toolbox or AMCL, and tells them of resets and teleports."""

import logging
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from tf2_msgs.msg import TFMessage

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.firmware.localization import Belief
from kachaka_isaac_sim.frontends.ros import messages
from kachaka_isaac_sim.frontends.ros.messages import map_of_grid
from kachaka_isaac_sim.frontends.ros.robot_node import RobotNode
from kachaka_isaac_sim.geometry import Pose, covariance
from kachaka_isaac_sim.sim.controls import robot_api

try:
    from slam_toolbox.srv import Reset
except ImportError:  # then there is no slam_toolbox to restart
    Reset = None

_PERIOD = 0.1  # s
_IN_FLIGHT = 0.3  # s after a jump, by which the scans from before it have been dealt with
_TELL_AMCL_AT = (_IN_FLIGHT, 0.7)  # s after a jump; it sometimes loses the first
_CERTAIN = covariance((0.02, 0.02, 0.0, 0.0, 0.0, 0.02))

_log = logging.getLogger(__name__)


class Localizer:
    def __init__(self, handle: RobotNode) -> None:
        self._handle, node = handle, handle.node
        self._initial_pose = node.create_publisher(
            PoseWithCovarianceStamped, "/initialpose", messages.reliable(1)
        )
        self._slam = node.create_client(Reset, "/slam_toolbox/reset") if Reset else None
        self._correction: Pose | None = None
        self._at_spawn: Belief | None = handle.base.localization.belief.value
        # Each of these is replaced whole by the simulation thread, and consumed by the timer.
        self._told: tuple[Belief, list[float]] | None = None
        self._restart_slam_at: float | None = None

        handle.base.localization.told.listen(self._on_told)
        handle.firmware.was_reset.listen(self._on_reset)
        node.create_subscription(TFMessage, "/tf", self._on_tf, messages.reliable(20))
        node.create_subscription(OccupancyGrid, "/map", self._on_map, messages.LATCHED)
        node.create_timer(_PERIOD, self._pass_on_jumps)

    def _on_tf(self, message: Any) -> None:
        for each in message.transforms:
            if (each.header.frame_id, each.child_frame_id) == (frames.MAP, frames.ODOM):
                try:
                    pose = messages.planar_pose(each.transform.translation, each.transform.rotation)
                except RobotError as error:
                    self._handle.rejected("/tf", error)
                    continue
                if self._at_spawn:  # AMCL has woken up, and takes the robot to be at the origin
                    now = self._handle.simulation.clock.time
                    self._on_told(self._at_spawn._replace(time=now))
                    self._at_spawn = None
                if pose != self._correction:
                    self._correction = pose
                    self._handle.tell(robot_api.correct_odometry(pose), "/tf")

    def _on_map(self, grid: Any) -> None:
        try:
            self._handle.tell(robot_api.adopt_map(map_of_grid(grid, "ROS map")), "/map")
        except RobotError as error:
            self._handle.rejected("/map", error)

    def _on_told(self, belief: Belief) -> None:
        self._told = (belief, [belief.time + delay for delay in _TELL_AMCL_AT])

    def _on_reset(self, clear_map: bool) -> None:
        if clear_map:
            self._restart_slam_at = self._handle.simulation.clock.time + _IN_FLIGHT

    def _pass_on_jumps(self) -> None:
        now = self._handle.base.localization.belief.value
        if self._restart_slam_at is not None and now.time >= self._restart_slam_at:
            self._restart_slam_at = self._correction = None
            if self._slam and self._slam.service_is_ready():
                self._slam.call_async(Reset.Request())
                _log.info("slam_toolbox starts a new map")
        belief, times = self._told or (None, [])
        if belief and times and now.time >= times[0]:
            del times[0]
            pose = belief.pose.compose(now.odometry_pose.relative_to(belief.odometry_pose))
            message = PoseWithCovarianceStamped(header=messages.header(now.time, frames.MAP))
            message.pose.pose, message.pose.covariance = messages.pose_message(pose), _CERTAIN
            self._initial_pose.publish(message)
