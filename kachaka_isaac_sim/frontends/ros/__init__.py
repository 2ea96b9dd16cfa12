"""The ROS 2 front end. Its modules can be imported only where `ros_problem` finds none."""

import importlib

_NEEDED = ("rclpy.node", "kachaka_interfaces.action", "tf2_msgs.msg", "visualization_msgs.msg")


def ros_problem(nav2: bool) -> str:
    """What is missing and how to get it, or nothing."""
    for module in (*_NEEDED, "nav2_msgs.action") if nav2 else _NEEDED:
        try:
            importlib.import_module(module)
        except ImportError as error:
            cause = str(error).splitlines()[0]
            return (
                f"{module.partition('.')[0]} cannot be imported ({cause});"
                " start through scripts/ros_env.sh, which sets up ROS 2 Jazzy and our interfaces"
            )
    return ""
