"""What a real robot can be asked to do."""

from dataclasses import dataclass
from typing import Literal

from kachaka_isaac_sim.commands.model import Command, Order
from kachaka_isaac_sim.simulation.firmware import Firmware
from kachaka_isaac_sim.simulation.simulation import Simulation


@dataclass(frozen=True)
class StartCommand:
    order: Order

    def apply(self, _: Simulation, firmware: Firmware) -> str:
        return firmware.commands.start(self.order)


@dataclass(frozen=True)
class CancelCommand:
    def apply(self, _: Simulation, firmware: Firmware) -> Command | None:
        return firmware.commands.cancel()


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

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.set_manual_mode(self.enabled)


@dataclass(frozen=True)
class SetVelocity:
    linear: float  # m/s
    angular: float  # rad/s

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.manual.set_velocity(self.linear, self.angular)


@dataclass(frozen=True)
class EmergencyStop:
    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.safety.pause()


@dataclass(frozen=True)
class Restart:
    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        firmware.commands.cancel_all()
        firmware.robot.manual.disable()
        if simulation.config.commands.restart_resumes:
            firmware.robot.safety.resume()


@dataclass(frozen=True)
class SetTorch:
    side: Literal["front", "back"]
    intensity: int

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.torches.set(self.side, self.intensity)


@dataclass(frozen=True)
class SetVolume:
    volume: int

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.speaker.set_volume(self.volume)
