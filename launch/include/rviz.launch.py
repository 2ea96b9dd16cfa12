"""RViz, with `rviz:=true`."""

from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    settings = PathJoinSubstitution(
        [FindPackageShare("kachaka_isaac_sim"), "config/ros/kachaka.rviz"]
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument("rviz", default_value="false", description="Open RViz"),
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", settings],
                parameters=[{"use_sim_time": LaunchConfiguration("use_sim_time", default="true")}],
                condition=IfCondition(LaunchConfiguration("rviz")),
            ),
        ]
    )
