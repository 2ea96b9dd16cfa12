"""Controls that stand for a person's hands, or that only a simulator can grant."""

import dataclasses
from typing import Any

from kachaka_isaac_sim.control import Metres, Yaw, control, robot_control
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.firmware.commands.by_name import built_from
from kachaka_isaac_sim.firmware.commands.model import COMMANDS
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.faults.catalogue import fault_named, parse_fault
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule
from kachaka_isaac_sim.sim.gate.gate import Gate, Velocity
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.system import LevelName, require_clear, require_room


@robot_control(query=True)
def state(simulation: Simulation, robot: Robot) -> dict[str, Any]:
    """The ground truth, as one JSON object."""
    return simulation.ground_truth(robot)


@control()
def reset(simulation: Simulation, clear_map: bool = False) -> None:
    """Put everything back to the start, but the clock. `clear_map` also restarts the odometry."""
    _start_over(simulation, simulation.first_world, clear_map)


@control(public=False)
def reset_keeping_added(simulation: Simulation) -> None:
    """A reset, after which the boxes and parcels that were added are where they were put."""
    world = simulation.first_world
    for body in simulation.added_bodies():
        if body.is_dynamic:
            require_room(body, world, world.bodies)
        else:
            require_clear(body, world.bodies)
        world = dataclasses.replace(world, bodies=(*world.bodies, body))
    _start_over(simulation, world, clear_map=False)
    simulation.loaded_world = simulation.first_world


@control(public=False)
def replace_world(simulation: Simulation, world: World) -> None:
    """Start afresh in a world with as many robots. It is then the one that a reset goes back to."""
    if simulation.robots[0].firmware.remote_navigator:
        raise RobotError(ErrorCode.INVALID_REQUEST, "Nav2 has the map; restart it with another")
    _start_over(simulation, world, clear_map=True)
    simulation.first_world = world


def _start_over(simulation: Simulation, world: World, clear_map: bool) -> None:
    simulation.system(FaultSchedule).clear()
    for robot in simulation.robots:
        robot.hardware.pin.lower()
    simulation.load(world)
    for robot in simulation.robots:
        robot.reset(clear_map)
    simulation.edited.emit(None)


@robot_control()
def teleport(
    simulation: Simulation,
    robot: Robot,
    x: Metres,
    y: Metres,
    yaw: Yaw = 0.0,
    level: LevelName | None = None,
) -> None:
    """Put the robot, with its shelf, at x and y (m) and yaw (rad). It knows where it is.

    With a `level` it goes there, and takes that level's map.
    """
    pose = Pose(x, y, yaw)
    poses = {robot.name: pose}
    if shelf := robot.hardware.shelf.value:
        poses[shelf] = pose.compose(simulation.engine.pose_of(shelf).relative_to(robot.pose))
    simulation.move_free(poses, simulation.level_named(level) if level else None)
    if level and level != robot.base.memory.map_id.value:
        robot.firmware.switch_map(level, pose, keep_shelf=True)
    robot.after_teleport()
    simulation.edited.emit(None)


@robot_control(alias="power_button")
def press_power_button(_: Simulation, robot: Robot) -> None:
    """Press the power button, which ends a pause."""
    robot.base.safety.resume()


@robot_control(alias="front_stop")
def set_front_stop(_: Simulation, robot: Robot, enabled: bool) -> None:
    """Switch the front obstacle stop on or off."""
    robot.base.front_stop.set_enabled(enabled)


@robot_control()
def fault(simulation: Simulation, robot: Robot, name: str, /, **settings: Any) -> None:
    """Make something go wrong: now, `at` a simulated time, `on` an event, or after a `delay`.

    A wrong name lists the right ones.
    """
    simulation.system(FaultSchedule).add(*parse_fault(name, settings), robot)


@robot_control()
def clear_faults(simulation: Simulation, robot: Robot, name: str = "") -> None:
    """End the faults of that name, or all, and forget those that are still to come."""
    if name:
        fault_named(name)
    simulation.system(FaultSchedule).clear(robot, name)


@robot_control(query=True)
def check(
    simulation: Simulation, robot: Robot, command: str, /, *values: Any, **arguments: Any
) -> dict[str, Any] | None:
    """Say what a command, or a `velocity`, would hit first. Nothing moves."""
    moves: dict[str, type[Any]] = {**COMMANDS, "velocity": Velocity}
    try:
        move = built_from(moves, command, arguments, values)
        report = simulation.system(Gate).check(robot, move)
    except (ValueError, RobotError) as error:
        raise InputError(f"cannot check it: {error}") from None
    return report.as_json() if report else None
