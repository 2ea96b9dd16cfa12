"""What a real robot can be asked through gRPC or ROS, and what Nav2 and a localiser tell it."""

from typing import Literal

from kachaka_isaac_sim.control import robot_control
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, require_within, validate_pose
from kachaka_isaac_sim.firmware.commands.by_name import with_first_ids
from kachaka_isaac_sim.firmware.commands.model import LONGEST, Command, Order
from kachaka_isaac_sim.firmware.teleop import validate_velocity
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.maps.occupancy import OccupancyMap
from kachaka_isaac_sim.sim.faults.network import Restarting
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule, Trigger
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.robot.robots import Robots


@robot_control(public=False)
def start_command(_: Simulation, robot: Robot, order: Order) -> str:
    return robot.commands.start(order)


@robot_control(public=False)
def start_shortcut(_: Simulation, robot: Robot, shortcut_id: str, cancel_all: bool) -> str:
    shortcuts = robot.firmware.shortcuts
    if shortcut_id not in shortcuts:
        raise RobotError(ErrorCode.UNKNOWN_ID, f"no shortcut is {shortcut_id[:40]!r}")
    command = shortcuts[shortcut_id]
    if any(each.id == shortcut_id and each.or_first for each in robot.live.config.shortcuts):
        command = with_first_ids(command, robot.base.memory.site())
    return robot.commands.start(Order(command, cancel_all))


@robot_control(public=False)
def cancel_command(_: Simulation, robot: Robot) -> Command | None:
    return robot.commands.cancel()


@robot_control(public=False)
def cancel_by_id(_: Simulation, robot: Robot, command_id: str) -> None:
    robot.commands.cancel_by_id(command_id)


@robot_control(public=False)
def proceed(_: Simulation, robot: Robot) -> None:
    robot.commands.proceed()


@robot_control(public=False)
def set_auto_homing(_: Simulation, robot: Robot, enabled: bool) -> None:
    robot.firmware.auto_homing.set_enabled(enabled)


@robot_control(public=False)
def set_manual_mode(simulation: Simulation, robot: Robot, enabled: bool) -> None:
    if enabled:
        simulation.system(Gate).admit_manual_mode(robot)
    robot.base.set_manual_mode(enabled)


@robot_control(public=False)
def set_velocity(simulation: Simulation, robot: Robot, linear: float, angular: float) -> None:
    if robot.base.manual.enabled.value:
        simulation.system(Gate).admit_velocity(robot, linear, angular, by_hand=True)
    robot.base.manual.set_velocity(linear, angular)


@robot_control(public=False)
def teleoperate(simulation: Simulation, robot: Robot, linear: float, angular: float) -> None:
    """A velocity that turns manual mode on if it is off. A pause ignores it."""
    validate_velocity(linear, angular)
    if not robot.base.safety.paused:
        simulation.run(set_manual_mode(True), robot)
        simulation.run(set_velocity(linear, angular), robot)


@robot_control(public=False)
def emergency_stop(_: Simulation, robot: Robot) -> None:
    robot.base.safety.pause()


@robot_control()
def restart(simulation: Simulation, robot: Robot) -> None:
    """Restart the robot, as RestartRobot does."""
    robot.commands.cancel_all()
    robot.base.set_manual_mode(False)
    if robot.hardware.lidar_failed.value:
        simulation.system(FaultSchedule).clear(robot, "lidar_fault")
    if simulation.config.commands.restart_resumes:
        robot.base.safety.resume()
    if seconds := simulation.config.commands.restart_time:
        simulation.system(FaultSchedule).add(Restarting(seconds=seconds), Trigger(), robot)


@robot_control(public=False)
def set_torch(
    simulation: Simulation, robot: Robot, side: Literal["front", "back"], intensity: int
) -> None:
    robot.hardware.torches.set(side, intensity)
    simulation.system(Robots).expose(is_edited=False)


@robot_control(public=False)
def set_volume(_: Simulation, robot: Robot, volume: int) -> None:
    robot.base.speaker.set_volume(volume)


@robot_control(public=False)
def add_sound(_: Simulation, robot: Robot, name: str, data: bytes) -> str:
    return robot.base.speaker.add_sound(name, data)


@robot_control(public=False)
def delete_sound(_: Simulation, robot: Robot, sound_id: str) -> None:
    robot.base.speaker.delete_sound(sound_id)


@robot_control(public=False)
def play_sound(_: Simulation, robot: Robot, sound_id: str, loop: bool) -> None:
    robot.base.speaker.play(sound_id, loop)


@robot_control(public=False)
def stop_sound(_: Simulation, robot: Robot) -> None:
    robot.base.speaker.stop()


@robot_control(public=False)
def set_robot_pose(_: Simulation, robot: Robot, pose: Pose | None) -> None:
    """Moves the robot's belief, not its body."""
    if pose is None:
        raise RobotError(ErrorCode.INVALID_REQUEST, "there is no pose")
    validate_pose(*pose)
    robot.firmware.believe(pose)


@robot_control(public=False)
def activate_laser_scan(_: Simulation, robot: Robot, seconds: float) -> None:
    require_within("duration_sec", seconds, 0, LONGEST)
    robot.base.lidar.keep_awake(seconds)


@robot_control(public=False)
def reset_shelf_pose(simulation: Simulation, robot: Robot, shelf_id: str) -> None:
    """A person has carried a shelf home, and tells the robot. No id: all that are not towed."""
    memory, towed = robot.base.memory, simulation.system(Robots).towed()
    if shelf_id:
        shelves = [memory.shelf(shelf_id)]
        if shelf_id in towed:
            raise RobotError(ErrorCode.ALREADY_CARRYING)
    else:
        shelves = [shelf for shelf in memory.shelves_here() if shelf.id not in towed]
        shelves = [shelf for shelf in shelves if shelf.home_id]
    homes = {shelf.id: memory.home_of(shelf.id).pose for shelf in shelves}
    simulation.move_free(homes, simulation.level_named(memory.map_id.value))
    for name, home in homes.items():
        memory.remember_shelf_at(name, home)
    simulation.edited.emit(None)


@robot_control(public=False)
def set_autonomous_velocity(
    simulation: Simulation, robot: Robot, linear: float, angular: float
) -> None:
    simulation.system(Gate).admit_velocity(robot, linear, angular, by_hand=False)
    robot.base.remote_velocity.set(linear, angular)


@robot_control(public=False)
def report_navigation(
    _: Simulation, robot: Robot, goal_number: int, error: ErrorCode | None = None, reason: str = ""
) -> None:
    assert robot.firmware.remote_navigator is not None
    robot.firmware.remote_navigator.report(goal_number, error, reason)


@robot_control(public=False)
def correct_odometry(_: Simulation, robot: Robot, map_from_odom: Pose) -> None:
    validate_pose(*map_from_odom)
    robot.base.localization.follow(map_from_odom)


@robot_control(public=False)
def adopt_map(_: Simulation, robot: Robot, occupancy: OccupancyMap) -> None:
    robot.base.memory.adopt_map(occupancy)
