"""SwitchMap: another map for the robot's mind and, if it is another site, for its body too."""

import dataclasses
from dataclasses import dataclass

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands.validation import validate_pose
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.edits import moved_bodies
from kachaka_isaac_sim.sim.simulation import Simulation


@dataclass(frozen=True)
class SwitchMap:
    world: World
    pose: Pose | None  # None: the charger's
    keep_shelf: bool

    def apply(self, simulation: Simulation, firmware: Firmware) -> None:
        robot, pose = firmware.robot, self.pose or self.world.ground.site.charger.pose
        validate_pose(*pose)
        if self.world.ground.site.id == simulation.engine.world.ground.site.id:
            firmware.commands.cancel_all()
            firmware.believe(pose)
            return
        if firmware.remote_navigator:
            raise RobotError(ErrorCode.INVALID_REQUEST, "Nav2 has the map; restart it with another")
        if len(simulation.robots) > 1:
            raise RobotError(ErrorCode.INVALID_REQUEST, "other robots share this world")
        poses = {robot.name: pose}
        shelf_id = robot.coupling.shelf_id.value if self.keep_shelf else ""
        if shelf_id:
            if shelf_id not in (shelf.id for shelf in self.world.ground.site.shelves):
                raise RobotError(ErrorCode.UNKNOWN_SHELF, f"that map has no {shelf_id}")
            poses[shelf_id] = pose
        world = dataclasses.replace(self.world, bodies=moved_bodies(self.world, {}, poses))

        firmware.commands.cancel_all()
        for name in ("blocked_path", "stale_frame", "wheel_slip"):  # they belong to the old world
            simulation.faults.clear(firmware, name)
        robot.coupling.lower_pin()
        simulation.load(world)
        if shelf_id:
            robot.coupling.raise_pin()
        robot.enter_world()
        firmware.navigator.reset()
        simulation.expose()
