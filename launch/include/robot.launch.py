"""The robot's side under SLAM or Nav2. It also sets the clock and TF of all nodes that follow."""

from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import SetParameter, SetRemap

from launch import Action, LaunchContext, LaunchDescription

_HERE = Path(__file__).parent


def _robot(context: LaunchContext) -> list[Action]:
    if IfCondition(LaunchConfiguration("use_sim_time")).evaluate(context):
        return [
            SetParameter("use_sim_time", True),
            ExecuteProcess(cmd=["kachaka-sim", "nav-bridge"], output="screen"),
            IncludeLaunchDescription(
                str(_HERE.parent / "sim.launch.py"), launch_arguments=[("navigator", "nav2")]
            ),
        ]
    # The real robot's own map → odom is left out of /tf_nav, and RViz's goals go to Nav2.
    return [
        ExecuteProcess(cmd=["kachaka-sim", "nav-bridge", "--real-robot"], output="screen"),
        SetRemap("/tf", "/tf_nav"),
        SetRemap("/kachaka/goal_pose", "/goal_pose"),
        SetRemap("/kachaka/mapping/map", "/map"),
        IncludeLaunchDescription(str(_HERE / "rviz.launch.py")),
    ]


def generate_launch_description() -> LaunchDescription:
    description = "false: start no simulator, and drive a real robot through its official bridge"
    return LaunchDescription(
        [
            DeclareLaunchArgument("use_sim_time", default_value="true", description=description),
            DeclareLaunchArgument("rviz", default_value="false", description="Open RViz"),
            DeclareLaunchArgument(
                "sim_options", default_value="", description="More options of kachaka-sim serve"
            ),
            OpaqueFunction(function=_robot),
        ]
    )
