"""Faults of the robot itself."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from kachaka_isaac_sim.config.values import Count, NonNegative, Percent, Positive, Share
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands.by_name import command_named
from kachaka_isaac_sim.firmware.commands.model import Order
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.faults.fault import Fault, Lasting, Undo
from kachaka_isaac_sim.sim.simulation import Robot

_Offset = Annotated[float, Field(ge=-100, le=100)]


class ShelfDropped(Fault):
    """The pin loses the shelf. With none docked yet, give it `on` docked and a `delay`."""

    def start(self, _: object, robot: Robot) -> None:
        if not robot.hardware.shelf.value:
            raise RobotError(ErrorCode.NO_SHELF_DOCKED, "give the fault on=docked and a delay")
        robot.hardware.pin.lose_shelf()


class LowBattery(Lasting):
    """The battery falls to `level`. With `seconds`, it then goes back to what it was."""

    level: Percent = 5.0

    def start(self, _: object, robot: Robot) -> Undo | None:
        battery, before = robot.hardware.battery, robot.hardware.battery.level
        battery.set_level(self.level)
        return (lambda: battery.set_level(before)) if self.seconds else None


class PoseJump(Lasting):
    """The believed pose leaps by an offset in the map frame."""

    x: _Offset = 0.0
    y: _Offset = 0.25
    yaw: _Offset = 0.0

    def start(self, _: object, robot: Robot) -> Undo:
        x, y, yaw = robot.base.localization.belief.value.pose
        robot.firmware.believe(Pose(x + self.x, y + self.y, yaw + self.yaw))
        return robot.firmware.relocalize


class LidarFault(Lasting):
    """The LiDAR fails, and the robot refuses every move until it is restarted."""

    def start(self, _: object, robot: Robot) -> Undo:
        robot.hardware.lidar.set_failed(True)
        return lambda: robot.hardware.lidar.set_failed(False)


class DegradedSensors(Lasting):
    """Scans, pictures and detections get worse."""

    lidar_noise: Annotated[NonNegative, Field(le=1)] = 0.01  # m of standard deviation
    lidar_dropouts: Share = 0.3
    image_noise: Annotated[NonNegative, Field(le=255)] = 20.0  # levels of standard deviation
    detection_misses: Share = 0.5

    def start(self, _: object, robot: Robot) -> Undo:
        lidar, cameras = robot.hardware.lidar, robot.hardware.cameras
        lidar.degrade(self.lidar_noise, self.lidar_dropouts)
        cameras.degrade(self.image_noise, self.detection_misses)

        def undo() -> None:
            lidar.restore()
            cameras.restore()

        return undo


class Pause(Lasting):
    """Someone has pressed the pause button. With `seconds`, they then press the power button."""

    def start(self, _: object, robot: Robot) -> Undo | None:
        robot.base.safety.pause()
        return robot.base.safety.resume if self.seconds else None


class AppCommand(Fault):
    """Someone sends a command from the phone app, which cancels all others."""

    command: str = "return_home"
    arguments: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _exists(self) -> Self:
        command_named(self.command, self.arguments)
        return self

    def start(self, _: object, robot: Robot) -> None:
        robot.commands.start(Order(command_named(self.command, self.arguments), cancel_all=True))


class StuckCommand(Lasting):
    """The running move, or else the next, stands still and never ends by itself."""

    def start(self, _: object, robot: Robot) -> Undo:
        robot.commands.set_stuck(True)
        return lambda: robot.commands.set_stuck(False)

    def is_spent(self, robot: Robot) -> bool:
        return not robot.commands.is_stuck


class LostCompletion(Lasting):
    """The next results never reach GetLastCommandResult."""

    count: Count = 1

    needs_client: ClassVar[bool] = True

    def start(self, _: object, robot: Robot) -> Undo:
        robot.commands.lose_results(self.count)
        return lambda: robot.commands.lose_results(0)

    def is_spent(self, robot: Robot) -> bool:
        return not robot.commands.results_to_lose


class LostPreemption(Lasting):
    """The result of a command that another one preempts never reaches GetLastCommandResult."""

    needs_client: ClassVar[bool] = True

    def start(self, _: object, robot: Robot) -> Undo:
        robot.commands.lose_preempted_results(True)
        return lambda: robot.commands.lose_preempted_results(False)


class ReplacedResult(Lasting):
    """Someone else's result follows each of the next ones at once, and says the opposite."""

    count: Count = 1

    needs_client: ClassVar[bool] = True

    def start(self, _: object, robot: Robot) -> Undo:
        robot.commands.replace_results(self.count)
        return lambda: robot.commands.replace_results(0)

    def is_spent(self, robot: Robot) -> bool:
        return not robot.commands.results_to_replace


class StuckPending(Lasting):
    """The next command is accepted, but stays PENDING and never begins by itself."""

    def start(self, _: object, robot: Robot) -> Undo:
        robot.commands.hold_pending(True)
        return lambda: robot.commands.hold_pending(False)

    def is_spent(self, robot: Robot) -> bool:
        return not robot.commands.holds_pending


class NoMap(Lasting):
    """No map is loaded, so the robot lists no places and can go to none."""

    def start(self, _: object, robot: Robot) -> Undo:
        robot.firmware.unload_map()
        return lambda: robot.base.memory.set_loaded(True)

    def is_spent(self, robot: Robot) -> bool:
        return robot.base.memory.is_loaded.value


class SlowPending(Lasting):
    """Each accepted command looks like no command at first."""

    window: Positive = 2.0  # s

    def start(self, _: object, robot: Robot) -> Undo:
        robot.commands.set_pending_time(self.window)
        return lambda: robot.commands.set_pending_time(0.0)


class StaleFrame(Lasting):
    """Each camera's next picture shows this instant, however much later it is read."""

    needs_client: ClassVar[bool] = True

    def start(self, _: object, robot: Robot) -> Undo:
        robot.hardware.cameras.keep_stale_frames()
        return robot.hardware.cameras.drop_stale_frames
