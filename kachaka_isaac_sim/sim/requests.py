"""What a real robot can be asked to do."""

from dataclasses import dataclass
from typing import Literal

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, require_within
from kachaka_isaac_sim.firmware.commands.model import Command, Order
from kachaka_isaac_sim.firmware.commands.validation import LONGEST, validate_pose
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.firmware.teleop import validate_velocity
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.gate.gate import Velocity
from kachaka_isaac_sim.sim.simulation import Simulation


@dataclass(frozen=True)
class StartCommand:
    order: Order

    def apply(self, _: Simulation, firmware: Firmware) -> str:
        return firmware.commands.start(self.order)


@dataclass(frozen=True)
class StartShortcut:
    shortcut_id: str
    cancel_all: bool

    def apply(self, _: Simulation, firmware: Firmware) -> str:
        if self.shortcut_id not in firmware.shortcuts:
            raise RobotError(ErrorCode.UNKNOWN_ID, f"no shortcut is {self.shortcut_id[:40]!r}")
        return firmware.commands.start(Order(firmware.shortcuts[self.shortcut_id], self.cancel_all))


@dataclass(frozen=True)
class CancelCommand:
    def apply(self, _: Simulation, firmware: Firmware) -> Command | None:
        return firmware.commands.cancel()


@dataclass(frozen=True)
class CancelById:
    command_id: str

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.commands.cancel_by_id(self.command_id)


@dataclass(frozen=True)
class Proceed:
    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.commands.proceed()


@dataclass(frozen=True)
class SetAutoHoming:
    enabled: bool

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.auto_homing.set_enabled(self.enabled)


@dataclass(frozen=True)
class SetManualMode:
    enabled: bool

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        if self.enabled:
            simulation.gate.admit_manual_mode(firmware)
        firmware.robot.set_manual_mode(self.enabled)


@dataclass(frozen=True)
class SetVelocity:
    linear: float  # m/s
    angular: float  # rad/s

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        if firmware.robot.manual.enabled.value:
            simulation.gate.admit_velocity(firmware, Velocity(self.linear, self.angular), True)
        firmware.robot.manual.set_velocity(self.linear, self.angular)


@dataclass(frozen=True)
class Teleoperate:
    """A velocity that turns manual mode on if it is off. A pause ignores it."""

    linear: float  # m/s
    angular: float  # rad/s

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        validate_velocity(self.linear, self.angular)
        if not firmware.robot.safety.paused:
            SetManualMode(True).apply(simulation, firmware)
            SetVelocity(self.linear, self.angular).apply(simulation, firmware)


@dataclass(frozen=True)
class EmergencyStop:
    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.safety.pause()


@dataclass(frozen=True)
class Restart:
    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        firmware.commands.cancel_all()
        firmware.robot.manual.disable()
        if firmware.robot.lidar.is_broken:
            simulation.faults.clear(firmware, "lidar_fault")
        if simulation.config.commands.restart_resumes:
            firmware.robot.safety.resume()


@dataclass(frozen=True)
class SetTorch:
    side: Literal["front", "back"]
    intensity: int

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        firmware.robot.torches.set(self.side, self.intensity)
        simulation.expose()


@dataclass(frozen=True)
class SetVolume:
    volume: int

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.speaker.set_volume(self.volume)


@dataclass(frozen=True)
class AddSound:
    name: str
    data: bytes

    def apply(self, _: Simulation, firmware: Firmware) -> str:
        return firmware.robot.speaker.add_sound(self.name, self.data)


@dataclass(frozen=True)
class DeleteSound:
    sound_id: str

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.speaker.delete_sound(self.sound_id)


@dataclass(frozen=True)
class PlaySound:
    sound_id: str
    loop: bool

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.speaker.play(self.sound_id, self.loop)


@dataclass(frozen=True)
class StopSound:
    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.speaker.stop()


@dataclass(frozen=True)
class SetRobotPose:
    """Moves the robot's belief, not its body."""

    pose: Pose | None

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        if self.pose is None:
            raise RobotError(ErrorCode.INVALID_REQUEST, "there is no pose")
        validate_pose(*self.pose)
        firmware.believe(self.pose)


@dataclass(frozen=True)
class ActivateLaserScan:
    seconds: float

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        require_within("duration_sec", self.seconds, 0, LONGEST)
        firmware.robot.lidar.keep_awake(self.seconds)
