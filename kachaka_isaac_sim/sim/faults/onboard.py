"""Faults of the robot itself."""

import functools
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from kachaka_isaac_sim.config.values import Count, NonNegative, Percent, Positive, Share
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands.by_name import command_named
from kachaka_isaac_sim.firmware.commands.model import Order
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.faults.fault import Fault, Lasting, Mend

_Offset = Annotated[float, Field(ge=-100, le=100)]


class ShelfDropped(Fault):
    """The pin loses the shelf."""

    def strike(self, _: object, firmware: Firmware) -> None:
        robot = firmware.robot
        if not (shelf := robot.coupling.shelf_id.value):
            raise RobotError(ErrorCode.NO_SHELF_DOCKED, "give the fault on=docked and a delay")
        robot.memory.remember_shelf_at(shelf, robot.localization.pose)
        robot.coupling.lower_pin()
        firmware.commands.fail_move(RobotError(ErrorCode.NO_SHELF_DOCKED, f"{shelf} came off"))


class LowBattery(Fault):
    level: Percent = 5.0

    def strike(self, _: object, firmware: Firmware) -> None:
        battery = firmware.robot.battery
        battery.level = self.level
        battery.report(battery.charging)


class PoseJump(Lasting):
    """The believed pose leaps by an offset in the map frame."""

    x: _Offset = 0.0
    y: _Offset = 0.25
    yaw: _Offset = 0.0

    def strike(self, _: object, firmware: Firmware) -> Mend:
        x, y, yaw = firmware.robot.localization.pose
        firmware.believe(Pose(x + self.x, y + self.y, yaw + self.yaw))
        return firmware.relocalize


class LidarFault(Lasting):
    def strike(self, _: object, firmware: Firmware) -> Mend:
        firmware.robot.set_lidar_broken(True)
        firmware.commands.fail_move(RobotError(ErrorCode.FATAL_FAULT))
        return functools.partial(firmware.robot.set_lidar_broken, False)


class DegradedSensors(Lasting):
    lidar_noise: Annotated[NonNegative, Field(le=1)] = 0.01  # m of standard deviation
    lidar_dropouts: Share = 0.3
    image_noise: Annotated[NonNegative, Field(le=255)] = 20.0  # levels of standard deviation
    detection_misses: Share = 0.5

    def strike(self, _: object, firmware: Firmware) -> Mend:
        lidar, cameras = firmware.robot.lidar, firmware.robot.cameras
        lidar.degrade(self.lidar_noise, self.lidar_dropouts)
        cameras.degrade(self.image_noise, self.detection_misses)

        def mend() -> None:
            lidar.mend()
            cameras.mend()

        return mend


class Pause(Fault):
    """Someone has pressed the pause button."""

    def strike(self, _: object, firmware: Firmware) -> None:
        firmware.robot.safety.pause()


class AppCommand(Fault):
    """Someone sends a command from the phone app, which cancels all others."""

    command: str = "return_home"
    arguments: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _exists(self) -> Self:
        command_named(self.command, self.arguments)
        return self

    def strike(self, _: object, firmware: Firmware) -> None:
        firmware.commands.start(Order(command_named(self.command, self.arguments), cancel_all=True))


class StuckCommand(Lasting):
    """The running move, or else the next, stands still and never ends by itself."""

    def strike(self, _: object, firmware: Firmware) -> Mend:
        firmware.commands.quirks.stuck = True
        return lambda: setattr(firmware.commands.quirks, "stuck", False)

    def is_spent(self, firmware: Firmware) -> bool:
        return not firmware.commands.quirks.stuck


class LostCompletion(Lasting):
    """The next results never reach GetLastCommandResult."""

    count: Count = 1

    needs_client: ClassVar[bool] = True

    def strike(self, _: object, firmware: Firmware) -> Mend:
        firmware.commands.quirks.results_to_lose = self.count
        return lambda: setattr(firmware.commands.quirks, "results_to_lose", 0)

    def is_spent(self, firmware: Firmware) -> bool:
        return not firmware.commands.quirks.results_to_lose


class SlowPending(Lasting):
    """Each accepted command looks like no command at first."""

    window: Positive = 2.0  # s

    def strike(self, _: object, firmware: Firmware) -> Mend:
        firmware.commands.quirks.pending_time = self.window
        return lambda: setattr(firmware.commands.quirks, "pending_time", 0.0)


class StaleFrame(Lasting):
    """Each camera's next picture shows this instant, however much later it is read."""

    needs_client: ClassVar[bool] = True

    def strike(self, _: object, firmware: Firmware) -> Mend:
        firmware.robot.cameras.keep_stale_frames()
        return firmware.robot.cameras.drop_stale_frames
