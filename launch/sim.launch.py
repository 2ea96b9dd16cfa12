"""The simulator with its built-in navigator."""

from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription, Shutdown
from launch.substitutions import LaunchConfiguration, ThisLaunchFileDir

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    navigator, options = LaunchConfiguration("navigator"), LaunchConfiguration("sim_options")
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "navigator", default_value="builtin", choices=["builtin", "nav2"]
            ),
            DeclareLaunchArgument(
                "sim_options", default_value="", description="More options of kachaka-sim serve"
            ),
            ExecuteProcess(
                cmd=[["exec kachaka-sim serve --ros --navigator ", navigator, " ", options]],
                shell=True,
                name="kachaka-sim",
                output="screen",
                on_exit=Shutdown(),
            ),
            IncludeLaunchDescription([ThisLaunchFileDir(), "/include/rviz.launch.py"]),
        ]
    )
