"""Nav2 on a saved map, with AMCL."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription

_HERE = Path(__file__).parent


def _require_map(context: LaunchContext) -> None:
    path = Path(LaunchConfiguration("map").perform(context))
    if not path.is_file():
        raise FileNotFoundError(f"map:={path} is not a file; give the YAML of map_saver_cli")


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("map", description="The YAML file that map_saver_cli wrote"),
            OpaqueFunction(function=_require_map),
            IncludeLaunchDescription(str(_HERE / "include/robot.launch.py")),
            Node(
                package="nav2_map_server",
                executable="map_server",
                parameters=[{"yaml_filename": LaunchConfiguration("map")}],
                output="screen",
            ),
            Node(
                package="nav2_amcl",
                executable="amcl",
                parameters=[str(_HERE.parent / "config/ros/nav2.yaml")],
                output="screen",
            ),
            Node(
                package="nav2_lifecycle_manager",
                executable="lifecycle_manager",
                name="lifecycle_manager_localization",
                parameters=[
                    {"autostart": True, "node_names": ["map_server", "amcl"], "bond_timeout": 0.0}
                ],
                output="screen",
            ),
            IncludeLaunchDescription(str(_HERE / "include/nav2.launch.py")),
        ]
    )
