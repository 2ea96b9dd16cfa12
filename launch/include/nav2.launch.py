"""Nav2's planner, controller, recoveries and behaviour tree."""

from pathlib import Path

from launch_ros.actions import Node

from launch import LaunchDescription

_CONFIG = Path(__file__).parents[2] / "config/ros"
_SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}


def generate_launch_description() -> LaunchDescription:
    settings = [
        str(_CONFIG / "nav2.yaml"),
        {"default_nav_to_pose_bt_xml": str(_CONFIG / "navigate_to_pose.xml")},
    ]
    return LaunchDescription(
        [
            *(
                Node(package=package, executable=name, parameters=settings, output="screen")
                for name, package in _SERVERS.items()
            ),
            Node(
                package="nav2_lifecycle_manager",
                executable="lifecycle_manager",
                name="lifecycle_manager_navigation",
                parameters=[{"autostart": True, "node_names": list(_SERVERS), "bond_timeout": 0.0}],
                output="screen",
            ),
        ]
    )
