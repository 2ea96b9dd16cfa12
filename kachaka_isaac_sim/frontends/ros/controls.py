"""The topics and services through which ROS drives and sets the robot."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped, Twist
from std_msgs.msg import UInt8
from std_srvs.srv import SetBool, Trigger

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands.model import MoveToPose, Order
from kachaka_isaac_sim.frontends.ros.messages import SENSOR, planar_pose, reliable
from kachaka_isaac_sim.frontends.ros.robot_node import RobotNode
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.controls.simulator import press_power_button, reset, set_front_stop

_Make = Callable[[Any], Request[Any]]


def accept_controls(handle: RobotNode) -> None:
    def topic(kind: Any, name: str, qos: Any, make: _Make) -> None:
        def on_message(message: Any) -> None:
            try:
                handle.tell(make(message), name)
            except RobotError as error:
                handle.rejected(name, error)

        handle.node.create_subscription(kind, name, on_message, qos)

    def service(kind: Any, name: str, make: _Make) -> None:
        def on_call(request: Any, response: Any) -> Any:
            try:
                handle.ask(make(request))
                response.success = True
            except RobotError as error:
                response.message = f"{error.code:d}: {error}"
            return response

        handle.node.create_service(kind, name, on_call)

    topic(Twist, "manual_control/cmd_vel", SENSOR, lambda m: robot_api.teleoperate(*_velocity(m)))
    topic(
        Twist,
        "sim/autonomous/cmd_vel",
        SENSOR,
        lambda m: robot_api.set_autonomous_velocity(*_velocity(m)),
    )
    topic(PoseStamped, "goal_pose", reliable(5), _move_to)
    topic(UInt8, "torch/front", reliable(1), lambda m: robot_api.set_torch("front", m.data))
    topic(UInt8, "torch/back", reliable(1), lambda m: robot_api.set_torch("back", m.data))
    service(SetBool, "manual_control/set_enabled", lambda r: robot_api.set_manual_mode(r.data))
    service(SetBool, "auto_homing/set_enabled", lambda r: robot_api.set_auto_homing(r.data))
    service(SetBool, "sim/front_stop/set_enabled", lambda r: set_front_stop(r.data))
    service(SetBool, "sim/reset", lambda r: reset(clear_map=r.data))
    service(Trigger, "sim/power_button", lambda _: press_power_button())


def _velocity(twist: Any) -> tuple[float, float]:
    return twist.linear.x, twist.angular.z


def _move_to(goal: Any) -> Request[str]:
    """As on the real bridge, the frame is ignored and the command joins the queue."""
    pose = planar_pose(goal.pose.position, goal.pose.orientation)
    return robot_api.start_command(Order(MoveToPose(*pose)))
