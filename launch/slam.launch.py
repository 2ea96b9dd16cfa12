"""Mapping with slam_toolbox. With `nav:=true`, Nav2 drives the robot's commands meanwhile."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription

_HERE = Path(__file__).parent


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("nav", default_value="false", description="Start Nav2 too"),
            IncludeLaunchDescription(str(_HERE / "include/robot.launch.py")),
            Node(
                package="slam_toolbox",
                executable="async_slam_toolbox_node",
                name="slam_toolbox",
                parameters=[str(_HERE.parent / "config/ros/slam_toolbox.yaml")],
                output="screen",
            ),
            Node(
                package="nav2_lifecycle_manager",
                executable="lifecycle_manager",
                name="lifecycle_manager_slam",
                parameters=[
                    {"autostart": True, "node_names": ["slam_toolbox"], "bond_timeout": 0.0}
                ],
                output="screen",
            ),
            IncludeLaunchDescription(
                str(_HERE / "include/nav2.launch.py"),
                condition=IfCondition(LaunchConfiguration("nav")),
            ),
        ]
    )
