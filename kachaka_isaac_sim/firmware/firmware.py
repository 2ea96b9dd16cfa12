"""One whole robot: its hardware layer, its navigator and its command server."""

from typing import NamedTuple

from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.firmware.commands.auto_homing import AutoHoming
from kachaka_isaac_sim.firmware.commands.by_name import shortcut_commands
from kachaka_isaac_sim.firmware.commands.server import CommandServer
from kachaka_isaac_sim.firmware.navigation.builtin import BuiltinNavigator
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator
from kachaka_isaac_sim.firmware.navigation.remote import RemoteNavigator
from kachaka_isaac_sim.geometry import Pose


class Network(NamedTuple):
    """How faults have left the way to the robot's gRPC clients. Times are of the wall clock."""

    round_trip: float = 0.0  # s
    poll_timeout: float = 0.0  # s; 0: none
    stalled: bool = False
    dropped: bool = False


class Firmware:
    def __init__(self, robot: Robot, remote_navigation: bool) -> None:
        self.robot = robot
        self.remote_navigator = RemoteNavigator(robot) if remote_navigation else None
        self.navigator: Navigator = self.remote_navigator or BuiltinNavigator(robot)
        self.network = Feed(Network())
        self.was_reset: Event[bool] = Event()  # with whether the map was cleared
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

    def relocalize(self) -> None:
        self.robot.localization.recover()
        self.navigator.reset()

    def reset(self, clear_map: bool) -> None:
        """The engine has put the bodies back already."""
        self.robot.reset(clear_map)
        self.robot.manual.ignore_stragglers()
        self.robot.remote_velocity.ignore_stragglers()
        self.navigator.reset()
        self.auto_homing.reset()
        self.commands.reset()  # late: whoever hears of it finds everything else reset
        self.was_reset.emit(clear_map)
