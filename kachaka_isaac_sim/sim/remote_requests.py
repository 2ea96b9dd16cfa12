"""What a navigator and a localiser in other processes tell the robot."""

from dataclasses import dataclass

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.firmware.commands.validation import validate_pose
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap
from kachaka_isaac_sim.sim.gate.gate import Velocity
from kachaka_isaac_sim.sim.simulation import Simulation


@dataclass(frozen=True)
class SetAutonomousVelocity:
    linear: float  # m/s
    angular: float  # rad/s

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        simulation.gate.admit_velocity(firmware, Velocity(self.linear, self.angular), False)
        firmware.robot.remote_velocity.set(self.linear, self.angular)


@dataclass(frozen=True)
class ReportNavigation:
    goal_number: int
    error: ErrorCode | None = None
    reason: str = ""

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        assert firmware.remote_navigator is not None
        firmware.remote_navigator.report(self.goal_number, self.error, self.reason)


@dataclass(frozen=True)
class CorrectOdometry:
    map_from_odom: Pose

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        validate_pose(*self.map_from_odom)
        firmware.robot.localization.follow(self.map_from_odom)


@dataclass(frozen=True)
class AdoptMap:
    map: OccupancyMap

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.memory.adopt_map(self.map)
