"""SwitchMap: another map for one robot and, if that map is a site of its own, another world."""

import dataclasses
from collections.abc import Collection, Iterable

from kachaka_isaac_sim.control import robot_control
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError, validate_pose
from kachaka_isaac_sim.geometry import Pose, Pose3
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.models.parcels import carried_along, is_on_shelf
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.faults.catalogue import FAULTS
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.system import require_room

_FAULTS_OF_A_WORLD = (
    "blocked_path",
    "stale_frame",
    "wheel_slip",
    *(name for name, kind in FAULTS.items() if kind.needs_device),
)


@robot_control(public=False)
def switch_map(
    simulation: Simulation,
    robot: Robot,
    world: World,
    map_id: str,
    pose: Pose | None,
    keep_shelf: bool,
) -> None:
    """`world` has a level with that map. With no `pose`, the robot is on the map's charger."""
    (level,) = (each for each in world.levels if each.site.id == map_id)
    pose = pose or level.site.charger.pose
    validate_pose(*pose)
    if robot.firmware.remote_navigator and map_id != robot.base.memory.map_id.value:
        raise RobotError(ErrorCode.INVALID_REQUEST, "Nav2 has the map; restart it with another")
    if robot.base.memory.knows(map_id):
        robot.firmware.switch_map(map_id, pose, keep_shelf)
        return
    if len(simulation.robots) > 1:
        raise RobotError(ErrorCode.INVALID_REQUEST, "other robots share this world")
    shelf_id = robot.hardware.shelf.value if keep_shelf else ""
    shelves = (body.name for body in world.bodies_of(Kind.SHELF) if world.level_at(body.z) is level)
    if shelf_id and shelf_id not in shelves:
        raise RobotError(ErrorCode.UNKNOWN_SHELF, f"that map has no {shelf_id}")
    before = simulation.bodies_now()
    if shelf_id:
        world = _without_load(world, shelf_id)
    world = _with_arrivals(world, {robot.name, shelf_id}, pose, level.elevation)
    parcels: dict[str, Pose3] = {}
    if shelf_id:
        world = _with_load(world, before[shelf_id], before.values())
        parcels = simulation.parcels_along(before[shelf_id], world.body(shelf_id), before.values())

    robot.commands.cancel_all()
    for name in _FAULTS_OF_A_WORLD:
        simulation.system(FaultSchedule).clear(robot, name)
    robot.hardware.pin.lower()
    simulation.load(world)
    for name, placed in parcels.items():  # a world holds them upright, but one may have toppled
        simulation.engine.teleport(name, placed)
    if shelf_id:
        robot.hardware.pin.lift()
    robot.enter_world()
    robot.base.begin_loading_map()
    simulation.edited.emit(None)


def _with_arrivals(world: World, names: Collection[str], pose: Pose, z: float) -> World:
    """Raises RobotError if they have no room there."""
    bodies = {body.name: body for body in world.bodies}
    for body in (each for each in world.bodies if each.name in names):
        bodies[body.name] = world.stood(dataclasses.replace(body, pose=pose, z=z))
    for name in sorted(bodies.keys() & names):
        require_room(bodies[name], world, bodies.values())
    return dataclasses.replace(world, bodies=tuple(bodies.values()))


def _without_load(world: World, shelf_id: str) -> World:
    """The shelf that arrives brings its own."""
    shelf = world.body(shelf_id)
    kept = tuple(body for body in world.bodies if not is_on_shelf(body, shelf))
    return dataclasses.replace(world, bodies=kept)


def _with_load(world: World, shelf: Body, others: Iterable[Body]) -> World:
    """Gives `shelf`'s namesake in `world` its payload, and those of `others` that are on it."""
    bodies = {body.name: body for body in world.bodies}
    moved = bodies[shelf.name] = dataclasses.replace(bodies[shelf.name], payload=shelf.payload)
    for parcel in (each for each in others if is_on_shelf(each, shelf)):
        if bodies.get(parcel.name, parcel).kind is not Kind.PARCEL:
            raise RobotError(ErrorCode.INVALID_REQUEST, f"that map has a {parcel.name} of its own")
        bodies[parcel.name] = carried_along(parcel, shelf, moved)
    return dataclasses.replace(world, bodies=tuple(bodies.values()))
