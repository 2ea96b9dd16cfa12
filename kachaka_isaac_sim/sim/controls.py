"""Requests that stand for a person's hands, or that only a simulator can grant."""

from dataclasses import dataclass

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands.validation import validate_pose
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.sim.edits import move_loose
from kachaka_isaac_sim.sim.simulation import Simulation


@dataclass(frozen=True)
class PressPowerButton:
    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.safety.resume()


@dataclass(frozen=True)
class SetFrontStop:
    enabled: bool

    def apply(self, _: Simulation, firmware: Firmware) -> None:
        firmware.robot.front_stop.set_enabled(self.enabled)


@dataclass(frozen=True)
class SetDoor:
    """An automatic door that is not held open goes back to its sensor."""

    door: str
    open: bool

    def apply(self, simulation: Simulation, _: Firmware) -> None:
        doors = simulation.movers.doors
        if self.door not in doors:
            known = ", ".join(doors) or "none"
            raise RobotError(ErrorCode.UNKNOWN_ID, f"{self.door[:40]!r}; the doors are: {known}")
        doors[self.door].held_open = self.open


@dataclass(frozen=True)
class Reset:
    """Everything goes back to the start but the clock, and the odometry unless `clear_map`."""

    clear_map: bool = False

    def apply(self, simulation: Simulation, _: Firmware) -> None:
        simulation.faults.clear()
        for firmware in simulation.robots:
            firmware.robot.coupling.lower_pin()
        simulation.load(simulation.first_world)
        for firmware in simulation.robots:
            firmware.reset(self.clear_map)
        simulation.expose()


@dataclass(frozen=True)
class Teleport:
    pose: tuple[float, float, float]  # x, y, yaw

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        validate_pose(*self.pose)
        robot, engine, pose = firmware.robot, simulation.engine, Pose(*self.pose)
        poses = {robot.name: pose}
        if shelf := robot.coupling.shelf_id.value:
            poses[shelf] = pose.compose(engine.pose_of(shelf).relative_to(robot.truth.pose))
        move_loose(simulation, poses)
        robot.after_teleport()
        simulation.expose()


@dataclass(frozen=True)
class ResetShelfPose:
    """A person has carried a shelf home, and tells the robot. No id: all that it is not towing."""

    shelf_id: str

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        memory = firmware.robot.memory
        towed = {each.robot.coupling.shelf_id.value for each in simulation.robots}
        if self.shelf_id:
            shelves = [memory.shelf(self.shelf_id)]
            if self.shelf_id in towed:
                raise RobotError(ErrorCode.ALREADY_CARRYING)
        else:
            shelves = [shelf for shelf in memory.shelves.value if shelf.id not in towed]
        homes = {shelf.id: memory.location(shelf.home_id).pose for shelf in shelves}
        move_loose(simulation, homes)
        for shelf_id, home in homes.items():
            memory.remember_shelf_at(shelf_id, home)
        simulation.expose()
