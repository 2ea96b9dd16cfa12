"""One whole robot: its hardware layer, its navigator and its command server."""

from kachaka_isaac_sim.commands.auto_homing import AutoHoming
from kachaka_isaac_sim.commands.server import CommandServer
from kachaka_isaac_sim.commands.shortcuts import shortcut_commands
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.navigation.builtin import BuiltinNavigator
from kachaka_isaac_sim.navigation.navigator import Navigator
from kachaka_isaac_sim.robot.robot import Robot


class Firmware:
    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.navigator: Navigator = BuiltinNavigator(robot)
        self.commands = CommandServer(robot, self.navigator)
        self.auto_homing = AutoHoming(robot, self.commands)
        self.shortcuts = shortcut_commands(robot.config.shortcuts)

    def control(self) -> None:
        """Decide the wheel speeds for the coming control period."""
        self.auto_homing.advance()
        self.robot.actuate(self.commands.advance())

    def believe(self, pose: Pose) -> None:
        self.robot.localization.believe(pose)
        self.navigator.reset()  # its obstacles were placed by the old belief

    def reset(self, clear_map: bool) -> None:
        """The engine has put the bodies back already."""
        self.robot.reset(clear_map)
        self.robot.manual.ignore_stragglers()
        self.navigator.reset()
        self.auto_homing.reset()
        self.commands.reset()  # last: whoever hears of it finds everything else reset
